import type { Random } from "../../core/random.ts";
import { sampledLevel } from "../../judges/labels/labelled_trials.ts";
import { LEVEL_SAMPLE } from "../../trials/answers.ts";
import { ARMS, byArm } from "../../trials/pairing/arms.ts";
import type { Contract } from "../contract/contract.ts";
import type { CaseFacts, Scores } from "../evidence/evidence.ts";
import { hasImputedDifferences } from "../evidence/label_evidence.ts";
import { drawnCases, levelStratumOf } from "../stages/label_design.ts";

/** How often a rehearsed panel gives a case's true verdict. Otherwise it gives one at random. */
export const PANEL_ACCURACY = 0.8;

/**
 * Returns a function that turns simulated scores into what labels would show of them, and says for
 * each case whether people had to label it. Samples are taken in the order of the cases.
 */
export function labelSimulator(
  contract: Contract,
  holdout: CaseFacts,
  mandatory: readonly boolean[],
): (scores: Scores, identical: boolean[], random: Random) => boolean[] {
  const { question = "accept", sample } = contract.graders.human_review;
  const { alpha } = contract.parity_gate;
  const isPanel = contract.scoring.source === "panel";
  const drawn = drawnCases(contract, holdout, "rehearsal");
  const strata = levelStratumOf(contract, holdout);
  const open = [...holdout.id.keys()].filter((c) => !mandatory[c]);

  return (scores, identical, random) => {
    const imputed = identical.map(() => false);
    const accepted = byArm((arm) => scores[arm].acceptedShare!);
    const worst = byArm((arm) => [...accepted[arm]]);
    for (const cases of Map.groupBy(open, (c) => `${identical[c]} ${strata[c]}`).values()) {
      const hasLevel = (c: number, i: number): boolean =>
        i < (sample ?? LEVEL_SAMPLE) || (!identical[c] && drawn[c] && question !== "preference");
      const levels = byArm((arm) =>
        sampledLevel(
          cases.filter(hasLevel).map((c) => ({
            family: holdout.family[c],
            share: accepted[arm][c],
          })),
          alpha,
        )
      );
      for (const c of cases.filter((c, i) => !hasLevel(c, i))) {
        imputed[c] = true;
        scores.incumbentAlone[c] = levels.incumbent.lower;
        if (identical[c]) continue;
        worst.incumbent[c] = levels.incumbent.upper;
        worst.candidate[c] = levels.candidate.lower;
      }
    }
    const verdict = (c: number): number =>
      identical[c]
        ? 0
        : random() < PANEL_ACCURACY
        ? scores.candidate.score[c]! - scores.incumbent.score[c]!
        : Math.floor(3 * random()) - 1;
    scores.labels = {
      identical,
      imputed,
      panel: isPanel ? { verdict: identical.map((_, c) => verdict(c)), drawn } : null,
    };
    for (const arm of ARMS) {
      scores[arm].worstAcceptedShare = hasImputedDifferences(scores) ? worst[arm] : null;
    }
    return identical.map((isIdentical, c) => !imputed[c] || (drawn[c] && !isIdentical));
  };
}
