import { count, integer } from "../../../core/format.ts";
import type { Arm } from "../../../trials/pairing/arms.ts";
import { regressionLimit } from "../../contract/contract.ts";
import { hasImputedDifferences } from "../../evidence/label_evidence.ts";
import { eventBound, type Finding, finding, notApplicable, type ScoredInput } from "../rule.ts";

/** Core cases where the incumbent's median trial is accepted and the candidate's is not. */
export function coreRegressions({ contract, evidence, scores, groups }: ScoredInput): Finding {
  const limit = regressionLimit(contract);
  if (!scores.incumbent.acceptedTrials || !scores.candidate.acceptedTrials) {
    const summary = "Regressions cannot be counted, because acceptance is unknown.";
    const next = "Set scoring.accept_at, or record an accepted column.";
    return limit === undefined
      ? notApplicable(summary)
      : finding(false, { summary, next, figures: { limit } });
  }
  if (hasImputedDifferences(scores)) {
    return notApplicable("Regressions cannot be counted, because only a sample has labels.");
  }

  // A trial that is missing from the candidate counts as not accepted.
  const { incumbent, candidate } = evidence.counts;
  const trials = (arm: Arm, c: number): number =>
    arm === "incumbent" ? incumbent.scored[c] : candidate.scored[c] + candidate.missing[c];
  const isAccepted = (arm: Arm, c: number): boolean =>
    2 * scores[arm].acceptedTrials![c] > trials(arm, c);
  const tried = [...groups.core.cases].filter((c) =>
    trials("incumbent", c) > 0 && trials("candidate", c) > 0
  );
  const hit = tried.filter((c) => isAccepted("incumbent", c) && !isAccepted("candidate", c));
  const gains =
    tried.filter((c) => isAccepted("candidate", c) && !isAccepted("incumbent", c)).length;

  const seen = `${integer(hit.length)} of ${count(tried.length, "core case")} regressed, and ` +
    `${integer(gains)} improved`;
  const figures = {
    regressions: hit.length,
    gains,
    tried: tried.length,
    limit: limit ?? null,
    cases: hit.map((c) => evidence.cases.id[c]),
  };
  if (limit === undefined) return notApplicable(`${seen}; the contract sets no limit.`, figures);
  const { clause, ...bound } = eventBound(
    evidence.cases,
    { tried, hit },
    contract.parity_gate.alpha,
  );
  return finding(hit.length <= limit, {
    summary: hit.length === 0
      ? `No regression in ${count(tried.length, "core case")} ${clause}.`
      : `${seen}; the limit is ${limit}.`,
    next: "Read the regressed cases. Equal but noisy systems regress too: rehearse a limit " +
      "before freezing it.",
    figures: { ...figures, ...bound },
  });
}
