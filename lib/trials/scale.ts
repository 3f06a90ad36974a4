import { ParityError, quote } from "../core/error.ts";
import { plain } from "../core/format.ts";
import type { Range } from "./cells.ts";
import { isOk } from "./status.ts";
import type { TableFacts } from "./table.ts";
import type { TrialFrame } from "./trial_frame.ts";

/**
 * What scores mean. The statistics work on *quality*: the score put on [0, 1] by its declared
 * range, never the observed one, and turned so that higher is better.
 */
export interface Scale {
  range: Range;
  lowerIsBetter: boolean;
}

/** The scale that the options declare, or that the table was read with. */
export function scaleOf(options: Partial<Scale>, facts: TableFacts = { warnings: [] }): Scale {
  const readIn = facts.range ?? [0, 1];
  const range = requireRange(options.range ?? readIn);
  const lowerIsBetter = options.lowerIsBetter ?? false;
  if (facts.relativeScores && (range[0] !== readIn[0] || range[1] !== readIn[1])) {
    throw new ParityError(
      `Some scores are words or percentages, which were read on ${readIn.join(" to ")}. ` +
        `Give the range ${range.join(",")} when reading the trials.`,
    );
  }
  if (facts.passFailWords && lowerIsBetter) {
    throw new ParityError(
      "The scores say pass and fail, and --lower-is-better would make fail the better one. Drop it.",
    );
  }
  return { range, lowerIsBetter };
}

/** Two finite numbers, the lower first. */
export function requireRange(range: Range): Range {
  if (range.length === 2 && range.every(Number.isFinite) && range[0] < range[1]) {
    return [range[0], range[1]];
  }
  throw new ParityError(
    `The range is LOW,HIGH with LOW below HIGH, such as 0,100, but it is ${quote(`${range}`)}.`,
  );
}

/** Refuses the first score outside the range. */
export function requireScoresInRange(frame: TrialFrame, [low, high]: Range): void {
  const { scores, status } = frame;
  for (let row = 0; row < scores.length; row++) {
    if ((scores[row] < low || scores[row] > high) && isOk(status[row])) {
      throw new ParityError(
        `${frame.where(row)}: score is ${
          quote(scores[row])
        }, outside the range ${low} to ${high}. ` +
          "Declare the lowest and highest possible score with --range LOW,HIGH.",
      );
    }
  }
}

/** A margin in score units: above 0 and below the whole range. Default: 5% of the range. */
export function requireMargin(margin: number | undefined, scale: Scale): number {
  const span = spanOf(scale);
  if (margin === undefined) return Number(plain(span / 20, 12));
  if (typeof margin === "number" && margin > 0 && margin < span) return margin;
  const wayOut = margin >= span && margin < 100
    ? `For ${margin} points in 100, write ${plain(margin * span / 100)}; ` +
      "if scores have another scale, declare it with --range LOW,HIGH."
    : `It must be above 0 and below ${span}.`;
  throw new ParityError(
    `The margin is ${margin}, but scores run from ${scale.range.join(" to ")}. ${wayOut}`,
  );
}

/** The width of the range. */
export function spanOf({ range }: Scale): number {
  return range[1] - range[0];
}

/** A quality as a score. */
export function toScore(quality: number, scale: Scale): number {
  return scale.range[scale.lowerIsBetter ? 1 : 0] + toScoreDifference(quality, scale);
}

/** A difference in quality as a difference in score. */
export function toScoreDifference(difference: number, scale: Scale): number {
  return difference * (scale.lowerIsBetter ? -spanOf(scale) : spanOf(scale));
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
  const [a, b] = [toScoreDifference(bounds.lower, scale), toScoreDifference(bounds.upper, scale)];
  return scale.lowerIsBetter ? { lower: b, upper: a } : { lower: a, upper: b };
}
