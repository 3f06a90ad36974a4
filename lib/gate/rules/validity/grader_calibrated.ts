import { count, decimal, integer } from "../../../core/format.ts";
import { type Finding, finding, notApplicable, type RuleInput } from "../rule.ts";

/** A model's grades count only once they have been checked against people's. */
export function graderCalibrated(
  { contract, facts: { grader } }: Pick<RuleInput, "contract" | "facts">,
): Finding {
  const rubric = contract.graders.model_rubric;
  if (!rubric) return notApplicable("The contract names no model grader.");
  const { calibrated_cases: fewest, min_kappa: leastKappa } = rubric;
  const needs = `it needs ${count(fewest, "case")} and a kappa of ${leastKappa}`;
  const kappa = grader?.kappa == null
    ? "no kappa, as all labels are alike"
    : `kappa ${decimal(grader.kappa, 2)}`;
  return finding(grader !== null && grader.cases >= fewest && (grader.kappa ?? -1) >= leastKappa, {
    summary: grader
      ? `The grader agreed with people on ${integer(grader.agreed)} of ` +
        `${count(grader.cases, "case")}, with ${kappa}; ${needs}.`
      : `The grader was not checked against people's labels; ${needs}.`,
    next: "Have people label a mix of calibration cases, and name that verdict table as " +
      "graders.model_rubric.calibration.",
    figures: { ...grader, fewest, leastKappa },
  });
}
