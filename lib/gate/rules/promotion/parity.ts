import { overallResult } from "../../../analysis/compare/overall_result.ts";
import { series } from "../../../core/format.ts";
import type { Finding, ScoredInput } from "../rule.ts";
import { boundsText } from "../harm/no_inferior_row.ts";

/** Every parity row must be non-inferior, each at the full alpha. */
export function parity({ measures: { rows } }: ScoredInput): Finding {
  const open = rows.filter((row) => row.result !== "non_inferior");
  const figures = { rows };
  const { result } = overallResult(rows, rows.map(({ name }) => name));
  if (result === "non_inferior") {
    return {
      result: "pass",
      summary: `Within the margin: ${series(rows.map(boundsText))}.`,
      next: null,
      figures,
    };
  }
  const reason = open.find((row) => row.reason)?.reason;
  const isInferior = result === "inferior";
  return {
    result: isInferior ? "fail" : "inconclusive",
    summary: "Not shown within the margin: " +
      `${series(open.map(boundsText))}${reason ? `; ${reason}` : ""}.`,
    next: isInferior
      ? "Keep the incumbent."
      : "Gather more evidence: shadow traffic with parity monitor, or a larger, fresh holdout.",
    figures,
  };
}
