import { type Finding, notApplicable, type ScoredInput } from "../rule.ts";
import { benefitText, testBenefits } from "./benefit.ts";
import { boundsText } from "../harm/no_inferior_row.ts";

/** The predeclared segment on its own: parity, and a benefit measured on its cases. */
export function segment(input: ScoredInput): Finding {
  const row = input.measures.rows.find(({ isSegment }) => isSegment);
  if (!row) return notApplicable("The contract declares no segment.");
  const { inSegment } = input.groups;
  const benefits = testBenefits(input, {
    core: inSegment("core"),
    frontier: inSegment("frontier"),
  });
  const hasParity = row.result === "non_inferior";
  const holds = hasParity && benefits.some(({ result }) => result === "shown");
  return {
    result: holds ? "pass" : row.result === "inferior" ? "fail" : "inconclusive",
    summary: [
      `The segment ${boundsText(row)} is ${hasParity ? "" : "not shown "}within its margin.`,
      ...benefits.map((test) => benefitText(test, hasParity)),
    ].join(" "),
    next: holds ? null : "The segment cannot go live on this evidence.",
    figures: { name: row.name, benefits },
  };
}
