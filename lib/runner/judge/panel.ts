import { z } from "zod";
import { ParityError } from "../../core/error.ts";
import { needsThirdJudge, panelVerdict, steadyVerdict } from "../../judges/panel/panel.ts";
import { isSameModel, makerOrHost } from "../../models/identity.ts";
import { totalCost } from "../../results/runner.ts";
import type { Caller } from "../calls/caller.ts";
import type { Plan } from "../plan/plan.ts";
import type { Trial } from "../run/trial.ts";
import { ask, loadHelperModel } from "../systems/model/ask.ts";
import type { Model } from "../systems/model/model.ts";
import { areIdentical, showPair } from "./shown_pair.ts";

const FORM = z.object({ reason: z.string(), verdict: z.enum(["first", "second", "tie"]) });
const INSTRUCTIONS = "Two answers to the same request follow. Decide which serves the request " +
  "better, or whether they serve it equally well. What is correct and complete matters most. " +
  "Neither the order nor the length of the answers is a reason. Give a short reason first, then " +
  "your verdict: first, second or tie.";

/** The candidate's answer against the incumbent's. */
export type PairVerdict = "better" | "same" | "worse";

/** What one judge said in one order. `AB` shows the incumbent's answer first. */
export interface Vote {
  judge: Model;
  order: "AB" | "BA";
  verdict: PairVerdict | null;
  cost: number | null;
  reason?: string;
  problem?: string;
}

/** How one pair of answers was settled. */
export interface PanelDecision {
  votes: Vote[];
  /** `null` if there is no majority, or no pair of answers. */
  verdict: PairVerdict | null;
  /** Why no judge had to be asked, if none was. */
  rule?: "identical" | "output_failure" | "no_answer";
  cost: number | null;
}

/** The judges of a run file. */
export interface Panel {
  judges: readonly Model[];
  instructions: string;
  compare(caller: Caller, incumbent: Trial, candidate: Trial): Promise<PanelDecision>;
}

/** Loads the judges, and refuses a panel that one provider's taste could carry. */
export async function loadPanel({ spec, prices }: Plan): Promise<Panel> {
  const judges = await Promise.all(spec.judges.map((one) => loadHelperModel(one, "judge", prices)));
  const areAlike = (a: string, b: string): boolean =>
    makerOrHost(a) === makerOrHost(b) || isSameModel(a, b, { anySnapshot: true });
  if (judges.length < 2 || judges.length > 3) {
    throw new ParityError(
      "invalid_settings",
      `The run file lists ${judges.length} under judges. List two models from different ` +
        "providers, and a third to settle their disagreements.",
    );
  }
  if (judges.some((a, seat) => judges.slice(0, seat).some((b) => areAlike(a.name, b.name)))) {
    throw new ParityError(
      "invalid_settings",
      "The judges must be different models from different providers, since a judge can favour " +
        `its own provider's answers. These are not: ${judges.map(({ name }) => name).join(", ")}.`,
    );
  }
  const criteria = spec.judge_criteria && `Judge by these criteria:\n${spec.judge_criteria}`;
  const instructions = criteria ? `${INSTRUCTIONS}\n\n${criteria}` : INSTRUCTIONS;

  const votesOf = async (caller: Caller, judge: Model, a: Trial, b: Trial): Promise<Vote[]> => {
    const votes: Vote[] = [];
    const { request, answers, notes } = showPair(a, b);
    for (const order of ["AB", "BA"] as const) {
      const [first, second] = order === "AB" ? answers : answers.toReversed();
      const { answer, problem, cost } = await ask(caller, judge, {
        instructions: [instructions, ...notes].join("\n\n"),
        material: {
          // A candidate prompt would give its answer away, so both are held to the incumbent's.
          task_instructions: a.system.prompt,
          request,
          reference_answer: a.item.fields.expected,
          first_answer: first,
          second_answer: second,
        },
        form: FORM,
        subject: a.item.id,
      });
      const isCandidates = answer?.verdict === (order === "AB" ? "second" : "first");
      const verdict = answer?.verdict === "tie" ? "same" : isCandidates ? "better" : "worse";
      votes.push({
        judge,
        order,
        verdict: answer ? verdict : null,
        cost,
        problem,
        reason: answer?.reason,
      });
    }
    return votes;
  };

  return {
    judges,
    instructions,
    async compare(caller, incumbent, candidate) {
      const ruling = byRule(incumbent, candidate);
      if (ruling) {
        const votes = judges.slice(0, 2).flatMap((judge) =>
          (["AB", "BA"] as const).map((order) => ({
            judge,
            order,
            verdict: ruling.verdict,
            cost: 0,
          }))
        );
        return { ...ruling, votes, cost: 0 };
      }
      const votes: Vote[] = [];
      const says: (PairVerdict | null)[] = [];
      for (const [seat, judge] of judges.entries()) {
        // One voice is no majority, so a third judge is of no use where the others have none.
        const isAssumed = votes.some(({ verdict, problem }) => !verdict && !problem);
        const canSettle = needsThirdJudge(says[0], says[1]) && says.some(Boolean);
        if (seat === 2 && !canSettle && !isAssumed) break;
        const own = await votesOf(caller, judge, incumbent, candidate);
        votes.push(...own);
        says.push(steadyVerdict(own.map(({ verdict }) => verdict)));
      }
      return { votes, verdict: panelVerdict(says), cost: totalCost(votes.map(({ cost }) => cost)) };
    },
  };
}

/** A failed output is the worst answer, in either arm, and identical answers are as good. */
function byRule(...trials: [Trial, Trial]): Pick<PanelDecision, "rule" | "verdict"> | undefined {
  const [a, b] = trials.map(({ attempts }) => attempts.at(-1)!);
  if (a.failure || b.failure) return { rule: "no_answer", verdict: null };
  const [aIsOk, bIsOk] = [a, b].map(({ reply }) => reply!.status === "ok");
  if (!aIsOk || !bIsOk) {
    return { rule: "output_failure", verdict: aIsOk ? "worse" : bIsOk ? "better" : "same" };
  }
  return areIdentical(...trials) ? { rule: "identical", verdict: "same" } : undefined;
}
