import { MAY_HIDE_LOSS } from "../../../analysis/compare/non_inferiority.ts";
import { canVeto } from "../../../analysis/compare/overall_result.ts";
import { count, plain, series } from "../../../core/format.ts";
import type { TestedRow } from "../../evidence/measure.ts";
import { type Finding, finding, type ScoredInput } from "../rule.ts";

/** A row's difference and bounds, for a sentence. */
export function boundsText({ name, difference, lower, upper, families }: TestedRow): string {
  const over = count(families, "family", "families");
  if (lower === null || upper === null) return `${name} (no bounds from ${over})`;
  const short = (value: number): string => plain(Number(value.toFixed(4)), 3);
  return `${name} (${short(difference!)}, from ${short(lower)} to ${short(upper)}, over ${over})`;
}

/**
 * No gain elsewhere makes up for a parity row, or a bank other than frontier, that is shown worse.
 */
export function noInferiorRow({ measures }: ScoredInput): Finding {
  const watched = [
    ...new Set([...measures.rows, ...measures.banks.filter(({ name }) => canVeto(name))]),
  ];
  const inferior = watched.filter((row) => row.result === "inferior");
  const hiding = watched.filter((row) => row.mayHideLoss).map((row) => row.name);
  if (inferior.length === 0 && hiding.length > 0) {
    return {
      result: "inconclusive",
      summary: `On ${series(hiding)}, the candidate ${MAY_HIDE_LOSS}.`,
      next: "Find out why those trials were lost or rejected, on development cases.",
      figures: { watched: watched.length, inferior: [], hiding },
    };
  }
  return finding(inferior.length === 0, {
    summary: inferior.length === 0
      ? `Not shown worse than the margin: ${series(watched.map((row) => row.name))}.`
      : `Shown worse than the margin: ${series(inferior.map(boundsText))}.`,
    next: "Keep the incumbent, and improve the candidate there on development cases.",
    figures: { watched: watched.length, inferior: inferior.map((row) => row.name) },
  });
}
