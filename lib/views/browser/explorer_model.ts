import {
  type Goal,
  type RowNoise,
  rowPower,
  scaleNoise,
  sizeRow,
} from "../../analysis/size/plan.ts";
import { integer, percent, plain } from "../../core/format.ts";
import { powerCurve } from "./power_curve.ts";

/** What a page holds for its sliders. */
export interface ExplorerData {
  rows: { name: string; noise: RowNoise }[];
  goal: Goal;
  /** The width of the score range. */
  span: number;
}

/** Where the sliders stand. Margin and SD are in score units. */
export interface ExplorerState {
  row: number;
  margin: number;
  power: number;
  alpha: number;
  sd: number;
}

/** The sliders, and how each shows its value. */
export const SLIDERS = {
  margin: { label: "Margin", format: (value: number): string => plain(value, 3) },
  sd: { label: "SD", format: (value: number): string => plain(value, 3) },
  power: { label: "Power", format: (value: number): string => percent(value) },
  alpha: { label: "Alpha", format: (value: number): string => plain(value, 3) },
} as const;

/** The sliders as the result left them, on one of its rows. */
export function initialState({ rows, goal, span }: ExplorerData, row = 0): ExplorerState {
  const sd = Math.sqrt(rows[row].noise.variance) * span;
  return { row, margin: goal.margin * span, power: goal.power, alpha: goal.alpha, sd };
}

/**
 * What the explorer shows, from the library's own sizing code. The saved page starts with it too.
 */
export function explore(
  data: ExplorerData,
  state: ExplorerState,
  width: number,
): { families: string; sentence: string; curve: string } {
  const goal = {
    ...data.goal,
    margin: state.margin / data.span,
    power: state.power,
    alpha: state.alpha,
  };
  if (goal.margin + goal.delta < 1e-6) {
    const sentence = "The assumed loss is at least the margin, so no holdout can show parity.";
    return { families: "–", sentence, curve: "" };
  }
  const measured = data.rows[state.row].noise;
  const variance = (state.sd / data.span) ** 2;
  const noise = measured.variance > 0
    ? scaleNoise(measured, Math.sqrt(variance / measured.variance))
    : { ...measured, variance, textbookVariance: variance };
  const { families, textbookPairs } = sizeRow(noise, goal);
  const powerOf = (n: number): number => rowPower(n, noise, goal);
  const allRows = goal.rows === 2 ? "both" : `all ${goal.rows}`;
  return {
    families: integer(families),
    sentence: `families give this row ${percent(powerOf(families))} power` +
      (goal.rows > 1 ? `, so that ${allRows} pass ${percent(goal.power)} of the time` : "") +
      `. The textbook formula says ${integer(textbookPairs)}.`,
    curve: powerCurve({ families, textbookPairs, powerOf, width }),
  };
}
