import type { VerdictsResult } from "../../../judges/analyse_verdicts.ts";
import { differenceFigures } from "../../verdicts/figures.ts";
import { historyFigures } from "../../history/figures.ts";
import { shareFigures } from "../../verdicts/share_figures.ts";
import { trustFigures } from "../../verdicts/trust_figures.ts";

/** The figures of each kind of result about judges. */
export const JUDGE_FIGURES = {
  history: historyFigures,
  verdicts: (result: VerdictsResult) => [
    ...differenceFigures(result),
    ...shareFigures(result),
    ...trustFigures(result),
  ],
};
