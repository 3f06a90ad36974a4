import { count, plain } from "../../../core/format.ts";
import { orNull } from "../../../core/result.ts";
import { mean } from "../../../stats/descriptive.ts";
import { valuesIn } from "../../../trials/scoring/groups.ts";
import { withNaN } from "../../evidence/evidence.ts";
import { type Finding, finding, type ScoredInput } from "../rule.ts";

/** Parity with a system that fails the task means nothing. */
export function incumbentFloor(
  { contract, scores, groups }: Pick<ScoredInput, "contract" | "scores" | "groups">,
): Finding {
  const floor = contract.parity_gate.incumbent_floor;
  const values = valuesIn(withNaN(scores.incumbentAlone), groups.core);
  const score = mean(values);
  const lead = contract.scoring.lower_is_better ? floor - score : score - floor;
  return finding(lead >= -1e-9, {
    summary: values.length === 0
      ? "The incumbent has no score on any core case."
      : `The incumbent scores ${plain(score, 4)} over ${count(values.length, "core case")}; ` +
        `its floor is ${floor}.`,
    next:
      "Check the task and its answer keys on development cases before comparing anything with it.",
    figures: { score: orNull(score), floor, cases: values.length },
  });
}
