import { orNull } from "../core/result.ts";
import { allPassChance } from "../stats/binomial.ts";
import { mean } from "../stats/descriptive.ts";
import { type Group, valuesIn } from "../trials/groups.ts";
import { NEEDS_ACCEPTANCE } from "../trials/outcomes.ts";
import type { Scored } from "../trials/scored.ts";
import { meanPerCase, type Tally, tallyOf } from "../trials/tally.ts";

/** How steady one system is on one row. */
export interface ReliabilityRow {
  name: string;
  system: string;
  /**
   * `passK[k - 1]` is the chance that k repeats of a case are all accepted. It goes up to the
   * number of repeats that most cases have, over the cases that have at least k.
   */
  passK: number[];
  /** The share of `repeatedCases` in which some wording was both accepted and not. */
  repeatFlips: number | null;
  repeatedCases: number;
  /** The share of `rewordedCases` in which one wording was mostly accepted and another was not. */
  wordingFlips: number | null;
  rewordedCases: number;
  reason: string | null;
}

const LARGEST_K = 8;

/** pass^k and flips of one system, per group. */
export function reliabilityOf(
  scored: Scored,
  system: string,
  groups: readonly Group[],
): ReliabilityRow[] {
  const tally = tallyOf(scored, system);
  if (!tally.isAcceptanceKnown) {
    const none = { repeatFlips: null, repeatedCases: 0, wordingFlips: null, rewordedCases: 0 };
    return groups.map(({ name }) => ({
      name,
      system,
      passK: [],
      ...none,
      reason: NEEDS_ACCEPTANCE,
    }));
  }
  const passK = Array.from(
    { length: Math.min(LARGEST_K, tally.mostRepeats) },
    (_, i) =>
      meanPerCase(
        scored,
        (v) => tally.scored[v] > i ? allPassChance(tally.accepted[v], tally.scored[v], i + 1) : NaN,
      ),
  );
  const flips = tally.mostRepeats > 1 || !scored.layout.isFlat
    ? flipsPerCase(scored, tally)
    : undefined;
  return groups.map((group) => {
    const chances = passK.map((perCase) => valuesIn(perCase, group));
    const [repeats, wordings] = flips
      ? [valuesIn(flips.repeats, group), valuesIn(flips.wordings, group)]
      : [[], []];
    const unmeasured = [!repeats.length && "repeats", !wordings.length && "wordings"];
    return {
      name: group.name,
      system,
      passK: chances.filter(({ length }) => length > chances[0].length / 2).map(mean),
      repeatFlips: orNull(mean(repeats)),
      repeatedCases: repeats.length,
      wordingFlips: orNull(mean(wordings)),
      rewordedCases: wordings.length,
      reason: unmeasured.some(Boolean)
        ? `no case has several ${unmeasured.filter(Boolean).join(" or ")}`
        : null,
    };
  });
}

/** Per case: 1 if it flips, 0 if not, NaN if it had no chance to. */
function flipsPerCase(
  { layout: { cases } }: Scored,
  { scored, accepted }: Tally,
): { repeats: Float64Array; wordings: Float64Array } {
  const repeats = new Float64Array(cases.count).fill(NaN);
  const [tried, mostlyAccepted] = [new Int32Array(cases.count), new Int32Array(cases.count)];
  for (let v = 0; v < scored.length; v++) {
    if (scored[v] === 0) continue;
    const c = cases.codes[v];
    if (scored[v] > 1) {
      repeats[c] = repeats[c] || Number(accepted[v] > 0 && accepted[v] < scored[v]);
    }
    tried[c]++;
    if (2 * accepted[v] > scored[v]) mostlyAccepted[c]++;
  }
  const wordings = new Float64Array(cases.count);
  for (let c = 0; c < cases.count; c++) {
    wordings[c] = tried[c] < 2
      ? NaN
      : Number(mostlyAccepted[c] > 0 && mostlyAccepted[c] < tried[c]);
  }
  return { repeats, wordings };
}
