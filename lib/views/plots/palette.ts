/** Colours that follow the page's light or dark scheme. Tones always come with words or symbols. */
export const COLORS = {
  good: "var(--good)",
  bad: "var(--bad)",
  open: "var(--open)",
  plain: "var(--muted)",
  accent: "var(--accent)",
  line: "var(--line)",
  paper: "var(--paper)",
} as const;

/** For categories: Okabe and Ito's colour-blind-safe set, which reads on light and dark. */
export const CATEGORY_COLORS: readonly string[] = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#8a929c",
];
