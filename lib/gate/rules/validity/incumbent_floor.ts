import { count, plain } from "../../../core/format.ts";
import { orNull } from "../../../core/result.ts";
import { shareBounds } from "../../../stats/bounds/bounds.ts";
import { mean } from "../../../stats/descriptive.ts";
import { familyMeans, valuesIn } from "../../../trials/scoring/groups.ts";
import { toQualityDifference, toScore } from "../../../trials/scoring/scale.ts";
import { scaleIn } from "../../contract/contract.ts";
import { type Facts, withNaN } from "../../evidence/evidence.ts";
import { isEarly, promotionLevel } from "../../stages/schedule.ts";
import { type Finding, finding, type ScoredInput } from "../rule.ts";

/** Parity with a system that fails the task means nothing. */
export function incumbentFloor(
  { contract, scores, groups, facts = {} }: Pick<ScoredInput, "contract" | "scores" | "groups"> & {
    facts?: Pick<Facts, "stage">;
  },
): Finding {
  const floor = contract.parity_gate.incumbent_floor;
  const values = valuesIn(withNaN(scores.incumbentAlone), groups.core);
  const score = mean(values);
  const lead = contract.scoring.lower_is_better ? floor - score : score - floor;
  const isSampled = groups.core.cases.some((c) => scores.labels?.imputed[c]);
  const found = finding(lead >= -1e-9, {
    summary: values.length === 0
      ? "The incumbent has no score on any core case."
      : `The incumbent scores ${isSampled ? "at least " : ""}${plain(score, 4)} over ` +
        `${count(values.length, "core case")}; its floor is ${floor}.`,
    next:
      "Check the task and its answer keys on development cases before comparing anything with it." +
      (isSampled ? " A larger graders.human_review.sample would tighten its level." : ""),
    figures: { score: orNull(score), floor, cases: values.length, ...isSampled && { isSampled } },
  });
  if (found.result === "pass" || !isEarly(contract, facts)) return found;

  const scale = scaleIn(contract);
  const quality = (own: number): number => toQualityDifference(own - toScore(0, scale), scale);
  const { upper } = shareBounds(
    familyMeans(withNaN(scores.incumbentAlone).map(quality), groups.core),
    promotionLevel(contract, facts),
  );
  return upper < quality(floor) ? found : { ...found, mayRecover: true };
}
