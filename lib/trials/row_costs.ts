import { ParityError } from "../core/error.ts";
import { requireNumber } from "../core/require_number.ts";
import { numbersOf } from "./frame.ts";
import { isExcluded } from "./status.ts";
import type { TrialFrame } from "./trial_frame.ts";
import { COST_PARTS } from "./trial_schema.ts";

/** A part of a trial's cost. What `cost_usd` holds beyond its named parts is `unsplit`. */
export type CostPart = typeof COST_PARTS[number] | "unsplit";

/** The dollars of each row. */
export interface RowCosts {
  /** What is known of the cost: all of it where `gap` is 0. */
  known: Float64Array;
  /** The known dollars of each part that the table has; NaN is blank. */
  parts: [CostPart, Float64Array][];
  /** 0, or why the cost is unknown, as a place in `reasons`. */
  gap: Uint8Array;
  reasons: string[];
}

/** A total may fall short of its parts by this share, for rounding. */
const ROUNDING = 0.01;

/**
 * Prices each row: `cost_usd`, or else the sum of the parts, plus review minutes at `reviewRate`
 * dollars an hour where no `cost_review` prices them. A blank is unknown, never 0.
 */
export function rowCostsOf(frame: TrialFrame, reviewRate?: number): RowCosts {
  if (reviewRate !== undefined) requireNumber("--review-rate", reviewRate, { least: 0 });
  const total = numbersOf(frame, "cost_usd");
  const minutes = numbersOf(frame, "review_minutes");
  const given = COST_PARTS.filter((part) => frame.columns.has(`cost_${part}`));
  const columns = given.map((part) => numbersOf(frame, `cost_${part}`)!);
  const billedReview = numbersOf(frame, "cost_review");
  const reasons = [
    "",
    total ? "cost_usd is blank" : "there is no cost_usd or cost_model column",
    "review_minutes is blank",
    "review_minutes needs --review-rate",
    ...given.map((part) => `cost_${part} is blank`),
  ];
  const [NO_TOTAL, NO_MINUTES, NO_RATE, FIRST_PART] = [1, 2, 3, 4];

  const [known, unsplit] = [new Float64Array(frame.length), new Float64Array(frame.length)];
  const review = minutes && (billedReview?.slice() ?? new Float64Array(frame.length).fill(NaN));
  const gap = new Uint8Array(frame.length);
  const pricesTheCall = given.includes("model");
  for (let row = 0; row < frame.length; row++) {
    // A call that broke leaves the later parts blank, because it never reached them.
    const isCutShort = isExcluded(frame.status[row]);
    let [sum, blank] = [0, pricesTheCall ? 0 : NO_TOTAL];
    for (let p = 0; p < columns.length; p++) {
      if (!Number.isNaN(columns[p][row])) sum += columns[p][row];
      else if (isCutShort ? p === 0 : columns[p] !== billedReview || !minutes) {
        blank ||= FIRST_PART + p;
      }
    }
    if (total && !Number.isNaN(total[row])) {
      if (total[row] < sum * (1 - ROUNDING) - 1e-6) throw totalBelowParts(frame, row, sum);
      unsplit[row] = total[row] > sum * (1 + 1e-9) ? total[row] - sum : 0;
      sum = total[row];
    } else gap[row] = blank;

    if (review && Number.isNaN(review[row])) {
      if (Number.isNaN(minutes[row])) gap[row] ||= isCutShort ? 0 : NO_MINUTES;
      else if (reviewRate === undefined && minutes[row] > 0) gap[row] ||= NO_RATE;
      else sum += review[row] = minutes[row] * (reviewRate ?? 0) / 60;
    }
    known[row] = sum;
  }

  const parts = new Map<CostPart, Float64Array>(given.map((part, p) => [part, columns[p]]));
  if (review) parts.set("review", review);
  if (total) parts.set("unsplit", unsplit);
  return { known, parts: [...parts], gap, reasons };
}

function totalBelowParts(frame: TrialFrame, row: number, parts: number): ParityError {
  return new ParityError(
    `${frame.where(row)}: cost_usd is ${
      numbersOf(frame, "cost_usd")![row]
    }, less than its parts, ` +
      `which add up to ${Number(parts.toPrecision(6))}. cost_usd is the total; if it is the ` +
      "model's cost alone, say --column cost_model=cost_usd.",
  );
}
