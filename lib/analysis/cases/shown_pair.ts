import type { Arm, ByArm } from "../../trials/pairing/arms.ts";
import { type Scale, toQualityDifference } from "../../trials/scoring/scale.ts";
import { TIE } from "../compare/non_inferiority.ts";
import type { CaseRow, CaseTrial } from "./details.ts";

/** A trial of each arm on one wording; an arm that never tried it has none. */
export type ShownPair = ByArm<CaseTrial | undefined>;

/** How a case went for the candidate. */
export type CaseOutcome = "lost" | "won" | "same" | "unpaired";

/** How a case went for the candidate. */
export function caseOutcome({ difference }: CaseRow, scale: Scale): CaseOutcome {
  if (difference === null) return "unpaired";
  const gain = toQualityDifference(difference, scale);
  return gain < -TIE ? "lost" : gain > TIE ? "won" : "same";
}

/**
 * The two trials that best show how a case went. For a win, they are the candidate's best and the
 * incumbent's worst, on the wording where those lie furthest apart; otherwise the reverse. Scored
 * trials come before failed calls where the case was lost or won, since they made the difference.
 */
export function shownPair(
  trials: readonly CaseTrial[],
  outcome: CaseOutcome,
  scale: Scale,
): ShownPair {
  const [ahead, behind]: Arm[] = outcome === "won"
    ? ["candidate", "incumbent"]
    : ["incumbent", "candidate"];
  const worst = scale.range[scale.lowerIsBetter ? 1 : 0];
  const isDecided = outcome === "lost" || outcome === "won";
  // How far a trial widens the gap, from 0 to 1 if it is scored. A missing one outweighs all else.
  const weight = (trial: CaseTrial | undefined): number => {
    if (!trial) return -8;
    if (trial.score === null) return isDecided || trial.arm === ahead ? -2 : 2;
    const quality = toQualityDifference(trial.score - worst, scale);
    return trial.arm === ahead ? quality : 1 - quality;
  };
  const pairs = [...Map.groupBy(trials, ({ wording }) => wording).values()].map((ofWording) => {
    const pick = (arm: Arm): CaseTrial | undefined =>
      ofWording.filter((trial) => trial.arm === arm).sort((a, b) => weight(b) - weight(a))[0];
    return { [ahead]: pick(ahead), [behind]: pick(behind) } as ShownPair;
  });
  const gap = (pair: ShownPair): number => weight(pair.incumbent) + weight(pair.candidate);
  return pairs.sort((a, b) => gap(b) - gap(a))[0] ?? { incumbent: undefined, candidate: undefined };
}

/** What was asked in a pair of trials, from whichever of them records it. */
export function askedText(pair: ShownPair, name: "input" | "expected"): string | null {
  return pair.candidate?.[name] ?? pair.incumbent?.[name] ?? null;
}
