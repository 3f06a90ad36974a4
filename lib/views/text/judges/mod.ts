import { wordHistory } from "../../history/words.ts";
import { wordVerdicts } from "../../verdicts/words.ts";

/** The wording of each kind of result about judges. */
export const JUDGE_WORDINGS = { verdicts: wordVerdicts, history: wordHistory };
