/**
 * Columns that the kit does not define, but that teams commonly save and that change what their
 * scores mean. Passing over one of these would give a wrong result.
 */

import { listOf, ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { suggest } from "../../core/suggest.ts";
import type { MappingOptions } from "../../table/build/frame_builder.ts";
import { fixedWord, isMissing } from "../../table/cells.ts";
import { type Codes, combine, encode } from "../../table/codes.ts";
import { type Label, Labels } from "../../table/columns.ts";
import { type Frame, labelColumn, numberColumn, pickRows } from "../../table/frame.ts";
import { typedLabels } from "../../table/free_text.ts";
import { ruleFor } from "../../table/schema.ts";
import { agreedValues } from "../check/case_columns.ts";
import { isOk, type Status, STATUSES } from "./status.ts";
import { TRIAL_SCHEMA } from "./trial_schema.ts";

const INPUT_NAMES =
  /^(inputs?\.)?(question|query|problem|user_?(input|query|message|question)|input(s|_text)?|(question|query)_text)$/;
/** These may hold a system's own wording of the input, or one template for all cases. */
const PROMPT_NAMES = /^(inputs?\.)?((user_)?prompt|instruction|request|text)$/;
export const OUTPUT_NAMES =
  /^(outputs?\.)?(response|prediction|completion|generation|outputs?|(actual|model|llm)_(output|answer|response)|(output|generated|response)_text)$/;
const GRADER =
  "(llm_)?(judge|judging|grader?|grading|scorer?|scoring|eval|evaluator|evaluation|metric)";
const GRADER_FAILED = new RegExp(
  `^${GRADER}[._]?(failed|failure|error|errored|exception)(_?(message|msg))?$`,
);
const GRADER_WORKED = new RegExp(`^${GRADER}[._]?(ok|succeeded)$`);
const CALL_FAILED =
  /^((api|run|call|request|has|is)_?)?(err|error|errored|exception)([._]?(message|msg|type|code))?$/;
const METRIC_NAMES =
  /^(name|key|(metric|scorer|evaluator|criterion|criteria|check|dimension|aspect|assertion|rubric)([._](name|key|id))?|(score|eval|evaluation|feedback|assessment)[._](name|key|type))$/;

/** What every command must read of these. */
export const USUAL_COLUMNS: readonly RegExp[] = [
  INPUT_NAMES,
  PROMPT_NAMES,
  GRADER_FAILED,
  GRADER_WORKED,
  CALL_FAILED,
  METRIC_NAMES,
];

/** Fills `input` and `output` from columns with their usual other names, which stay as they are. */
export function fillUsualTexts(frame: Frame): void {
  const named = (pattern: RegExp): Labels[] =>
    ownColumns(frame, pattern).filter(({ values }) =>
      values.some((value) => /[\s\p{Lo}]/u.test(`${value}`))
    );
  const questions = named(INPUT_NAMES);
  const hasInput = frame.columns.has("input") || questions.length > 0;
  fillBlanks(
    frame,
    "input",
    hasInput ? questions : named(PROMPT_NAMES).filter((column) => describesCases(frame, column)),
  );
  const typedIds = typedLabels(labelColumn(frame, "case_id"));
  if (typedIds && !frame.columns.has("input")) fillBlanks(frame, "input", [typedIds]);
  if (frame.columns.has("score")) fillBlanks(frame, "output", ownColumns(frame, OUTPUT_NAMES));
}

/**
 * A harness that meets an error often saves a score of 0 beside it. A grader's failure makes the
 * trial ungraded. Any other error needs the user's word, given as a status for the column's name.
 */
export function markFailures(
  frame: Frame,
  { status = {}, range = [0, 1], lowerIsBetter }: MappingOptions,
): void {
  const flags = ownColumns(frame, GRADER_FAILED, GRADER_WORKED, CALL_FAILED);
  if (flags.length === 0) return;
  const scores = numberColumn(frame, "score")!;
  const worst = range[lowerIsBetter ? 1 : 0];
  const codes = labelColumn(frame, "status")?.codes.slice() ?? new Int32Array(frame.length);
  const meanings = new Map(
    Object.entries(status).map(([theirs, ours]) => [fixedWord(theirs), fixedWord(ours)]),
  );
  const isOfCall = ({ name }: Labels): boolean => CALL_FAILED.test(name);
  for (const column of flags.sort((a, b) => Number(isOfCall(a)) - Number(isOfCall(b)))) {
    // A column of fractions is a measurement, such as an absolute error.
    if (column.values.some((value) => typeof value === "number" && !Number.isInteger(value))) {
      continue;
    }
    const hasFailed = column.values.map((value) =>
      GRADER_WORKED.test(column.name) ? value !== null && !isSet(value) : isSet(value)
    );
    const meaning = meanings.get(column.name) ?? (isOfCall(column) ? undefined : "ungraded");
    for (let row = 0; row < frame.length; row++) {
      if (!hasFailed[column.codes[row]] || !isOk(codes[row])) continue;
      if (
        isOfCall(column) &&
        (codes[row] !== 0 || !(Number.isNaN(scores[row]) || scores[row] === worst))
      ) continue;
      if (meaning === undefined) throw unexplainedError(frame.where(row), column.name);
      codes[row] = 1 + STATUSES.indexOf(meaning as Status);
    }
  }
  if (codes.some((code) => code !== 0)) {
    frame.columns.set("status", new Labels("status", codes, [null, ...STATUSES]));
  }
}

/** The column that tells rows of one trial apart by metric, if the table has a row for each. */
export function findMetricColumn(frame: Frame, cells: Codes): Labels | undefined {
  return ownColumns(frame, METRIC_NAMES).find((column) =>
    "conflict" in agreedValues(column, cells)
  );
}

/** The rows of one metric, of a table that has a row for each; `undefined` for any other table. */
export function keepMetric(frame: Frame, metric: string): Frame | undefined {
  const columns = ownColumns(frame, METRIC_NAMES);
  const column = columns.find(({ values }) => values.includes(metric));
  if (column) {
    return pickRows(
      frame,
      column.codes.map((_, row) => row).filter((row) => column.at(row) === metric),
    );
  }
  if (columns.length === 0) return undefined;
  const offered = columns[0].values.slice(1).map(String);
  throw new ParityError(
    "unknown_name",
    `No row is of the metric ${quote(metric)}.${suggest(metric, offered)} The ` +
      `${columns[0].name} column has: ${listOf(offered, 12)}.`,
    { metric },
  );
}

/** The refusal to average different metrics as if they were repeats. */
export function mixedMetrics({ name, values }: Labels): ParityError {
  return new ParityError(
    "ambiguous_input",
    `Each case has a row for each ${name} (${listOf(values.slice(1), 6)}), and a mean of ` +
      "different metrics hides a loss in one. Read one with " +
      `${option("metric", `${values[1]}`)}, or see each with ${option("by", name)}. If they ` +
      `are repeats, say ${option("column", `trial=${name}`)}.`,
    { column: name },
  );
}

function unexplainedError(where: string, name: string): ParityError {
  return new ParityError(
    "ambiguous_input",
    `${where}: the ${name} column is set beside the worst score or none, so that may be ` +
      "no real score. If the call or its grading broke, say " +
      `${option("status", `${name}=provider_error`)}; if the score stands, say ` +
      `${option("status", `${name}=ok`)}.`,
    { column: name },
  );
}

function ownColumns(frame: Frame, ...patterns: RegExp[]): Labels[] {
  return [...frame.columns.values()].filter((column): column is Labels =>
    column instanceof Labels && !ruleFor(TRIAL_SCHEMA, column.name) &&
    patterns.some((pattern) => pattern.test(column.name))
  );
}

function isSet(value: Label): boolean {
  return value !== null && !isMissing(`${value}`) &&
    !/^(0(\.0)?|false|no?|f|ok|\[\]|\{\})$/i.test(`${value}`);
}

/** Its texts vary with the case, and are the same ones for every system. */
function describesCases(frame: Frame, column: Labels): boolean {
  const wordings = combine(labelColumn(frame, "case_id")!, labelColumn(frame, "variant"));
  const systems = labelColumn(frame, "system")?.count ?? 1;
  return column.count > systems + 1 && column.count - 1 <= new Set(wordings.codes).size;
}

function fillBlanks(frame: Frame, name: string, sources: readonly Labels[]): void {
  for (const source of sources) {
    const own = labelColumn(frame, name);
    if (own && !own.codes.includes(0)) return;
    if (!own) frame.columns.set(name, new Labels(name, source.codes, source.values));
    else {
      const { codes, values } = encode([
        null,
        ...Array.from(own, (text, row) => text ?? source.at(row)),
      ]);
      frame.columns.set(name, new Labels(name, codes.subarray(1), values));
    }
  }
}
