import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, option, warned } from "../../core/notice.ts";
import { requireNumber } from "../../core/require_number.ts";
import type { Result } from "../../core/result.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { combine, encode, firstItems } from "../../table/codes.ts";
import { labelsOf } from "../../table/frame.ts";
import { byGroupName } from "../../trials/scoring/groups.ts";
import { PARTITIONS } from "../../trials/schema/trial_schema.ts";
import { assignPartitions } from "./assign_partitions.ts";
import { auditDuplicates, type Duplicate, inputsOf, joinedFamilies } from "./audit_duplicates.ts";
import { caseFactsOf } from "../evidence/case_facts.ts";
import { splitFamilyFaults } from "../../study/freeze/design_faults.ts";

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
 * a partition keeps it, and brings its family along. Families whose inputs are alike stay
 * together, and the `exposed` rows go to development.
 * Returns each row's partition.
 */
export function splitCases(
  cases: CaseFrame,
  options: SplitOptions & { salt: number; exposed?: ReadonlySet<number> },
): { result: SplitResult; partitions: string[] } {
  const development = requireNumber(option("development"), options.development ?? 0.3, {
    least: 0,
    most: 1,
  });
  const calibration = requireNumber(
    option("calibration"),
    options.calibration ?? Math.min(0.1, 1 - development),
    { least: 0, most: 1 - development + 1e-9 },
  );
  const seed = requireNumber(option("seed"), options.seed ?? 1, { whole: true });
  const [fault] = splitFamilyFaults(cases);
  if (fault) throw new ParityError("unfit_design", `Cannot split: ${fault}.`);

  const inputs = inputsOf(cases);
  const facts = caseFactsOf(
    cases,
    new Int32Array(cases.length).map((_, row) => row),
    joinedFamilies(cases, inputs),
  );
  const families = encode(facts.family);
  const strata = encode(
    facts.bank.map((bank, row) =>
      bank + (facts.condition[row] === null ? "" : `/${facts.condition[row]}`) +
      (facts.adverse[row] ? "/adverse" : "")
    ),
  );
  const before = labelsOf(cases, "partition")?.codes ?? new Int32Array(cases.length);
  const shares = [development, calibration, 1 - development - calibration];
  const isExposed = (row: number): boolean =>
    options.exposed?.has(cases.rowOfCase[cases.cases.codes[row]]) ?? false;
  const partitions = before.map((code, row) =>
    code || (isExposed(row) ? 1 + PARTITIONS.indexOf("development") : 0)
  );
  const after = assignPartitions(
    { families, strata, inputs: inputs?.alike, partitions },
    shares,
    seed,
  )
    // A join only keeps cases together. One that has a partition never leaves it.
    .map((code, row) => partitions[row] || code);
  const seen = partitions.filter((code, row) => code !== before[row]).length;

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
    ...warned(
      seen === 0 ? [] : [
        notice(
          "seen_cases",
          `${
            count(seen, "case")
          } went to development, since the ledger shows that their results have been seen. A holdout needs new cases.`,
          { cases: seen },
        ),
      ],
    ),
  };
  return { result, partitions: Array.from(after, (code) => PARTITIONS[code - 1]) };
}
