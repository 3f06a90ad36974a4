import { bisect } from "../../stats/search.ts";

/** What each system is expected to give in each group of requests, indexed `[system][group]`. */
export interface MixEstimates {
  /** Each group's share of the requests. */
  traffic: ArrayLike<number>;
  quality: readonly ArrayLike<number>[];
  cost: readonly ArrayLike<number>[];
  /** 1 where the best mix may not use a system. The first system is never barred. */
  barred?: readonly ArrayLike<number>[];
}

/** The share of each group's requests that each system answers, indexed `[system][group]`. */
export type Mix = Float64Array[];

/** A mix's mean over all requests of one of the estimates's tables. */
export function expected(estimates: MixEstimates, mix: Mix, of: "quality" | "cost"): number {
  let total = 0;
  mix.forEach((shares, s) =>
    shares.forEach((share, g) => total += estimates.traffic[g] * share * estimates[of][s][g])
  );
  return total;
}

/**
 * The mix of the highest expected quality that costs at most `budget` a call; the cheapest mix if
 * none does. This linear programme has one constraint, so it is solved by finding the price of
 * quality at which the groups' own choices just fit. Groups that are undecided there split alike.
 */
export function bestMix(estimates: MixEstimates, budget: number): Mix {
  const scale =
    estimates.cost.reduce((most, costs) => Math.max(most, expectedValue(costs, estimates)), 0) || 1;
  const at = (costWeight: number): Mix =>
    choose(
      estimates,
      (s, g) =>
        estimates.barred?.[s][g]
          ? -Infinity
          : (1 - costWeight) * estimates.quality[s][g] - costWeight * estimates.cost[s][g] / scale,
    );
  const fits = (mix: Mix): boolean => expected(estimates, mix, "cost") <= budget;
  const lavish = at(EDGE);
  const frugal = at(1 - EDGE);
  if (fits(lavish)) return lavish;
  if (!fits(frugal)) return frugal;

  const costWeight = bisect((costWeight) => fits(at(costWeight)), 1 - EDGE, EDGE, EDGE / 4);
  const cheap = at(costWeight);
  const dear = at(costWeight - EDGE / 2);
  const low = expected(estimates, cheap, "cost");
  const high = expected(estimates, dear, "cost");
  const part = high > low ? Math.min(1, (budget - low) / (high - low)) : 0;
  return cheap.map((shares, s) => shares.map((share, g) => share + part * (dear[s][g] - share)));
}

/** Everything to one system. */
export function singleMix(estimates: MixEstimates, system: number): Mix {
  return choose(estimates, (s) => Number(s === system));
}

/** Just inside the ends, so that cost settles ties in quality, and quality ties in cost. */
const EDGE = 1e-9;

function expectedValue(values: ArrayLike<number>, { traffic }: MixEstimates): number {
  let total = 0;
  for (let g = 0; g < values.length; g++) total += traffic[g] * values[g];
  return total;
}

/** Gives each group to its best system; of equals, the first. */
function choose(estimates: MixEstimates, worth: (system: number, group: number) => number): Mix {
  const mix = estimates.quality.map(() => new Float64Array(estimates.traffic.length));
  for (let g = 0; g < estimates.traffic.length; g++) {
    let best = 0;
    for (let s = 1; s < mix.length; s++) if (worth(s, g) > worth(best, g)) best = s;
    mix[best][g] = 1;
  }
  return mix;
}
