import { wordHistory } from "./history.ts";
import { wordVerdicts } from "./verdicts.ts";

/** The wording of each kind of result about judges. */
export const JUDGE_WORDINGS = { verdicts: wordVerdicts, history: wordHistory };
