/** The wording of each kind of result about judges. */
export const JUDGE_WORDINGS = {};
