import { listOf, ParityError, quote } from "../../core/error.ts";
import { isMissing, isScoreWord, type Range } from "../../table/cells.ts";
import type { Cell } from "../../table/columns.ts";
import { DecimalMarks } from "../../table/decimal_marks.ts";
import { columnMeaning, columnName } from "../../table/header.ts";
import { ruleFor, type WideSystem, type WideTable } from "../../table/schema.ts";
import { CASE_SCHEMA, TRIAL_SCHEMA } from "./trial_schema.ts";

/** What a row of a wide table may say of all its systems at once, besides the case. */
const SHARED = ["trial", "timestamp"];

/** The columns in which most of these rows hold a score: each is taken for a system. */
export function guessSystems(
  { header, names }: WideTable,
  rows: readonly (readonly Cell[])[],
  [low, high]: Range = [0, 1],
): string[] {
  const isScore = (text: string): boolean => {
    const value = new DecimalMarks().read(text);
    return isScoreWord(text) || /\d\s*%$/.test(text) || (value >= low && value <= high);
  };
  const columns = header.flatMap((text, field) => {
    if (ruleFor(TRIAL_SCHEMA, names[field]) || /^(unnamed:.*|index|)$/i.test(text.trim())) {
      return [];
    }
    const cells = rows.map((row) => row[field]).filter(isFilled).map((cell) => `${cell}`.trim());
    return cells.filter(isScore).length > cells.length / 2 ? [splitHeader(text)] : [];
  });
  const scores = columns.filter(({ ours }) => ours === "score");
  const chosen = scores.length > 1
    ? scores
    : columns.filter(({ ours }) => !ours || ours === "score");
  return [...new Set(chosen.map(({ system }) => system))];
}

/** Divides a wide table's columns among these systems. */
export function wideSystems(table: WideTable, systems: readonly string[]): WideSystem[] {
  const { header, names, source } = table;
  const isListed = (text: string): string | undefined =>
    systems.find((system) => columnName(system) === columnName(text));
  const owners = header.map((text) => {
    const parts = splitHeader(text);
    const system = isListed(text) ?? isListed(parts.system);
    if (system === undefined) return undefined;
    return { system, ours: isListed(text) ? "score" : parts.ours ?? "score" };
  });
  const unowned = names.find((name, field) =>
    !owners[field] && ruleFor(TRIAL_SCHEMA, name) && !ruleFor(CASE_SCHEMA, name) &&
    !SHARED.includes(name)
  );
  if (unowned) {
    throw new ParityError(
      "ambiguous_input",
      `${source} has a column per system, so it is unclear whose ${unowned} it gives. Give each ` +
        `system its own, such as ${listOf([systems[0]])}_${unowned}, or remove the column.`,
      { source, unowned },
    );
  }
  return systems.map((system) => {
    const own = [...header.keys()].filter((field) => owners[field]?.system === system);
    const ours = own.map((field) => owners[field]!.ours);
    if (!ours.includes("score") || new Set(ours).size < ours.length) {
      throw new ParityError(
        "ambiguous_input",
        `${source} needs exactly one column of scores for ${quote(system)}, and at most one of ` +
          `anything else. Its columns are: ${listOf(header, 30)}.`,
        { source, system },
      );
    }
    const named = names.map((name, field) => owners[field] ? ours[own.indexOf(field)] : name);
    return { system, names: named, own };
  });
}

/** The rows in which a system has a trial: their places, and their cells with its name added. */
export function systemTrials(
  { system, names, own }: WideSystem,
  rows: readonly (readonly Cell[])[],
): { kept: number[]; trials: Cell[][] } {
  const kept = [...rows.keys()].filter((i) => own.some((field) => isFilled(rows[i][field])));
  return {
    kept,
    trials: kept.map((i) => Object.assign(rows[i].slice(), { [names.length]: system })),
  };
}

function isFilled(cell: Cell): boolean {
  const text = String(cell ?? "").trim();
  return text !== "" && !isMissing(text);
}

/** `large cost_usd`, `cost.large` and `scores.large` are columns of the system `large`. */
function splitHeader(header: string): { system: string; ours?: string } {
  const text = header.trim();
  const cuts = [...text.matchAll(/[\s_.:]+/g)]
    .map(({ index, 0: gap }) => [text.slice(0, index), text.slice(index + gap.length)]);
  // The longest column name comes first: `large_cost_usd` is not a column of `large_cost`.
  for (const [system, rest] of [...cuts, ...cuts.toReversed().map((cut) => cut.toReversed())]) {
    const name = columnName(rest);
    const ours = name === "scores" ? "score" : columnMeaning(TRIAL_SCHEMA, name)?.ours;
    const isOfTrial = ours && !ruleFor(CASE_SCHEMA, ours) && !["system", ...SHARED].includes(ours);
    if (isOfTrial && system !== "") return { system, ours };
  }
  return { system: text };
}
