/**
 * A study for each outcome and deciding rule. `deno task golden` stores their receipts under the
 * present method's number, and never changes those that are stored.
 */

import { join } from "node:path";
import { admitRun } from "../../lib/study/admit_run.ts";
import { freeze } from "../../lib/study/freeze/freeze.ts";
import { gate } from "../../lib/study/gate/gate.ts";
import { statIfExists } from "../../lib/io/files.ts";
import { METHOD } from "../../lib/gate/decide.ts";
import { ledger } from "../../lib/mod.ts";
import { casesOf, study, TIMEOUT } from "../gate/study.ts";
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

/** The text of the receipt that today's code gives one of those studies. */
export async function goldenReceipt({ change, beforeGate, ...options }) {
  await using made = await study(options);
  await freeze(made.root, { now: NOW });
  await beforeGate?.(made);
  const results = await made.results((trial, item) => ({
    ...varied(trial),
    ...change?.(trial, item),
  }));
  return await Deno.readTextFile((await gate(made.root, results, { now: NOW })).receipt);
}

if (import.meta.main) {
  await Deno.mkdir(goldenFolder(METHOD), { recursive: true });
  for (const [name, options] of Object.entries(GOLDEN)) {
    const path = join(goldenFolder(METHOD), `${name}.json`);
    if (!await statIfExists(path)) await Deno.writeTextFile(path, await goldenReceipt(options));
  }
}
