import type { Warned } from "./notice.ts";

/**
 * What every analysis returns: plain JSON. An unknown value is `null` with a reason beside it,
 * never 0 or NaN.
 */
export interface Result<Kind extends string, Settings, Denominators, Row> extends Warned {
  /** Which analysis gave it. */
  kind: Kind;
  /** Everything that produced the result, defaults included. */
  settings: Settings;
  /** What the figures were counted over, and what was left out. */
  denominators: Denominators;
  /** Ready for `aq.from`. */
  rows: Row[];
}

/** Inside the library an unknown number is NaN; in a result it is `null`. Also turns -0 into 0. */
export function orNull(value: number): number | null {
  return Number.isFinite(value) ? value + 0 : null;
}
