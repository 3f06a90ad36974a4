/** A holdout's stages as a study stores them. */

import { join } from "node:path";
import { csvLines } from "../../formats/tables/to_csv.ts";
import { type Contract, stageCount } from "../../gate/contract/contract.ts";
import { caseRowsIn } from "../../gate/evidence/case_facts.ts";
import type { Preregistration } from "../../gate/records.ts";
import type { Schedule } from "../../gate/stages/schedule.ts";
import { writeWhole } from "../../io/files.ts";
import { typedLabels } from "../../table/free_text.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";

/** What a team with its own harness runs from. */
export const STAGES_FILE = "stages.csv";

/** The schedule of these holdout rows, as a preregistration holds it. */
export function packSchedule(
  schedule: Schedule,
  cases: CaseFrame,
  rows: Int32Array,
): NonNullable<Preregistration["stages"]> {
  const digits = (stages: Uint8Array): string => {
    const ofRow = new Uint8Array(cases.length);
    rows.forEach((row, c) => ofRow[row] = stages[c]);
    return caseRowsIn(cases, "holdout").map((row) => ofRow[row]).join("");
  };
  return { run: digits(schedule.run), counted: digits(schedule.counted) };
}

/** The frozen schedule of these holdout rows. With one stage, they are all in it. */
export function storedSchedule(
  { stages }: Pick<Preregistration, "stages">,
  cases: CaseFrame,
  rows: Int32Array,
): Schedule {
  if (!stages) {
    const ones = new Uint8Array(rows.length).fill(1);
    return { run: ones, counted: ones };
  }
  const placeOf = new Int32Array(cases.length);
  caseRowsIn(cases, "holdout").forEach((row, place) => placeOf[row] = place);
  const unpacked = (digits: string): Uint8Array =>
    Uint8Array.from(rows, (row) => Number(digits[placeOf[row]]));
  return { run: unpacked(stages.run), counted: unpacked(stages.counted) };
}

/** Writes each case's stage, with its id as the cases file has it. */
export function writeStages(
  folder: string,
  { run }: Schedule,
  { cases, rows }: { cases: CaseFrame; rows: Int32Array },
): Promise<void> {
  const ids = typedLabels(cases.cases) ?? cases.cases;
  const lines = Array.from(rows, (row, c) => [ids.at(row) ?? cases.cases.at(row), run[c]] as const)
    .sort(([, a], [, b]) => a - b);
  return writeWhole(join(folder, STAGES_FILE), csvLines([["case_id", "stage"], ...lines]));
}

/** How many cases each stage runs, from the first. */
export function stageSizes(contract: Contract, { run }: Schedule): number[] {
  const sizes = Array<number>(stageCount(contract)).fill(0);
  for (const stage of run) sizes[stage - 1]++;
  return sizes;
}
