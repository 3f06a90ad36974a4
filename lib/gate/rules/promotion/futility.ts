import { series } from "../../../core/format.ts";
import { chanceToPass, FUTILITY_CHANCE } from "../../../stats/bounds/stages.ts";
import { familyMeans } from "../../../trials/scoring/groups.ts";
import { rangeWidth } from "../../../trials/scoring/scale.ts";
import { scaleIn } from "../../contract/contract.ts";
import { isEarly, promotionLevel } from "../../stages/schedule.ts";
import { type Finding, finding, notApplicable, type ScoredInput } from "../rule.ts";

/** More stages are not worth running once even an equal candidate would probably fail the last. */
export function futility({ contract, facts, groups, measures, scores }: ScoredInput): Finding {
  if (!isEarly(contract, facts)) return notApplicable("No stage is left to run.");
  if (scores.labels?.panel) return notApplicable("A panel's gate does not stop for futility.");

  const level = promotionLevel(contract, {});
  const futile = groups.rows.filter(({ group, margin }, i) =>
    measures.rows[i].result !== "non_inferior" &&
    chanceToPass(familyMeans(measures.difference, group), facts.stage!.rows[i], {
        margin: margin / rangeWidth(scaleIn(contract)),
        level,
      }) < FUTILITY_CHANCE
  ).map(({ group }) => group.name);
  return finding(futile.length === 0, {
    summary: futile.length === 0
      ? "The stages that are left could still show the candidate within its margin."
      : `Even if it were equal from here on, the candidate would probably not pass on ${
        series(futile)
      }.`,
    next: "Keep the incumbent. Any stage that was not run stays fresh for another candidate.",
    figures: { futile },
  });
}
