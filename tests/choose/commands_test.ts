import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { files } from "../../scripts/data/candidates.ts";
import { folder, has, near, parity, ROOT } from "../support.ts";

const [TRIALS, PRICES, REQUESTS] = ["trials.csv", "prices.yaml", "requests.jsonl"]
  .map((name) => join(ROOT, "data/candidates", name));
const PRICED = [TRIALS, "--prices", PRICES, "--incumbent", "large"];

Deno.test("the example data is what its script makes", async () => {
  for (const [path, content] of Object.entries(files())) {
    equal(await Deno.readTextFile(join(ROOT, "data", path)), content);
  }
});

Deno.test("cost --prices shows which price each system got", async () => {
  await using dir = await folder({
    "t.csv": "case_id,system,score,input_tokens,output_tokens\na,gpt-5-2025-08-07,1,1000,100\n",
  });
  const { out, err } = await parity(["cost", dir.path("t.csv"), "--prices"]);
  has(out, "$0.00225", "gpt-5-2025-08-07 gpt-5 $1.25 / $10.00");
  equal(err, "");
});

Deno.test("rank recommends, and writes a report", async () => {
  await using dir = await folder();
  const run = await parity(["rank", ...PRICED, "--json", "--out", dir.path("r.html")]);
  deepEqual([run.code, run.json().recommended], [0, "medium"]);
  has(await dir.read("r.html"), "Take medium to the gate", "terse breaks valid_json");
});

Deno.test("rank takes verdicts with flat prices, and points to --verdicts", async () => {
  const rows = Array.from({ length: 80 }, (_, i) => `c${i},j,same,old,new`);
  await using dir = await folder({
    "v.csv": ["case_id,judge,verdict,incumbent,candidate", ...rows].join("\n"),
  });
  const { out } = await parity([
    "rank",
    "--verdicts",
    dir.path("v.csv"),
    "--per-call",
    "old=2,new=1",
  ]);
  has(out, "As judged, new is within 5 points of old and 50% cheaper");
  const typo = await parity(["rank", "--verdicts", dir.path("v.csv"), "--per-call", "old=2,nwe=1"]);
  has(typo.err, '--per-call names "nwe"');
  has((await parity(["rank", dir.path("v.csv")])).err, "--verdicts FILE");
});

Deno.test("a saved policy turns trials into a system that compare reads", async () => {
  await using dir = await folder({ "notes.json": "{}" });
  const fit = await parity(["route", ...PRICED, "--policy", dir.path("p.json"), "--json"]);
  deepEqual(JSON.parse(await dir.read("p.json")), fit.json().rows[0].policy);
  ok(fit.json().rows[0].shares.every(({ system }) => system !== "terse"));
  const { out } = await parity(["route", TRIALS, "--apply", dir.path("p.json")]);
  const routed = await dir.write("routed.csv", out);
  const compared = await parity([
    "compare",
    TRIALS,
    routed,
    "--incumbent",
    "large",
    "--candidate",
    "routed",
    "--json",
  ]);
  equal(compared.json().rows[0].cases, 420);

  equal((await parity(["route", ...PRICED, "--policy", dir.path("notes.json")])).code, 2);
  equal(await dir.read("notes.json"), "{}");
});

Deno.test("prices and prompt-cache run on the example", async () => {
  const scan = await parity([
    "prices",
    TRIALS,
    PRICES,
    "--incumbent",
    "large",
    "--provider",
    "user",
    "--json",
  ]);
  deepEqual(scan.json().rows.map((row) => row.model), ["small", "terse", "medium", "thinker"]);
  const [row] =
    (await parity(["prompt-cache", REQUESTS, PRICES, "--model", "large", "--json"])).json().rows;
  deepEqual([row.lifetimeMinutes, row.prefixTokens], [60, 2048]);
  near(row.writtenTokens, 2048);
});

Deno.test("a routed mix goes through the gate", async () => {
  const typeOf = (i) => i % 2 ? "hard" : "easy";
  const ids = Array.from({ length: 600 }, (_, i) => i);
  const partitionOf = (i) => i < 300 ? "development" : "holdout";
  const trials = (partition) =>
    "case_id,request_type,system,score,cost_usd,response_id\n" +
    ids.filter((i) => partitionOf(i) === partition)
      .map((i) =>
        `c${i},${typeOf(i)},large,1,1,l${i}\nc${i},${typeOf(i)},small,${1 - i % 2},0.1,s${i}\n`
      ).join("");
  await using dir = await folder({
    "development.csv": trials("development"),
    "holdout.csv": trials("holdout"),
    "cases.csv": `case_id,partition\n${ids.map((i) => `c${i},${partitionOf(i)}\n`).join("")}`,
    "contract.yaml": `eval_id: mix
decision: Route easy requests to the small model
systems:
  incumbent: { name: large, model: large-1 }
  candidate: { name: routed, model: policy-1 }
evidence_custody: { cases: cases.csv, holdout_custodian: custodian@example.com }
frozen_files: [policy.json]
task_banks:
  core: { variants_each: 1, trials_each: 1 }
parity_gate: { margin: 0.05, development_results: mixed.csv, incumbent_floor: 0.9 }
benefit_gate:
  require_one_of: [lower_accepted_task_cost]
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 }
result: { expires_after_days: 90 }
`,
  });
  const run = async (line, file) => {
    const { code, out, err } = await parity(line.split(" "), { cwd: dir.root });
    equal(code, 0, err + out);
    if (file) await dir.write(file, out);
    return out;
  };
  await run("route development.csv --incumbent large --policy policy.json");
  await run("route development.csv --apply policy.json", "routed.csv");
  await run("convert development.csv routed.csv", "mixed.csv");
  await run("freeze .");
  await run("route holdout.csv --apply policy.json", "routed.csv");
  equal(JSON.parse(await run("gate . holdout.csv routed.csv --json")).outcome, "promote");
});

Deno.test("a price per call for a name that no trial has is refused", async () => {
  const { code, err } = await parity(["rank", ...PRICED, "--per-call", "smal=0.1"]);
  equal(code, 2);
  has(err, '"smal"', "small");
});
