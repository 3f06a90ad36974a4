import { listOf, ParityError, quote } from "../core/error.ts";
import { option } from "../core/notice.ts";
import { checkOptions } from "../core/options.ts";
import {
  FrameBuilder,
  MAPPING_OPTIONS,
  type MappingOptions,
} from "../table/build/frame_builder.ts";
import { fixedWord } from "../table/cells.ts";
import { Numbers } from "../table/columns.ts";
import type { Frame } from "../table/frame.ts";
import { columnName, renameChoices } from "../table/header.ts";
import type { TableSchema } from "../table/schema.ts";
import { frameFromObjects, isTable, type Table, type TableFacts } from "../table/table.ts";
import { toCaseFrame, toCaseTable } from "./check/case_frame.ts";
import { joinCases } from "./check/join_cases.ts";
import { toTrialFrame, toTrialTable } from "./check/trial_frame.ts";
import { type Status, STATUSES } from "./schema/status.ts";
import { CASE_SCHEMA, TRIAL_SCHEMA } from "./schema/trial_schema.ts";
import {
  fillUsualColumns,
  keepMetric,
  markFailures,
  markUngraded,
} from "./schema/usual_columns.ts";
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
    if (!cases?.columnNames().includes(columnName(ours))) requireRenamed(builder, ours, theirs);
  }
  const joinWarnings = cases && frame.length > 0 ? joinCases(frame, toCaseFrame(cases)) : [];
  const warnings = [...builder.warnings, ...joinWarnings];
  if (options.unscored && !frame.columns.has("score")) {
    frame.columns.set("score", new Numbers("score", new Float64Array(frame.length).fill(NaN)));
  }
  if (frame.length > 0 && frame.columns.has("score")) {
    fillUsualColumns(frame);
    recordScale(frame, options);
    markFailures(frame, { ...options, ...recordedScale(frame) });
    warnings.push(...markUngraded(frame, options));
  }
  const trials = toTrialTable(frame, { warnings, range, systemsByInput, ...builder.seen });
  if (range) requireScoresInRange(toTrialFrame(trials), range);
  return trials;
}

/** Each header that a rename lists must have been taken in some file. */
function requireRenamed({ headers, renamed }: FrameBuilder, ours: string, theirs: string): void {
  const [whole, ...listed] = renameChoices(theirs);
  if (renamed.has(whole)) return;
  const unused = listed.length === 0 ? theirs : listed.find((name) => !renamed.has(name));
  if (unused === undefined) return;
  const flag = option("column", `${ours}=${theirs}`);
  throw new ParityError(
    "unknown_name",
    headers.has(unused)
      ? `${flag} takes the first of those that a file has, and that is never ${quote(unused)}. ` +
        "Name one column, or list first the one that only some files have."
      : `${flag} takes OURS=THEIRS, but no column is named ${quote(unused)}. ` +
        `The columns are: ${listOf([...headers], 30)}.`,
    { ours, theirs },
  );
}
