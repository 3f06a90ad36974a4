import { ParityError } from "../core/error.ts";
import { requireNumber } from "../core/require_number.ts";
import type { Result } from "../core/result.ts";
import type { CaseFrame } from "../trials/case_frame.ts";
import { combine, encode, firstItems } from "../trials/codes.ts";
import { labelsOf } from "../trials/frame.ts";
import { byGroupName } from "../trials/groups.ts";
import { PARTITIONS } from "../trials/trial_schema.ts";
import { assignPartitions } from "./assign_partitions.ts";
import { auditDuplicates, type Duplicate, inputsOf } from "./audit_duplicates.ts";
import { caseFactsOf } from "./case_facts.ts";
import { splitFamilyFaults } from "./design_faults.ts";

/** Options for `split`. The holdout takes the rest of the families. */
export interface SplitOptions {
  /** The share of families for development. Default: 0.3. */
  development?: number;
  /** The share for calibrating graders. Default: 0.1. */
  calibration?: number;
  /** Default: 1. */
  seed?: number;
}

/** The families of one stratum in each partition. */
export type SplitRow = { name: string; cases: number } & Record<typeof PARTITIONS[number], number>;

/** The result of `split`. */
export interface SplitResult
  extends
    Result<"split", Required<SplitOptions>, { cases: number; newlyAssigned: number }, SplitRow> {
  /** `null` without an input column. */
  duplicates: Duplicate[] | null;
}

/**
 * Assigns whole families to partitions, stratified by bank, condition and adverse. A case that has
 * a partition keeps it, and brings its family along. Families with the same input stay together.
 * Returns each row's partition.
 */
export function splitCases(
  cases: CaseFrame,
  options: SplitOptions & { salt: number },
): { result: SplitResult; partitions: string[] } {
  const development = requireNumber("--development", options.development ?? 0.3, {
    least: 0,
    most: 1,
  });
  const calibration = requireNumber(
    "--calibration",
    options.calibration ?? Math.min(0.1, 1 - development),
    { least: 0, most: 1 - development + 1e-9 },
  );
  const seed = requireNumber("--seed", options.seed ?? 1, { whole: true });
  const [fault] = splitFamilyFaults(cases);
  if (fault) throw new ParityError(`Cannot split: ${fault}.`);

  const facts = caseFactsOf(cases, new Int32Array(cases.length).map((_, row) => row));
  const families = encode(facts.family);
  const strata = encode(
    facts.bank.map((bank, row) =>
      bank + (facts.condition[row] === null ? "" : `/${facts.condition[row]}`) +
      (facts.adverse[row] ? "/adverse" : "")
    ),
  );
  const inputs = inputsOf(cases);
  const before = labelsOf(cases, "partition")?.codes ?? new Int32Array(cases.length);
  const shares = [development, calibration, 1 - development - calibration];
  const after = assignPartitions({ families, strata, inputs, partitions: before }, shares, seed);

  const firstRows = cases.rowOfCase.filter((row) => row >= 0);
  const rows = strata.values.map((name) => ({
    name,
    cases: 0,
    development: 0,
    calibration: 0,
    holdout: 0,
  }));
  for (const row of firstRows) rows[strata.codes[row]].cases++;
  for (const row of firstItems(combine(families, strata))) {
    rows[strata.codes[row]][PARTITIONS[after[row] - 1]]++;
  }
  const result: SplitResult = {
    kind: "split",
    settings: { development, calibration, seed },
    denominators: {
      cases: firstRows.length,
      newlyAssigned: firstRows.filter((row) => before[row] === 0).length,
    },
    rows: rows.sort((a, b) => byGroupName(a.name, b.name)),
    duplicates: inputs
      ? auditDuplicates(cases, { inputs, partitionOf: after, salt: options.salt })
      : null,
    warnings: [],
  };
  return { result, partitions: Array.from(after, (code) => PARTITIONS[code - 1]) };
}
