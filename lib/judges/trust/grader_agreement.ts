import { option } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { orNull } from "../../core/result.ts";
import { cohenKappa } from "../../stats/kappa.ts";
import type { Table } from "../../table/table.ts";
import { type Judging, readJudging } from "../verdicts/judging.ts";
import { judgeVotes } from "../panel/votes.ts";
import { requireName } from "../verdicts/schema.ts";
import { isVote, NOT_ASKED, UNGRADED } from "../verdicts/votes.ts";

/** How well one judge matches human labels. */
export interface GraderAgreement {
  /** The grader's name. */
  judge: string;
  /** Distinct cases that have a human label and that the judge graded. */
  cases: number;
  /** Cases on which it gave the label's verdict. */
  agreed: number;
  /** Further labelled cases, on which the judge was asked and gave no verdict. */
  ungraded: number;
  /** Cohen's; `null` with no cases, or when both always give the same one verdict. */
  kappa: number | null;
}

/**
 * Each judge's agreement with human labels, outside the holdout. A case counts once however many
 * rows it has, and agrees only if the judge matches the label on every answer and in every order.
 *
 * ```ts
 * import { graderAgreement, verdictsFrom } from "@parity-kit/parity";
 *
 * const verdicts = verdictsFrom([
 *   { case_id: "a", judge: "rubric", verdict: "accept", human: "accept" },
 *   { case_id: "b", judge: "rubric", verdict: "accept", human: "reject" },
 * ]);
 * console.log(graderAgreement(verdicts)[0].agreed); // 1
 * ```
 */
export function graderAgreement(
  verdicts: Table,
  options: { judge?: string } = {},
): GraderAgreement[] {
  checkOptions("graderAgreement", options, ["judge"]);
  const judging = readJudging(verdicts);
  const { judges } = judging;
  const chosen = options.judge === undefined
    ? judges
    : [requireName(judges, options.judge, option("judge"), "judge")];
  return chosen.map((judge) => {
    const votes = judgeVotes(judging, judges.indexOf(judge)).vote;
    const { cases, agreed, ungraded, kappa } = measureAgreement(judging, votes, votes.keys());
    return { judge, cases, agreed, ungraded, kappa };
  });
}

/** Agreement, and the table of counts behind kappa. */
export interface Agreement extends Omit<GraderAgreement, "judge"> {
  /** Cases by human label (rows) and vote (columns), from -1 to +1; column 3 is unstable. */
  counts: number[][];
}

/** The agreement of these votes with the human labels on these items. */
export function measureAgreement(
  judging: Judging,
  votes: Int8Array,
  items: Iterable<number>,
): Agreement {
  const { human, cases, rowOfItem } = judging;
  const labelled = Iterator.from(items).filter((i) => isVote(human[i]) && votes[i] !== NOT_ASKED);
  const counts = [0, 1, 2, 3].map(() => [0, 0, 0, 0]);
  const tally = { cases: 0, agreed: 0, ungraded: 0 };
  for (const ofCase of Map.groupBy(labelled, (item) => cases.codes[rowOfItem[item]]).values()) {
    const graded = ofCase.filter((item) => votes[item] !== UNGRADED);
    const isAgreed = graded.every((item) => votes[item] === human[item]);
    if (isAgreed && graded.length < ofCase.length) {
      tally.ungraded++;
      continue;
    }
    tally.cases++;
    if (isAgreed) tally.agreed++;
    for (const item of graded) {
      counts[human[item] + 1][isVote(votes[item]) ? votes[item] + 1 : 3] += 1 / graded.length;
    }
  }
  return { ...tally, kappa: orNull(cohenKappa(counts)), counts: counts.slice(0, 3) };
}
