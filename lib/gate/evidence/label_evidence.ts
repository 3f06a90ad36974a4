import { orNull } from "../../core/result.ts";
import type { LabelPlan } from "../../judges/labels/label_plan.ts";
import type { LabelledTrials } from "../../judges/labels/labelled_trials.ts";
import type { ReviewQuestion } from "../../judges/labels/labels.ts";
import type { Evidence, Scores } from "./evidence.ts";

/** The evidence of labelled trials, with how each case came by its scores. */
export function withLabelEvidence(
  evidence: Evidence,
  { plan, leastLevels, verdicts }: {
    plan: Pick<LabelPlan, "cases" | "question">;
    leastLevels: LabelledTrials["leastLevels"];
    /** A panel's mean verdict by case id. */
    verdicts?: ReadonlyMap<string, number>;
  },
): Evidence {
  const { id: ids } = evidence.cases;
  const scores = evidence.scores!;
  const byId = new Map(plan.cases.map((one) => [one.id, one]));
  const identical = ids.map((id) => byId.get(id)?.isIdentical ?? false);
  const levels = incumbentLevels(scores, plan.question);
  return {
    ...evidence,
    scores: {
      ...scores,
      incumbentAlone: ids.map((id, c) => orNull(leastLevels.get(id) ?? levels[c] ?? NaN)),
      labels: {
        identical,
        imputed: ids.map((id) => leastLevels.has(id)),
        panel: !verdicts ? null : {
          verdict: ids.map((id, c) => identical[c] ? 0 : verdicts.get(id) ?? 0),
          drawn: ids.map((id) => byId.get(id)?.isDrawn ?? false),
        },
      },
    },
  };
}

/** What the floor is a floor of. A share of wins says nothing of whether the task is done. */
export function incumbentLevels(
  scores: Scores,
  question?: ReviewQuestion | null,
): (number | null)[] {
  const { incumbentAlone, incumbent: { acceptedShare } } = scores;
  return question === "preference" && acceptedShare
    ? incumbentAlone.map((score, c) => score === null ? null : acceptedShare[c])
    : incumbentAlone;
}

/** Whether the acceptance of some answers that differ comes from a sample. */
export function hasImputedDifferences({ labels }: Scores): boolean {
  return labels?.imputed.some((isImputed, c) => isImputed && !labels.identical[c]) ?? false;
}
