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
  has(out, "$0.00225", "gpt-5 (loose)");
  has(err, "a loose match");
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
