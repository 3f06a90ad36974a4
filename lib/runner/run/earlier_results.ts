// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { join } from "node:path";
import { unguarded } from "../../formats/tables/spreadsheet_guard.ts";
import { readText, statIfExists, writeWhole } from "../../io/files.ts";
import { sha256 } from "../../io/hash.ts";
import type { PreviousRun } from "../../results/runner.ts";
import { isDeclaredPrivate } from "../../trials/schema/privacy.ts";

/** The trial table's name in an output folder. */
export const TRIALS_FILE = "trials.csv";
const EARLIER_FOLDER = "earlier";
const PREVIOUS_FILE = "previous.csv";

const TRIAL_KEY = ["system", "case_id", "variant", "trial"];
const GRADING_KEY = ["criteria_hash", "scorer_hash"];

type SavedRow = Record<string, string | undefined>;

/**
 * Call this before `table` replaces the folder's trial table. If that holds a result which `table`
 * does not, it is copied to a dated name and to the fixed name of the previous run. Returns how the
 * previous run differs, whether it was kept now or before.
 */
export async function keepEarlierResults(
  folder: string,
  table: string,
): Promise<PreviousRun | null> {
  const latest = join(folder, TRIALS_FILE);
  const file = join(folder, EARLIER_FOLDER, PREVIOUS_FILE);
  const found = await statIfExists(latest);
  const replaced = found && await readText(latest);
  let rows: SavedRow[] | undefined;
  if (replaced && replaced !== table) {
    const old = parseRows(replaced);
    const isHoldout = old.some(({ partition }) => partition === "holdout");
    if (!isHoldout && lostResults(old, rows = parseRows(table)).length > 0) {
      const written = found.mtime!.toISOString().slice(0, 19).replaceAll(":", "-");
      const name = `trials-${written}Z-${sha256(replaced).slice(0, 8)}.csv`;
      await writeWhole(join(folder, EARLIER_FOLDER, name), replaced);
      await writeWhole(file, replaced);
      return { file, isNew: true, ...differences(old, rows) };
    }
  }
  if (!await statIfExists(file)) return null;
  const previous = parseRows(await readText(file));
  return { file, isNew: false, ...differences(previous, rows ?? parseRows(table)) };
}

/**
 * The old rows that the new table lacks. Private text comes and goes with `evidence`, and resuming
 * fills in the trials that had no score, so neither is a result that could be lost.
 */
function lostResults(old: readonly SavedRow[], rows: readonly SavedRow[]): SavedRow[] {
  const columns = Object.keys(old[0] ?? {})
    .filter((name) => !isDeclaredPrivate(name) && name !== "blocking_gates");
  const kept = new Set(rows.map((row) => keyOf(row, columns)));
  const scored = old.filter(({ score }) => score);
  return (scored.length > 0 ? scored : old).filter((row) => !kept.has(keyOf(row, columns)));
}

function differences(
  old: readonly SavedRow[],
  rows: readonly SavedRow[],
): Omit<PreviousRun, "file" | "isNew"> {
  const trials = new Set(rows.map((row) => keyOf(row, TRIAL_KEY)));
  const changed = lostResults(old, rows)
    .filter((row) => row.score && trials.has(keyOf(row, TRIAL_KEY)));
  return {
    systems: systemsOf(old),
    changed: systemsOf(changed),
    isGradedAlike: keyOf(old[0] ?? {}, GRADING_KEY) === keyOf(rows[0], GRADING_KEY),
  };
}

function systemsOf(rows: readonly SavedRow[]): string[] {
  return [...new Set(rows.flatMap(({ system }) => system ? unguarded(system) : []))].sort();
}

function keyOf(row: SavedRow, columns: readonly string[]): string {
  return JSON.stringify(columns.map((name) => row[name] ?? ""));
}

/** Cells stay text, and nothing is refused: a person may have edited the table. */
function parseRows(table: string): SavedRow[] {
  return Papa.parse<SavedRow>(table, { header: true, skipEmptyLines: true }).data;
}
