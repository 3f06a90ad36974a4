import { ParityError } from "../../core/error.ts";
import { mean } from "../../stats/descriptive.ts";
import { type Table, toFrame } from "../../table/table.ts";
import type { Arm, ByArm } from "../../trials/pairing/arms.ts";
import { castPanelVotes } from "../panel/votes.ts";
import { checkVerdicts } from "../verdicts/judging.ts";
import { VERDICT_SCHEMA } from "../verdicts/schema.ts";
import { isVote, UNGRADED } from "../verdicts/votes.ts";

/**
 * A panel's mean verdict on each case that it judged, from -1 (the candidate is worse) to 1. What it
 * did not settle counts as 0, and people's labels in the table count for nothing: a verdict only
 * predicts a label, and must not know whether its case was sampled.
 */
export function caseVerdicts(verdicts: Table, systems: ByArm<string>): Map<string, number> {
  const { frame } = toFrame(verdicts, VERDICT_SCHEMA);
  const isNamed = (arm: Arm, side: string): boolean =>
    [arm, side].some((name) => frame.columns.has(name));
  const judging = checkVerdicts(frame, {
    ...isNamed("incumbent", "system_a") && { incumbent: systems.incumbent },
    ...isNamed("candidate", "system_b") && { candidate: systems.candidate },
  });
  if (judging.judged === "single") {
    throw new ParityError(
      "not_pairable",
      "these verdicts grade single answers, and a panel must compare the two systems' answers",
    );
  }
  const { vote } = castPanelVotes(judging);
  const judged = [...vote.keys()]
    .filter((item) => judging.pairs[judging.pairOfItem[item]].isChosen && vote[item] !== UNGRADED);
  const byCase = Map.groupBy(judged, (item) => `${judging.cases.at(judging.rowOfItem[item])}`);
  return new Map(Array.from(byCase, ([id, items]) => [
    id,
    mean(items.map((item) => isVote(vote[item]) ? vote[item] : 0)),
  ]));
}
