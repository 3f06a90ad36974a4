import { listOf } from "../../../core/error.ts";
import { percent } from "../../../core/format.ts";
import { isSameModel } from "../../../models/identity.ts";
import { sum } from "../../../stats/descriptive.ts";
import { type Arm, ARMS, byArm } from "../../../trials/pairing/arms.ts";
import type { Evidence } from "../../evidence/evidence.ts";
import { type Finding, finding, notApplicable, type RuleInput } from "../rule.ts";

/**
 * Each arm's answers must be its frozen model's, but for the fallback that the contract declares.
 */
export function frozenModels(
  { contract, evidence }: Pick<RuleInput, "contract" | "evidence">,
): Finding {
  const { otherModels, counts } = evidence;
  if (!otherModels) return notApplicable("The trials do not say which model answered.");
  const arms = byArm((arm) => {
    const { model: frozen, fallback } = contract.systems[arm];
    // Method 1 listed a dated snapshot of the frozen model as another model.
    const others = (otherModels[arm] ?? []).filter(({ model }) =>
      model.includes(" + ") || !isSameModel(model, frozen)
    );
    const share = sum(others.map(({ trials }) => trials)) / sum(counts[arm].scored) || 0;
    return {
      share,
      limit: fallback ?? contract.parity_gate.max_excluded,
      models: others.map(({ model }) => model),
    };
  });
  const beyond = ARMS.filter((arm) => arms[arm].share > arms[arm].limit + 1e-12);
  const told = (arm: Arm): string => {
    const { share, limit, models } = arms[arm];
    return `By model_used, ${percent(share, 1)} of the ${arm}'s answers came from ` +
      `${listOf(models, 3)}, not the frozen ${contract.systems[arm].model}; the limit is ` +
      `${percent(limit, 1)}.`;
  };
  const sentences = [
    ...ARMS.filter((arm) => arms[arm].share > 0).map(told),
    ...uncheckedModels(evidence),
  ];
  return finding(beyond.length === 0, {
    summary: sentences.join(" ") ||
      "The frozen models gave every answer.",
    next: "Run the frozen model. A fallback that is part of the system is declared as " +
      `systems.${beyond[0]}.fallback.`,
    figures: arms,
  });
}

/** A sentence for each arm whose trials could not be checked against its frozen model. */
export function uncheckedModels({ otherModels }: Evidence): string[] {
  return ARMS.filter((arm) => otherModels?.[arm] === null).map((arm) =>
    `Nothing shows that the ${arm}'s frozen model answered: its trials name no model, or are ` +
    "of a routed mix."
  );
}
