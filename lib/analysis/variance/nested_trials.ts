import type { NestedTrials, VariantTrials } from "../../stats/sizing/variance_components.ts";
import { bucket } from "../../table/codes.ts";
import type { Group } from "../../trials/scoring/groups.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import type { Tally } from "../../trials/scoring/tally.ts";

/** Returns a function that gives a group's paired variants, nested for the variance components. */
export function nestedTrials(pairs: Pairs): (group: Group) => NestedTrials {
  const { incumbent, candidate } = pairs.tallies;
  const { cases } = pairs.scored.layout;
  const caseIfPaired = cases.codes.slice();
  for (let v = 0; v < caseIfPaired.length; v++) {
    if (incumbent.scored[v] === 0 || candidate.scored[v] === 0) caseIfPaired[v] = -1;
  }
  const { items, starts } = bucket({ codes: caseIfPaired, count: cases.count });

  return (group) => {
    let size = 0;
    for (const c of group.cases) size += starts[c + 1] - starts[c];
    const [variants, caseOfVariant] = [new Int32Array(size), new Int32Array(size)];
    const familyOfCase = new Int32Array(group.cases.length);
    const renumbered = new Int32Array(group.families);
    let [variantCount, caseCount, families] = [0, 0, 0];
    for (let i = 0; i < group.cases.length; i++) {
      const c = group.cases[i];
      if (starts[c] === starts[c + 1]) continue;
      for (let at = starts[c]; at < starts[c + 1]; at++) {
        variants[variantCount] = items[at];
        caseOfVariant[variantCount++] = caseCount;
      }
      familyOfCase[caseCount++] = (renumbered[group.familyOf[i]] ||= ++families) - 1;
    }
    return {
      incumbent: variantTrials(incumbent, variants),
      candidate: variantTrials(candidate, variants),
      caseOfVariant,
      familyOfCase: familyOfCase.subarray(0, caseCount),
      families,
    };
  };
}

function variantTrials(tally: Tally, variants: Int32Array): VariantTrials {
  const [count, mean, squares] = Array.from(Array(3), () => new Float64Array(variants.length));
  for (let i = 0; i < variants.length; i++) {
    const v = variants[i];
    count[i] = tally.scored[v];
    mean[i] = tally.sum[v] / count[i];
    squares[i] = Math.max(0, tally.sumOfSquares[v] - tally.sum[v] * mean[i]);
  }
  return { count, mean, squares };
}
