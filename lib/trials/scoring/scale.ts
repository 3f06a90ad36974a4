import { ParityError, quote } from "../../core/error.ts";
import { plain } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import type { Range } from "../../table/cells.ts";
import { type Label, Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import type { TableFacts } from "../../table/table.ts";
import { isOk } from "../schema/status.ts";

/**
 * What scores mean. The statistics work on *quality*: the score put on [0, 1] by its declared
 * range, never the observed one, and turned so that higher is better.
 */
export interface Scale {
  range: Range;
  lowerIsBetter: boolean;
}

/** The scale that the options declare, or that the table was read with. */
export function resolveScale(options: Partial<Scale>, facts: TableFacts = { warnings: [] }): Scale {
  const readIn = facts.range ?? [0, 1];
  const range = requireRange(options.range ?? readIn);
  const lowerIsBetter = options.lowerIsBetter ?? facts.lowerIsBetter ?? false;
  if (facts.lowerIsBetter && !lowerIsBetter) {
    throw new ParityError(
      "conflicting_options",
      "The trials were read with lower scores as the better ones, and " +
        `${option("lowerIsBetter")} says otherwise.`,
    );
  }
  if (facts.relativeScores && (range[0] !== readIn[0] || range[1] !== readIn[1])) {
    throw new ParityError(
      "conflicting_options",
      `Some scores are words or percentages, which were read on ${readIn.join(" to ")}. ` +
        `Give the range ${range.join(",")} when reading the trials.`,
    );
  }
  if (facts.passFailWords && lowerIsBetter) {
    throw new ParityError(
      "conflicting_options",
      `The scores say pass and fail, and ${option("lowerIsBetter")} would make fail the ` +
        "better one. Drop it.",
    );
  }
  return { range, lowerIsBetter };
}

/**
 * Writes a scale that is not the default into columns, so that the rows keep it wherever they go.
 */
export function recordScale(frame: Frame, declared: Partial<Scale>): void {
  const recorded = recordedScale(frame);
  const differs = (key: keyof Scale): boolean =>
    declared[key] !== undefined && recorded[key] !== undefined &&
    `${declared[key]}` !== `${recorded[key]}`;
  const conflict = (["range", "lowerIsBetter"] as const).find(differs);
  if (conflict) {
    throw new ParityError(
      "conflicting_options",
      `${option(conflict)} is ${declared[conflict]}, but the table's own column says ` +
        `${recorded[conflict]}. Correct one of them.`,
    );
  }
  const set = (name: string, values: Label[]): void =>
    void frame.columns.set(
      name,
      new Labels(name, new Int32Array(frame.length).fill(values.length - 1), values),
    );
  if (declared.range && `${declared.range}` !== "0,1") {
    set("score_range", [null, declared.range.join(" to ")]);
  }
  if (declared.lowerIsBetter) set("lower_is_better", [null, false, true]);
}

/** The scale that a table's own columns give. */
export function recordedScale(frame: Frame): Partial<Scale> {
  const [range, lowerIsBetter] = ["score_range", "lower_is_better"].map((name) => {
    const column = labelColumn(frame, name);
    const other = column?.codes.findIndex((code) => code !== column.codes[0]) ?? -1;
    if (other < 0) return column?.at(0) ?? undefined;
    throw new ParityError(
      "conflicting_values",
      `${frame.where(other)} has another ${name} than ${frame.where(0)}. Scores on two ` +
        "scales cannot be compared.",
      { name },
    );
  });
  return {
    ...range !== undefined &&
      { range: requireRange(`${range}`.split(" to ").map(Number) as [number, number]) },
    ...lowerIsBetter !== undefined && { lowerIsBetter: lowerIsBetter === true },
  };
}

/** Two finite numbers, the lower first. */
export function requireRange(range: Range): Range {
  if (
    Array.isArray(range) && range.length === 2 && range.every(Number.isFinite) &&
    range[0] < range[1]
  ) {
    return [range[0], range[1]];
  }
  throw new ParityError(
    "invalid_option",
    `The range is LOW,HIGH with LOW below HIGH, such as 0,100, but it is ${quote(`${range}`)}.`,
    { range },
  );
}

/** Refuses the first score outside the range. */
export function requireScoresInRange(
  frame: Frame & { scores: Float64Array; status: Int32Array },
  [low, high]: Range,
): void {
  const { scores, status } = frame;
  for (let row = 0; row < scores.length; row++) {
    if ((scores[row] < low || scores[row] > high) && isOk(status[row])) {
      throw new ParityError(
        "invalid_cell",
        `${frame.where(row)}: score is ${quote(scores[row])}, outside the range ${low} to ` +
          `${high}. Declare the lowest and highest possible score with ` +
          `${option("range", "LOW,HIGH")}.`,
        { low, high },
      );
    }
  }
}

/** A margin in score units: above 0 and below the whole range. Default: 5% of the range. */
export function requireMargin(margin: number | undefined, scale: Scale): number {
  const span = rangeWidth(scale);
  if (margin === undefined) return Number(plain(span / 20, 12));
  if (typeof margin === "number" && margin > 0 && margin < span) return margin;
  const wayOut = margin >= span && margin < 100
    ? `For ${margin} points in 100, write ${plain(margin * span / 100)}; ` +
      `if scores have another scale, declare it with ${option("range", "LOW,HIGH")}.`
    : `It must be above 0 and below ${span}.`;
  throw new ParityError(
    "invalid_option",
    `The margin is ${margin}, but scores run from ${scale.range.join(" to ")}. ${wayOut}`,
    { margin },
  );
}

/** The width of the range. */
export function rangeWidth({ range }: Scale): number {
  return range[1] - range[0];
}

/** A quality as a score. */
export function toScore(quality: number, scale: Scale): number {
  return scale.range[scale.lowerIsBetter ? 1 : 0] + toScoreDifference(quality, scale);
}

/** A difference in quality as a difference in score. */
export function toScoreDifference(difference: number, scale: Scale): number {
  return difference * (scale.lowerIsBetter ? -rangeWidth(scale) : rangeWidth(scale));
}

/** A difference in score as a difference in quality. */
export function toQualityDifference(difference: number, scale: Scale): number {
  return difference / toScoreDifference(1, scale);
}

/** Bounds on a difference in quality as bounds on the difference in score. */
export function toScoreBounds(
  bounds: { lower: number; upper: number },
  scale: Scale,
): { lower: number; upper: number } {
  const a = toScoreDifference(bounds.lower, scale);
  const b = toScoreDifference(bounds.upper, scale);
  return scale.lowerIsBetter ? { lower: b, upper: a } : { lower: a, upper: b };
}
