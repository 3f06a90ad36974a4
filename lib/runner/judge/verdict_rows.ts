import { sha256 } from "../../io/hash.ts";
import { makerOrHost } from "../../models/identity.ts";
import { caseCells, type Row, tidy, type Trial } from "../run/trial.ts";
import type { Panel, PanelDecision } from "./panel.ts";
import { REPLAY_NOTE, showPair } from "./shown_pair.ts";

/** Two answers to one wording, and what the panel made of them. */
export interface JudgedPair {
  incumbent: Trial;
  candidate: Trial;
  decision: PanelDecision;
}

/** The verdict table's rows for one pair: one for each judge and order. */
export function verdictRows(
  { incumbent, candidate, decision }: JudgedPair,
  context: { panel: Panel; hasVariants: boolean; evidence?: boolean },
): Row[] {
  const { item, trial } = candidate;
  const { request, answers, notes } = showPair(incumbent, candidate);
  // People who review the pair need what the judges were told of its layout.
  const input = [request, ...notes.filter((note) => note === REPLAY_NOTE)].join("\n\n");
  const [a, b] = [incumbent, candidate].map(({ system }, side) => ({
    provider: system.spec.model && makerOrHost(system.spec.model),
    text: answers[side],
  }));
  const criteriaHash = sha256(context.panel.instructions).slice(0, 16);
  return decision.votes.map(({ judge, order, verdict, cost, reason }) => ({
    ...caseCells(item, context.hasVariants),
    trial,
    incumbent: incumbent.system.name,
    candidate: candidate.system.name,
    judge: judge.name,
    order,
    verdict,
    decided_by: decision.rule ?? "judge",
    judge_provider: makerOrHost(judge.name),
    provider_a: a.provider,
    provider_b: b.provider,
    chars_a: a.text?.length,
    chars_b: b.text?.length,
    cost_judge: tidy(cost),
    criteria_hash: criteriaHash,
    ...context.evidence && { input, output_a: a.text, output_b: b.text, reason },
  }));
}
