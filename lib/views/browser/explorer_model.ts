import { casesToLabel } from "../../analysis/size/effort.ts";
import {
  familiesUsed,
  type Goal,
  type RowNoise,
  rowPlan,
  rowPower,
  scaleNoise,
  sizeRow,
} from "../../analysis/size/plan.ts";
import { integer, percent, plain } from "../../core/format.ts";
import { rangeWidth } from "../../trials/scoring/scale.ts";
import { amount, exactAmount, type Unit } from "../scores.ts";
import { powerCurve } from "./power_curve.ts";

/** What a page holds for its sliders. */
export interface ExplorerData {
  /** `differing` is the share of cases whose answers differ, where that is known. */
  rows: { name: string; noise: RowNoise; differing?: number }[];
  goal: Goal;
  unit: Unit;
  /** What a size counts: families, where they group cases. */
  noun: "cases" | "families";
}

/** Where the sliders stand. Margin and SD are in score units. */
export interface ExplorerState {
  row: number;
  margin: number;
  power: number;
  confidence: number;
  sd: number;
  stages: number;
}

/** The sliders, and how each shows its value. */
export const SLIDERS = {
  margin: { label: "Margin", format: exactAmount },
  sd: { label: "Noise (SD)", format: amount },
  power: { label: "Chance to pass", format: (share: number): string => percent(share) },
  confidence: { label: "Confidence", format: (share: number): string => `${plain(100 * share)}%` },
  stages: { label: "Stages", format: (stages: number): string => integer(stages) },
} as const;

/** The name of a slider. */
export type Slider = keyof typeof SLIDERS;

/** The sliders as the result left them, on one of its rows. */
export function initialState({ rows, goal, unit }: ExplorerData, row = 0): ExplorerState {
  const span = rangeWidth(unit);
  const sd = Math.sqrt(rows[row].noise.variance) * span;
  const { power, stages = 1 } = goal;
  return { row, margin: goal.margin * span, power, confidence: 1 - goal.alpha, sd, stages };
}

/**
 * What the explorer shows, from the library's own sizing code. The saved page starts with it too.
 */
export function explore(
  data: ExplorerData,
  state: ExplorerState,
  width: number,
): { families: string; sentence: string; curve: string } {
  const span = rangeWidth(data.unit);
  const goal = {
    ...data.goal,
    margin: state.margin / span,
    power: state.power,
    alpha: 1 - state.confidence,
    stages: state.stages,
  };
  if (goal.margin + goal.delta < 1e-6) {
    const sentence = "The assumed loss is at least the margin, so no number of cases is enough.";
    return { families: "–", sentence, curve: "" };
  }
  const measured = data.rows[state.row].noise;
  const variance = (state.sd / span) ** 2;
  const noise = measured.variance > 0
    ? scaleNoise(measured, Math.sqrt(variance / measured.variance))
    : { ...measured, variance, textbookVariance: variance };
  const { families, textbookPairs } = sizeRow(noise, goal);
  const powerOf = (n: number): number => rowPower(n, noise, goal);
  const { noun } = data;
  const chance = `a chance of ${percent(rowPlan(noise, goal).power)} to pass`;
  const all = goal.rows === 2 ? "both" : `all ${goal.rows}`;
  const name = data.rows.length > 1 ? data.rows[state.row].name : "each bank";
  const outcome = goal.rows > 1
    ? `${name} ${chance}, so that ${all} pass ${percent(goal.power)} of the time`
    : `the candidate ${chance}`;
  const used = familiesUsed(families, noise, goal);
  const { differing } = data.rows[state.row];
  const early = goal.stages > 1 ? ` Stopping early, it runs about ${integer(used)}.` : "";
  const labels = differing === undefined || differing === 1
    ? ""
    : ` With no answer key, people label about ${integer(casesToLabel(used, differing))}.`;
  return {
    families: integer(families),
    sentence: `${noun} give ${outcome}. The textbook formula says ${
      integer(textbookPairs)
    }.${early}${labels}`,
    curve: powerCurve({ families, textbookPairs, powerOf, width, noun }),
  };
}
