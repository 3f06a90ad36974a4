import type { VerdictsResult } from "../../../judges/analyse_verdicts.ts";
import { differenceFigures } from "./differences.ts";
import { historyFigures } from "./history.ts";
import { shareFigures } from "./shares.ts";
import { trustFigures } from "./trust.ts";

/** The figures of each kind of result about judges. */
export const JUDGE_FIGURES = {
  history: historyFigures,
  verdicts: (result: VerdictsResult) => [
    ...differenceFigures(result),
    ...shareFigures(result),
    ...trustFigures(result),
  ],
};
