/**
 * The largest share of the cases that could be total failures although no sampled family was one.
 *
 * With equal families this is c² / (n + c²), which the score test already allows for. That test
 * judges each family's spread from its own result, so it is too sure of a few large families that
 * happened to do well: beside many small ones, ten families with 3% of the cases each let a worse
 * candidate pass 30% of the time. Here the failures may sit wherever they hide best: the result is
 * the most of sum(share * p) over chances p whose odds p / (1 - p) add up to c².
 */
export function unseenFailureShare(shares: Float64Array, critical: number): number {
  // At the optimum, 1 - p = level / sqrt(share) in each family that is large enough to get any.
  let level = 0;
  for (;;) {
    let [families, roots, total] = [0, 0, 0];
    for (let g = 0; g < shares.length; g++) {
      if (shares[g] <= level * level) continue;
      families++;
      roots += Math.sqrt(shares[g]);
      total += shares[g];
    }
    const next = roots / (critical ** 2 + families);
    if (!(next > level)) return total - level * roots;
    level = next;
  }
}
