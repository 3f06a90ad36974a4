import { type Random, seededRandom, shuffled } from "../../lib/core/random.ts";
import { judgeVotes } from "../../lib/judges/panel/votes.ts";
import { correctedMean } from "../../lib/judges/trust/corrected_mean.ts";
import { readJudging } from "../../lib/judges/verdicts/judging.ts";
import { isVote, NOT_ASKED } from "../../lib/judges/verdicts/votes.ts";
import { differenceBounds } from "../../lib/stats/bounds/bounds.ts";
import { largest, mean } from "../../lib/stats/descriptive.ts";
import type { Table } from "../../lib/table/table.ts";
import { familyMeans, groupCases } from "../../lib/trials/scoring/groups.ts";

/** How the corrected bounds did for one kind of judge, one design and one number of labels. */
export interface CoverageRow {
  judge: string;
  cases: number;
  casesPerFamily: number;
  ties: number;
  labels: number;
  /** How often the 90% interval held the truth. */
  coverage: number;
  /** How often a candidate that is a full margin worse passed: corrected, and as judged. */
  falsePass: number;
  falsePassAsJudged: number;
  /** The interval's mean width, and that of the labels alone. */
  width: number;
  widthOfLabelsAlone: number;
}

const MARGIN = 0.1;
const ALPHA = 0.05;

const anyVote = (random: Random): number => Math.floor(random() * 3) - 1;

/** Each turns the true verdict into the judge's. */
const JUDGES: Record<string, (truth: number, random: Random) => number> = {
  "accurate": (truth, random) => random() < 0.05 ? anyVote(random) : truth,
  "noisy": (truth, random) => random() < 0.4 ? anyVote(random) : truth,
  "misses losses": (truth, random) => truth < 0 && random() < 0.3 ? 0 : truth,
  "rarely reverses a loss": (truth, random) => truth < 0 && random() < 0.1 ? 1 : truth,
  "guesses": (_, random) => anyVote(random),
};

const DESIGNS = [
  { cases: 400, casesPerFamily: 1, ties: 0.4, labels: 30 },
  { cases: 400, casesPerFamily: 1, ties: 0.4, labels: 100 },
  { cases: 400, casesPerFamily: 1, ties: 0.4, labels: 300 },
  { cases: 400, casesPerFamily: 1, ties: 0.86, labels: 100 },
  { cases: 400, casesPerFamily: 4, ties: 0.4, labels: 100 },
  { cases: 2000, casesPerFamily: 1, ties: 0.4, labels: 200 },
];

/**
 * Simulates a candidate that is a full margin of 0.1 worse, judged by imperfect judges, with human
 * labels on a random sample. Cases of one family share their true verdict.
 */
export function correctedVerdictCoverage(runs: number, seed: number | string = 1): CoverageRow[] {
  return DESIGNS.flatMap((design) =>
    Object.keys(JUDGES).map((judge) =>
      simulate(
        { judge, ...design },
        runs,
        seededRandom(`${seed} ${judge} ${Object.values(design)}`),
      )
    )
  );
}

function simulate(
  setting: Pick<CoverageRow, "judge" | keyof typeof DESIGNS[number]>,
  runs: number,
  random: Random,
): CoverageRow {
  const { cases, casesPerFamily, ties, labels } = setting;
  const codes = Int32Array.from({ length: cases }, (_, c) => Math.floor(c / casesPerFamily));
  const [group] = groupCases(new Int32Array(cases), ["all"], { codes, count: cases });
  const worse = (1 - ties + MARGIN) / 2;
  const truth = new Float64Array(cases);
  const predicted = new Float64Array(cases);
  let covered = 0;
  let passed = 0;
  let passedAsJudged = 0;
  let width = 0;
  let widthAlone = 0;

  for (let run = 0; run < runs; run++) {
    for (let c = 0; c < cases; c++) {
      const draw = random();
      const fresh = draw < worse ? -1 : draw < worse + ties ? 0 : 1;
      truth[c] = c % casesPerFamily === 0 ? fresh : truth[c - 1];
      predicted[c] = JUDGES[setting.judge](truth[c], random);
    }
    const [label, predictedOfLabel] = [0, 1].map(() => new Float64Array(cases).fill(NaN));
    for (const c of shuffled(truth.keys(), random).slice(0, labels)) {
      [label[c], predictedOfLabel[c]] = [truth[c], predicted[c]];
    }
    const { lower, upper, humans } = correctedMean(
      { predicted, label, predictedOfLabel },
      group,
      ALPHA,
    );
    if (lower <= -MARGIN && -MARGIN <= upper) covered++;
    if (lower > -MARGIN) passed++;
    if (differenceBounds(familyMeans(predicted, group), ALPHA).lower > -MARGIN) passedAsJudged++;
    width += upper - lower;
    widthAlone += humans.upper - humans.lower;
  }
  return {
    ...setting,
    coverage: covered / runs,
    falsePass: passed / runs,
    falsePassAsJudged: passedAsJudged / runs,
    width: width / runs,
    widthOfLabelsAlone: widthAlone / runs,
  };
}

/** How the corrected interval did on one real judge, whose every case people labelled. */
export interface RealCoverage {
  coverage: number;
  /** Its width over that of the labels alone: at the most, and on average. */
  widest: number;
  usualWidth: number;
}

/** Draws holdouts from each judge's real verdicts and labels, and labels a random sample of each. */
export function coverageOnResamples(verdicts: Table, runs: number): RealCoverage[] {
  const judging = readJudging(verdicts);
  const cases = 400;
  const [group] = groupCases(new Int32Array(cases), ["all"], {
    codes: Int32Array.from(Array(cases).keys()),
    count: cases,
  });
  return judging.judges.flatMap((name, judge) => {
    const { vote } = judgeVotes(judging, judge);
    const items = [...vote.keys()].filter((item) =>
      isVote(judging.human[item]) && vote[item] !== NOT_ASKED
    );
    const truth = mean(items.map((item) => judging.human[item]));
    return [30, 100].map((labels) => {
      const random = seededRandom(`${name} ${labels}`);
      const found = Array.from({ length: runs }, () => {
        const drawn = Array.from(
          { length: cases },
          () => items[Math.floor(random() * items.length)],
        );
        const predicted = Float64Array.from(drawn, (item) => isVote(vote[item]) ? vote[item] : 0);
        const label = Float64Array.from(drawn, (item, c) => c < labels ? judging.human[item] : NaN);
        const predictedOfLabel = predicted.map((value, c) => c < labels ? value : NaN);
        return correctedMean({ predicted, label, predictedOfLabel }, group, ALPHA);
      });
      const widths = found.map(({ lower, upper, humans }) =>
        (upper - lower) / (humans.upper - humans.lower)
      );
      return {
        coverage: mean(found.map(({ lower, upper }) => Number(lower <= truth && truth <= upper))),
        widest: largest(widths),
        usualWidth: mean(widths),
      };
    });
  });
}
