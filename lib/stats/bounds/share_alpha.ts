import { ParityError } from "../../core/error.ts";
import { count, integer, plain } from "../../core/format.ts";
import { option } from "../../core/notice.ts";

/** The t quantile is good to 1e-7 this far into the tail. */
const SMALLEST_SHARED_ALPHA = 0.0001;

/** The alpha of each of several claims, any one of which would be acted on (Bonferroni). */
export function shareAlpha(alpha: number, claims: number, noun: string): number {
  const most = Math.floor(alpha / SMALLEST_SHARED_ALPHA + 1e-9);
  if (claims <= most) return alpha / claims;
  throw new ParityError(
    "invalid_option",
    `An alpha of ${plain(alpha)} can be shared among at most ${count(most, noun)}, but there are ` +
      `${integer(claims)}. Name fewer, or raise ${option("alpha")}.`,
    { alpha, most, claims },
  );
}
