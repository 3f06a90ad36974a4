import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { freeze, gate } from "../../lib/mod.ts";
import { folder } from "../support.ts";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function merged(base, change) {
  if (!isObject(base) || !isObject(change)) return change;
  return {
    ...base,
    ...Object.fromEntries(
      Object.entries(change).map(([key, value]) => [key, merged(base[key], value)]),
    ),
  };
}

export const CONTRACT = {
  eval_id: "test",
  decision: "Replace old with new",
  systems: {
    incumbent: { name: "old", model: "old-1" },
    candidate: { name: "new", model: "new-1" },
  },
  evidence_custody: { cases: "cases.csv", holdout_custodian: "custodian" },
  frozen_files: ["scorer.ts"],
  parity_gate: { margin: 0.1, sd: 0.1, incumbent_floor: 0.9 },
  blocking_gates: { leaks: 0 },
  benefit_gate: { require_one_of: ["lower_accepted_task_cost"], minimum_meaningful_delta: 0.2 },
};

/** Holdout cases `PREFIX0`, `PREFIX1` and so on, with these columns. */
export function casesOf(prefix, count, columns = {}) {
  return Array.from(
    { length: count },
    (_, n) => ({ case_id: `${prefix}${n}`, partition: "holdout", bank: "core", ...columns }),
  );
}

/**
 * Every trial passes and the candidate costs half, which promotes. `change(trial, case)` returns
 * columns to change, a list of attempts, or `null` to delete the trial.
 */
export function trialsOf(cases, change = () => ({}), repeats = 1) {
  return cases.flatMap((item) =>
    ["old", "new"].flatMap((system) =>
      Array.from({ length: repeats }, (_, i) => {
        const base = {
          case_id: item.case_id,
          system,
          trial: i + 1,
          score: 1,
          cost_usd: system === "old" ? 2 : 1,
          leaks: 0,
          adverse_found: item.adverse ? 1 : "",
        };
        const changes = change({
          ...base,
          isNew: system === "new",
          n: Number(item.case_id.match(/\d+$/)[0]),
        }, item);
        return changes === null
          ? []
          : [changes || {}].flat().map((columns) => ({ ...base, ...columns }));
      }).flat()
    )
  );
}

export const TIMEOUT = { score: "", status: "timeout" };

/** A study in a temporary folder, for `await using`. */
export async function study({ contract = {}, cases = casesOf("c", 100), files = {} } = {}) {
  const terms = merged(CONTRACT, contract);
  const dir = await folder({
    "contract.yaml": JSON.stringify(terms, null, 1),
    "cases.csv": toCsv(cases),
    "scorer.ts": "// v1\n",
    ...files,
  });
  const results = (change, rows = trialsOf(cases, change, terms.task_banks?.core?.trials_each)) =>
    dir.write("results.csv", toCsv(rows));
  return {
    ...dir,
    cases,
    results,
    amend: (change) => dir.write("contract.yaml", JSON.stringify(merged(terms, change), null, 1)),
    // The time of the freeze seeds the sample that people label.
    freeze: () => freeze(dir.root, terms.scoring?.source ? { now: new Date("2026-06-01") } : {}),
    gate: async (change, rows) => gate(dir.root, await results(change, rows)),
  };
}

/** Freezes and gates a study. */
export async function decided(options, change) {
  await using made = await study(options);
  await made.freeze();
  const result = await made.gate(change);
  return {
    ...result,
    rule: (name) => result.rules.find((rule) => rule.name === name),
    told: `${result.verdict} ${result.outcome} ${result.decidedBy}`,
  };
}
