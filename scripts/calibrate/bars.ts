/** How figures are printed, and held to their bars. */

import { percent } from "../../lib/core/format.ts";

/** The bars that were missed. */
export const missed: string[] = [];

export const tenths = (share: number): string => (100 * share).toFixed(1);
export const whole = (share: number): string => (100 * share).toFixed(0);

/** The word for a bar. One that is missed fails the task. */
export function bar(what: string, holds: boolean): string {
  if (!holds) missed.push(what);
  return holds ? "met" : "**missed**";
}

/** The worst of these error rates, against a bar. */
export function worstAgainstBar(
  what: string,
  rates: number[],
  noun = "cells",
  most = 0.07,
): string {
  const worst = Math.max(...rates);
  return `The worst of ${rates.length} ${noun} is ${percent(worst, 1)}: the bar of ${
    percent(most)
  } is ` +
    `${bar(what, worst <= most)}.`;
}
