import { listOf, ParityError, quote } from "../core/error.ts";
import { option } from "../core/notice.ts";
import { checkOptions } from "../core/options.ts";
import {
  FrameBuilder,
  MAPPING_OPTIONS,
  type MappingOptions,
} from "../table/build/frame_builder.ts";
import { fixedWord } from "../table/cells.ts";
import { Labels, Numbers } from "../table/columns.ts";
import { type Frame, labelColumn, numberColumn } from "../table/frame.ts";
import { columnName } from "../table/header.ts";
import type { TableSchema } from "../table/schema.ts";
import { frameFromObjects, isTable, type Table, type TableFacts } from "../table/table.ts";
import { toCaseFrame, toCaseTable } from "./check/case_frame.ts";
import { joinCases } from "./check/join_cases.ts";
import { toTrialFrame, toTrialTable } from "./check/trial_frame.ts";
import { isOk, type Status, statusCode, STATUSES } from "./schema/status.ts";
import { CASE_SCHEMA, TRIAL_SCHEMA } from "./schema/trial_schema.ts";
import { fillUsualColumns, keepMetric, markFailures } from "./schema/usual_columns.ts";
import { guessSystems, systemTrials, wideSystems } from "./schema/wide.ts";
import { recordedScale, recordScale, requireRange, requireScoresInRange } from "./scoring/scale.ts";

const LONG_OR_WIDE: TableSchema = {
  ...TRIAL_SCHEMA,
  wide: { guessSystems, divide: wideSystems, trials: systemTrials },
};

/** Options for `trialsFrom`. */
export interface TrialsFromOptions extends MappingOptions {
  /** A case table, or its rows, to join on. */
  cases?: Table | Iterable<object>;
}

/**
 * A trial table from objects, with the same checks as a file.
 *
 * ```ts
 * import { trialsFrom } from "@parity-kit/parity";
 *
 * const trials = trialsFrom([
 *   { case_id: "refund", system: "large", score: "pass", cost_usd: 0.02 },
 *   { case_id: "refund", system: "small", score: "fail", cost_usd: 0.002 },
 * ]);
 * console.log(trials.numRows());
 * ```
 */
export function trialsFrom(objects: Iterable<object>, options: TrialsFromOptions = {}): Table {
  options = checkOptions("trialsFrom", options, [...MAPPING_OPTIONS, "cases"]);
  const builder = trialBuilder(options);
  const all = frameFromObjects(objects, builder);
  const frame = options.metric === undefined ? all : keepMetric(all, options.metric);
  if (!frame) throw unusedChoice("metric");
  const cases = options.cases === undefined || isTable(options.cases)
    ? options.cases
    : casesFrom(options.cases, { column: options.column });
  return finishTrials(frame, builder, { ...options, cases });
}

/**
 * A case table from objects, with the same checks as a file.
 *
 * ```ts
 * import { casesFrom, trialsFrom } from "@parity-kit/parity";
 *
 * const cases = casesFrom([{ case_id: "refund", bank: "edge" }]);
 * const trials = trialsFrom([{ case_id: "refund", system: "small", score: 1 }], { cases });
 * console.log(trials.get("bank", 0)); // edge
 * ```
 */
export function casesFrom(
  objects: Iterable<object>,
  options: Pick<MappingOptions, "column"> = {},
): Table {
  checkOptions("casesFrom", options, ["column"]);
  return toCaseTable(frameFromObjects(objects, new FrameBuilder(CASE_SCHEMA, options)));
}

/** The refusal of a choice that nothing in the input offers: its score would be some other one. */
export function unusedChoice(name: "scorer" | "filter" | "metric"): ParityError {
  return new ParityError(
    "conflicting_options",
    `${option(name)} cannot be used, since no file offers that choice. To choose a ` +
      `table's score, write ${option("column", "score=THEIRS")}.`,
    { name },
  );
}

/** An empty builder for trials. */
export function trialBuilder(options: MappingOptions): FrameBuilder {
  const unknown = Object.values(options.status ?? {}).map(fixedWord).find((ours) =>
    !STATUSES.includes(ours as Status)
  );
  if (unknown !== undefined) {
    throw new ParityError(
      "invalid_option",
      `${option("status")} takes THEIRS=OURS, and ${quote(unknown)} is not one of ours: ` +
        `${listOf(STATUSES)}.`,
      { ours: unknown },
    );
  }
  const schema = options.unscored ? { ...TRIAL_SCHEMA, mayLack: ["score"] } : LONG_OR_WIDE;
  return new FrameBuilder(schema, {
    ...options,
    range: options.range && requireRange(options.range),
  });
}

/** The last steps of reading trials from anywhere: joins the cases on, and checks the whole. */
export function finishTrials(
  frame: Frame,
  builder: FrameBuilder,
  options: MappingOptions & Pick<TableFacts, "systemsByInput"> & { cases?: Table },
): Table {
  const { range, cases, systemsByInput } = options;
  for (const [ours, theirs] of Object.entries(options.column ?? {})) {
    const inCases = cases?.columnNames().includes(columnName(ours));
    if (builder.headers.has(columnName(theirs)) || inCases) continue;
    throw new ParityError(
      "unknown_name",
      `${option("column", `${ours}=${theirs}`)} takes OURS=THEIRS, but no column is named ` +
        `${quote(theirs)}. The columns are: ${listOf([...builder.headers], 30)}.`,
      { ours, theirs },
    );
  }
  const joinWarnings = cases && frame.length > 0 ? joinCases(frame, toCaseFrame(cases)) : [];
  const warnings = [...builder.warnings, ...joinWarnings];
  if (options.unscored) markUnscored(frame);
  if (frame.length > 0 && frame.columns.has("score")) {
    fillUsualColumns(frame);
    recordScale(frame, options);
    markFailures(frame, { ...options, ...recordedScale(frame) });
  }
  const trials = toTrialTable(frame, { warnings, range, systemsByInput, ...builder.seen });
  if (range) requireScoresInRange(toTrialFrame(trials), range);
  return trials;
}

/** An answer that has no score yet is ungraded. */
function markUnscored(frame: Frame): void {
  const scores = numberColumn(frame, "score") ?? new Float64Array(frame.length).fill(NaN);
  const given = labelColumn(frame, "status")?.codes ?? new Int32Array(frame.length);
  const codes = given.map((code, row) =>
    isOk(code) && Number.isNaN(scores[row]) ? statusCode("ungraded") : code
  );
  frame.columns.set("score", new Numbers("score", scores));
  frame.columns.set("status", new Labels("status", codes, [null, ...STATUSES]));
}
