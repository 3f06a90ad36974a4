import { integer, percent } from "../../../core/format.ts";
import { sum } from "../../../stats/descriptive.ts";
import { ARMS, byArm } from "../../../trials/pairing/arms.ts";
import { isEarly } from "../../stages/schedule.ts";
import { type Finding, finding, type RuleInput } from "../rule.ts";

/** A run with many gaps measures the infrastructure, not the systems. */
export function exclusions({ contract, evidence, facts }: RuleInput): Finding {
  const limit = contract.parity_gate.max_excluded;
  const arms = byArm((arm) => {
    const counts = evidence.counts[arm];
    const excluded = sum(counts.excluded);
    const missing = sum(counts.missing);
    const planned = sum(counts.scored) + excluded + missing;
    return { planned, excluded, missing, share: (excluded + missing) / planned };
  });
  const told = ARMS.map((arm) => {
    const { planned, excluded, missing, share } = arms[arm];
    return `${integer(excluded + missing)} of the ${arm}'s ${integer(planned)} ` +
      `(${percent(share, 1)})`;
  });
  const isWithin = (most: number): boolean => ARMS.every((arm) => arms[arm].share <= most + 1e-12);
  const found = finding(isWithin(limit), {
    summary: `Trials excluded or missing: ${told.join(" and ")}; ` +
      `the limit is ${percent(limit, 1)}.`,
    next: "Mend the fault that lost these trials.",
    figures: { ...arms, limit },
  });
  const mayRecover = found.result === "fail" && isEarly(contract, facts) &&
    isWithin(limit * facts.stage!.cases / evidence.cases.id.length);
  return mayRecover ? { ...found, mayRecover } : found;
}
