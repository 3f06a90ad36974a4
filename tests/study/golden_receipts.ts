/**
 * A study for each outcome and deciding rule. `deno task golden` stores their receipts under the
 * present method's number, and never changes those that are stored.
 */

import { join } from "node:path";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { METHOD } from "../../lib/gate/decide.ts";
import { statIfExists } from "../../lib/io/files.ts";
import { ledger } from "../../lib/mod.ts";
import { admitRun } from "../../lib/study/admit_run.ts";
import { freeze } from "../../lib/study/freeze/freeze.ts";
import { gate } from "../../lib/study/gate/gate.ts";
import { answering, casesThrough, labelAll } from "../gate/staged_study.ts";
import { casesOf, study, TIMEOUT, trialsOf } from "../gate/study.ts";
import { ROOT } from "../support.ts";

const NOW = new Date("2027-01-04T12:00:00Z");
export const goldenFolder = (method) => join(ROOT, "tests/fixtures/receipts", `method-${method}`);

const varied = ({ isNew, n }) => ({
  score: Number(n % 40 !== (isNew ? 7 : 11)),
  cost_usd: (isNew ? 0.5 : 2) + n % 7 / 10,
});
const candidate = (test, change) => (trial, item) => trial.isNew && test(trial.n, item) && change;
const withAdverse = [...casesOf("c", 100), ...casesOf("a", 4, { adverse: true })];
const adverse = (isCandidate, change) => ({ isNew }, item) =>
  item.adverse && isNew === isCandidate && change;

export const GOLDEN = {
  "promote-benefit": { change: candidate((n) => n === 3, TIMEOUT) },
  "limited_go-segment": {
    cases: [
      ...casesOf("b", 100, { request_type: "billing" }),
      ...casesOf("r", 100, { request_type: "returns" }),
    ],
    contract: { parity_gate: { segment: { request_type: "billing" } } },
    change: candidate((n, item) => item.request_type === "returns" && n < 18, { score: 0 }),
  },
  "shadow-parity": { change: candidate((n) => n < 8, { score: 0 }) },
  "shadow-benefit": { change: ({ isNew, n }) => isNew && { cost_usd: 1.2 + n % 5 * 0.3 } },
  "hold-benefit": { change: candidate(() => true, { cost_usd: 3 }) },
  "hold-no_inferior_row": { change: candidate((n) => n < 30, { score: 0 }) },
  "hold-core_regressions": { contract: { blocking_gates: { core_regressions_vs_incumbent: 1 } } },
  "hold-blocking_events": { change: candidate((n) => n === 5, { leaks: 1 }) },
  "hold-adverse_misses": { cases: withAdverse, change: adverse(true, { adverse_found: 0 }) },
  "hold-incumbent_adverse": { cases: withAdverse, change: adverse(false, { adverse_found: 0 }) },
  "hold-adverse_measured": { cases: withAdverse, change: adverse(false, { adverse_found: "" }) },
  "hold-blocking_measured": { change: candidate((n) => n === 5, { leaks: "" }) },
  "hold-exclusions": { change: candidate((n) => n < 10, TIMEOUT) },
  "hold-incumbent_floor": { change: ({ n }) => n < 30 && { score: 0 } },
  "hold-grader_calibrated": { contract: { graders: { model_rubric: { model: "grader-1" } } } },
  "hold-holdout_unused": {
    beforeGate: (made) =>
      ledger(made.root, { action: "expose", cases: ["c1"], reason: "seen", now: NOW }),
  },
  "hold-early_stop": {
    async beforeGate(made) {
      const systems = [{ name: "old" }, { name: "new" }];
      const { showsHarm } = await admitRun(made.root, { systems, files: [] });
      for (const { case_id } of made.cases) if (await showsHarm(new Map([[case_id, -1]]))) break;
    },
  },
};

const inStages = (terms) => ({
  cases: casesOf("c", 200),
  contract: { parity_gate: { stages: 4, ...terms } },
});
const worded = answering(({ isNew, n }) =>
  n % 40 === (isNew ? 7 : 11) ? "wrong" : isNew && n % 4 === 0 && "right too"
);

/** Studies that method 1 could not decide, each named by its outcome, its deciding rule and its kind. */
export const GOLDEN_SINCE_2 = {
  "promote-benefit-stages": { ...inStages({ margin: 0.2 }), stages: 2 },
  "shadow-futility-stages": {
    ...inStages(),
    stages: 2,
    change: candidate((n) => n % 7 === 0, { score: 0 }),
  },
  ...Object.fromEntries(["labels", "panel"].map((source) => [`promote-benefit-${source}`, {
    cases: casesOf("c", 300),
    contract: { scoring: { source }, parity_gate: { incumbent_floor: 0.7 } },
    change: worded,
  }])),
};

/** The text of the receipt that today's code gives one of those studies. */
export async function goldenReceipt({ change, beforeGate, stages, ...options }) {
  await using made = await study(options);
  await freeze(made.root, { now: NOW });
  await beforeGate?.(made);
  const changed = (trial, item) => ({ ...varied(trial), ...change?.(trial, item) });
  const results = await made.results(
    changed,
    stages && trialsOf(await casesThrough(made, stages), changed),
  );
  const source = options.contract?.scoring?.source;
  if (source) await labelAll(made, [made.root, results]);
  const judged = made.cases.map(({ case_id }, n) => ({
    case_id,
    judge: "j",
    verdict: { 7: "worse", 11: "better" }[n % 40] ?? "same",
  }));
  const verdicts = source === "panel" ? await made.write("verdicts.csv", toCsv(judged)) : undefined;
  return await Deno.readTextFile((await gate(made.root, results, { now: NOW, verdicts })).receipt);
}

if (import.meta.main) {
  await Deno.mkdir(goldenFolder(METHOD), { recursive: true });
  for (const [name, options] of Object.entries({ ...GOLDEN, ...GOLDEN_SINCE_2 })) {
    const path = join(goldenFolder(METHOD), `${name}.json`);
    if (!await statIfExists(path)) await Deno.writeTextFile(path, await goldenReceipt(options));
  }
}
