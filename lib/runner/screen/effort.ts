import type { Effort } from "../../results/runner.ts";
import { mean, sum } from "../../stats/descriptive.ts";
import type { Contenders } from "./contenders.ts";
import type { Measurements } from "./measurements.ts";

/**
 * What the screening took, whether paid now or earlier, beside an estimate for every system and
 * effort on every case: each at its mean so far, else at that of its model, else at list prices.
 */
export function screeningEffort(
  { systems, listCost }: Contenders,
  seen: Measurements,
  cases: number,
): { screening: Effort; everything: Effort } {
  const known = (name: string): number[] => seen.fullCosts(name).filter((cost) => cost !== null);
  const names = [...systems.keys()];
  const used = names.flatMap((name) => seen.fullCosts(name));
  const perCall = names.map((name) =>
    [mean(known(name)), mean(known(name.replace(/@\w+$/, ""))), listCost(name)].find(
      Number.isFinite,
    )
  );
  const answers = names.map((name) => cases * (1 + (seen.of(name)[0]?.repeats.length ?? 0)));
  return {
    screening: {
      answers: used.length,
      cost: sum(used.map((cost) => cost ?? 0)),
      unpriced: used.filter((cost) => cost === null).length,
    },
    everything: {
      answers: sum(answers),
      cost: sum(perCall.map((cost, i) => (cost ?? 0) * answers[i])),
      unpriced: sum(answers.filter((_, i) => perCall[i] === undefined)),
    },
  };
}
