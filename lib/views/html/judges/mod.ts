/** The figures of each kind of result about judges. */
export const JUDGE_FIGURES = {};
