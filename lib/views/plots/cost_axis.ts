import type * as Plot from "@observablehq/plot";
import { dollars } from "../../core/format.ts";

/** A dollar axis over these costs, with some room at the ends. */
export function costAxis(
  costs: readonly number[],
  prefersLog: boolean,
  width: number,
): Plot.ScaleOptions {
  const [least, most] = [Math.min(...costs), Math.max(...costs)];
  const axis = {
    labelAnchor: "center",
    labelArrow: false,
    labelOffset: 38,
    tickFormat: dollars,
  } as const;
  if (!prefersLog || least <= 0 || most < 10 * least) {
    return { ...axis, type: "linear", domain: [0, most * 1.08 || 1], ticks: width > 500 ? 6 : 3 };
  }
  const room = (most / least) ** 0.06;
  const domain = [least / room, most * room];
  const decades = Math.log10(domain[1] / domain[0]);
  // Plot leaves a log tick unlabelled once its first digit times the decades passes about ten.
  const fits = (steps: number[]): boolean =>
    steps.length * decades < width / 75 && steps.at(-1)! * decades < 10;
  const steps = [[1, 2, 5], [1, 3]].find(fits) ?? [1];
  const ticks = Array.from(
    { length: Math.ceil(decades) + 1 },
    (_, i) => steps.map((step) => Number(`${step}e${Math.floor(Math.log10(domain[0])) + i}`)),
  )
    .flat().filter((tick) => tick >= domain[0] && tick <= domain[1]);
  return { ...axis, type: "log", domain, ticks };
}
