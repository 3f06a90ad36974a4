/** The default margin for verdicts: a net 5 in 100 cases judged worse. */
export const JUDGED_MARGIN = 0.05;

/** Verdicts are differences of -1, 0 and +1, and a point is one case in a hundred. */
export const VERDICT_SCALE = { range: [0, 1], lowerIsBetter: false } as const;
