/** The figures of each kind of result for choosing among candidates. */
export const CHOOSE_FIGURES = {};
