import { normalCdf } from "./distributions.ts";

/** How often each arm passed and failed one check on one wording of one case. */
export interface CheckCounts {
  incumbentPasses: number;
  incumbentFails: number;
  candidatePasses: number;
  candidateFails: number;
}

/** Without a case whose median flips, a rise in failures must be this unlikely to count. */
const BEYOND_DOUBT = 0.001;

/** Whether the incumbent's median trial passes and the candidate's does not. */
export function isLost(cell: CheckCounts): boolean {
  return cell.incumbentPasses > cell.incumbentFails && cell.candidatePasses <= cell.candidateFails;
}

/**
 * Whether the candidate fails a check in a way that noise between repeats does not explain. There
 * are three ways, which share `alpha`: cases that flip in every repeat, one case that flips beyond
 * doubt, and more failures overall. Cases that it mends do not offset the first two. Without
 * repeats no noise can be seen, so any lost case counts.
 */
export function isBeyondNoise(cells: readonly CheckCounts[], alpha: number): boolean {
  const lost = cells.filter(isLost);
  const rise = chanceOfRise(cells);
  if (lost.length === 0) return rise <= Math.min(BEYOND_DOUBT, alpha / 3);
  const varying = cells.filter((cell) => failsOf(cell) > 0).length;
  return rise <= alpha / 3 || chanceOfSteadyLosses(cells) <= alpha / 3 ||
    lost.some((cell) => chanceOfSplit(cell) * varying <= alpha / 3);
}

const failsOf = (cell: CheckCounts): number => cell.incumbentFails + cell.candidateFails;
const trialsOf = (cell: CheckCounts): [incumbent: number, candidate: number] => [
  cell.incumbentPasses + cell.incumbentFails,
  cell.candidatePasses + cell.candidateFails,
];

/** One-sided Cochran-Mantel-Haenszel test, with a continuity correction. */
function chanceOfRise(cells: readonly CheckCounts[]): number {
  let excess = 0;
  let variance = 0;
  for (const cell of cells) {
    const [n, m] = trialsOf(cell);
    const fails = failsOf(cell);
    excess += cell.candidateFails - fails * m / (n + m);
    variance += n * m * fails * (n + m - fails) / ((n + m) ** 2 * (n + m - 1));
  }
  return variance > 0 ? normalCdf(-(excess - 0.5) / Math.sqrt(variance)) : 1;
}

/** Fisher's exact test of one case, one-sided. */
function chanceOfSplit(cell: CheckCounts): number {
  const [n, m] = trialsOf(cell);
  const fails = failsOf(cell);
  let chance = 0;
  for (let k = cell.candidateFails; k <= Math.min(m, fails); k++) {
    chance += Math.exp(logChoose(m, k) + logChoose(n, fails - k) - logChoose(n + m, fails));
  }
  return chance;
}

/**
 * The Poisson chance of this many cases that always pass in one arm and always fail in the other.
 * The expected number is the larger of two estimates: from cases with as many failures that fell
 * across both arms, and from one rate of flaking for all cases.
 */
function chanceOfSteadyLosses(cells: readonly CheckCounts[]): number {
  let steady = 0;
  let fromMixed = 0;
  let disagreeing = 0;
  let pairs = 0;
  for (const cell of cells) {
    const [n, m] = trialsOf(cell);
    const flakes = cell.incumbentPasses * cell.incumbentFails +
      cell.candidatePasses * cell.candidateFails;
    disagreeing += flakes;
    pairs += (n * (n - 1) + m * (m - 1)) / 2;
    if (cell.incumbentFails === 0 && cell.candidatePasses === 0) steady++;
    else if (flakes > 0 && failsOf(cell) === m) {
      fromMixed += 1 / (Math.exp(logChoose(n + m, m)) - (n === m ? 2 : 1));
    }
  }
  const flake = pairs === 0 ? 0 : (1 - Math.sqrt(Math.max(0, 1 - 2 * disagreeing / pairs))) / 2;
  const fromRate = cells.map(trialsOf).reduce(
    (sum, [n, m]) => sum + (1 - flake) ** n * flake ** m,
    0,
  );
  const expected = Math.max(fromMixed, fromRate);

  let below = 0;
  let logTerm = -expected;
  for (let k = 0; k < steady; k++) {
    below += Math.exp(logTerm);
    logTerm += Math.log(expected / (k + 1));
  }
  return 1 - below;
}

function logChoose(n: number, k: number): number {
  let log = 0;
  for (let i = 1; i <= k; i++) log += Math.log((n - k + i) / i);
  return log;
}
