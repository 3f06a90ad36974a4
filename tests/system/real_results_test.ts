import { deepEqual, equal, ok } from "node:assert/strict";
import { aq, freeze, gate, readTrials, split, summarize, toCsv, verify } from "../../lib/mod.ts";
import { CONTRACT } from "../gate/study.ts";
import { folder, has, near, parity, realData, withRealData } from "../support.ts";

// Expected figures are those published with each data set, or recomputed from it by its collectors.

const SWE = ["--incumbent", "gpt-5", "--candidate", "gpt-5-mini"];
const swebench = () => realData("swebench-bash-only/trials.csv");

async function pooledMeans(file, ...flags) {
  await using dir = await folder();
  const run = await parity([
    "report",
    realData(file),
    "--out",
    dir.path("r.html"),
    "--json",
    ...flags,
  ]);
  equal(run.code, 0, run.err);
  ok(
    !/NaN|undefined/.test(
      (await dir.read("r.html")).match(/<main>.*<\/main>/s)[0].replace(/base64,[^"]*/g, ""),
    ),
  );
  return Object.fromEntries(
    run.json().results.find(({ kind }) => kind === "summary").rows.map((
      row,
    ) => [row.system, row.mean]),
  );
}

Deno.test(
  "SWE-bench: twelve unequal families settle little, and the kit says why",
  withRealData,
  async () => {
    const [compared, variance, cost] = await Promise.all(
      ["compare", "variance", "cost"].map(async (command) =>
        (await parity([command, swebench(), ...SWE, "--json"])).json().rows
      ),
    );
    near(compared[0].difference, -0.052);
    deepEqual([compared[0].won, compared[0].lost, compared[0].tied, compared[0].families], [
      28,
      54,
      418,
      12,
    ]);
    near(variance[0].sd, 0.402019, 5e-7);
    near(cost[0].costPerAccepted, 0.431358, 5e-7);
    near(cost[1].costPerAccepted, 0.059326, 5e-7);
    has(
      (await parity(["compare", swebench(), ...SWE])).out,
      "12 families",
      "request_type",
    );

    await using dir = await folder();
    const topics = await parity([
      "report",
      swebench(),
      ...SWE,
      "--column",
      "request_type=family",
      "--out",
      dir.path("r.html"),
    ]);
    has(
      topics.out,
      "86% cheaper per accepted task, but worse: it passes 59.8%, and gpt-5 65.0%",
      "worse by 2.2 to 8.2 points",
      "too near that line for more cases to settle",
      "a failed task costs you less than about $4.70",
    );
  },
);

Deno.test("tau-bench: pass^1 to pass^4", withRealData, async () => {
  const [{ passK }] = summarize(await readTrials(realData("tau-bench-airline/trials.csv"))).rows;
  deepEqual(passK.map((chance) => chance.toFixed(3)), ["0.420", "0.273", "0.220", "0.200"]);
});

Deno.test(
  "terminal-bench, lrm-token-economy and routellm: pooled means",
  withRealData,
  async () => {
    const failures = [
      "parse_error",
      "test_timeout",
      "unknown_agent_error",
      "agent_installation_failed",
    ].map((status) => `${status}=empty`);
    const terminal = await pooledMeans(
      "terminal-bench/trials.csv",
      "--status",
      `unset=ok,agent_timeout=ok,${failures}`,
      "--incumbent",
      "droid_claude-4-1-opus",
      "--candidate",
      "droid_gpt-5",
    );
    near(terminal["droid_claude-4-1-opus"], 0.5875);
    near(terminal["droid_gpt-5"], 0.525);
    near(terminal["openhands_claude-4-sonnet"], 0.4125);

    const lrm = await pooledMeans(
      "lrm-token-economy/trials.csv",
      "--incumbent",
      "claude-opus-4",
      "--candidate",
      "deepseek-r1",
    );
    near(lrm["claude-opus-4"], 90 / 95);
    near(lrm["deepseek-r1"], 86 / 95);

    for (
      const [file, large, small, ...flags] of [["gsm8k", 0.85671, 0.63836], [
        "mmlu",
        0.8058,
        0.68081,
      ], ["mt_bench", 9.228125, 8.340625, "--range", "1,10"]]
    ) {
      const means = await pooledMeans(
        `routellm/${file}.csv`,
        "--candidate",
        "mixtral-8x7b",
        ...flags,
      );
      near(means["gpt-4-1106-preview"], large, 5e-6);
      near(means["mixtral-8x7b"], small, 5e-6);
    }
  },
);

Deno.test("MMLU: from split to a verified receipt that says hold", withRealData, async () => {
  const trials = await readTrials(realData("routellm/mmlu.csv"), {
    column: { request_type: "family" },
  });
  const contract = {
    ...CONTRACT,
    systems: {
      incumbent: { name: "gpt-4-1106-preview", model: "gpt-4-1106-preview" },
      candidate: { name: "mixtral-8x7b", model: "mixtral-8x7b" },
    },
    parity_gate: { margin: 0.05, incumbent_floor: 0.75, development_results: "development.csv" },
    frozen_files: [],
    blocking_gates: {},
    benefit_gate: {},
  };
  await using dir = await folder({
    "contract.yaml": JSON.stringify(contract),
    "cases.csv": toCsv(trials.select("case_id", "request_type").dedupe()),
  });
  await split(dir.root);
  const joined = await readTrials(realData("routellm/mmlu.csv"), {
    column: { request_type: "family" },
    cases: dir.path("cases.csv"),
  });
  for (const name of ["development", "holdout"]) {
    await dir.write(
      `${name}.csv`,
      toCsv(joined.filter(aq.escape((d) => d.partition === name))),
    );
  }
  await freeze(dir.root);
  const result = await gate(dir.root, dir.path("holdout.csv"));
  deepEqual([result.verdict, result.outcome, (await verify(result.receipt)).verified], [
    "fail",
    "hold",
    true,
  ]);
  near(result.parity[0].difference, 0.68081 - 0.8058, 0.01);
});
