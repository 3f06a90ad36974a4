import { type Random, randomNormal, seededRandom, shuffled } from "../../lib/core/random.ts";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { needsThirdJudge, steadyVerdict } from "../../lib/judges/panel/panel.ts";
import { reviewQueue } from "../../lib/judges/review/review_queue.ts";
import { verdictsFrom } from "../../lib/judges/verdicts/verdicts_from.ts";

const CASES = 300;
const LABELLED = 80;
const SAMPLED_LATER = 100;

/** Each judge's noise, and its pull towards the first answer and the longer one. */
const JUDGES = [
  { judge: "judge-a", noise: 0.12, first: 0.12, longer: 0.18 },
  { judge: "judge-b", noise: 0.12, first: 0, longer: 0.48 },
  { judge: "judge-c", noise: 0.12, first: 0, longer: 0.4 },
];

const README = `# Judges

Synthetic data, made by \`scripts/data/verdicts.ts\`. The judges and the human labels are simulated.

| File | What it holds |
|---|---|
| \`verdicts.csv\` | \`small\` against \`large\` on ${CASES} cases: two judges in both orders, a third when they disagree, and labels on a random ${LABELLED} |
| \`review.csv\` | The review queue of those verdicts with \`--sample ${SAMPLED_LATER}\`, filled in |
| \`grader.csv\` | One grader's accept or reject on 60 single answers, each with a label |
| \`runs.csv\` | Trials of \`large\` and four versions of \`small\`, with checks and costs, for a history |

In truth \`small\` is worse, but it writes longer answers, and the judges like those.
`;

/** The example verdicts, by their path under data/. */
export function files(): Record<string, string> {
  const random = seededRandom("verdicts");
  const labelled = new Set(shuffled(Array(CASES).keys(), random).slice(0, LABELLED));
  const cases = Array.from({ length: CASES }, (_, i) => ({
    id: `t${String(i + 1).padStart(3, "0")}`,
    advantage: randomNormal(random) - 0.24,
    lengths: [400, 560].map((usual) => Math.round(usual * Math.exp(0.2 * randomNormal(random)))),
  }));
  const rows = cases.flatMap(({ id, advantage, lengths }, i) =>
    panelRows(advantage, Math.sign(lengths[1] - lengths[0]), random).map((row) => ({
      case_id: id,
      incumbent: "large",
      candidate: "small",
      ...row,
      chars_a: lengths[0],
      chars_b: lengths[1],
      human: labelled.has(i) ? verdictOn(advantage) : null,
    }))
  );

  const queue = reviewQueue(verdictsFrom(rows), { sample: SAMPLED_LATER });
  const reviews = queue.rows.map((row, i) => {
    const truth = verdictOn(cases.find(({ id }) => id === row.case_id)!.advantage);
    const isFirst = (truth === "better") === (queue.key[i].system_1 === "small");
    return { ...row, human: truth === "same" ? "tie" : isFirst ? "1" : "2" };
  });
  return {
    "judges/README.md": README,
    "judges/verdicts.csv": toCsv(rows),
    "judges/review.csv": toCsv(reviews),
    "judges/grader.csv": toCsv(graderRows(random)),
    "judges/runs.csv": toCsv(runRows(random)),
  };
}

function verdictOn(advantage: number): string {
  return advantage > 0.6 ? "better" : advantage < -0.6 ? "worse" : "same";
}

function panelRows(advantage: number, longerSide: number, random: Random): object[] {
  const asked = JUDGES.map(({ judge, noise, first, longer }) => {
    const seen = advantage + longer * longerSide + noise * randomNormal(random);
    return ["AB", "BA"].map((order) => {
      const pull = (order === "AB" ? -first : first) + 0.03 * randomNormal(random);
      return { judge, order, verdict: verdictOn(seen + pull) };
    });
  });
  const [first, second] = asked.map((rows) => steadyVerdict(rows.map((row) => row.verdict)));
  return asked.slice(0, needsThirdJudge(first, second) ? 3 : 2).flat();
}

function graderRows(random: Random): object[] {
  const grade = (isGood: boolean): string => isGood ? "accept" : "reject";
  return Array.from({ length: 60 }, (_, i) => {
    const isGood = random() < 0.7;
    const verdict = grade(isGood ? random() > 0.04 : random() < 0.15);
    return { case_id: `g${i + 1}`, judge: "rubric", verdict, human: grade(isGood) };
  });
}

/** Each version of the candidate fails fewer checks than the last, and costs a little more. */
function runRows(random: Random): object[] {
  const hardness = Array.from({ length: 80 }, () => [random(), random()]);
  const systems = [
    { system: "large", failing: 0.06, cost: 0.02 },
    ...[0.24, 0.16, 0.1, 0.06].map((failing, i) => (
      { system: `small-v${i + 1}`, failing, cost: 0.004 + 0.001 * i }
    )),
  ];
  return systems.flatMap(({ system, failing, cost }) =>
    hardness.map(([format, facts], i) => ({
      case_id: `r${i + 1}`,
      system,
      score: Number(format > failing && facts > failing),
      "check.format": Number(format > failing),
      "check.facts": Number(facts > failing),
      cost_usd: Number((cost * (0.7 + 0.6 * random())).toFixed(4)),
      scorer_hash: "s1",
      criteria_hash: "c1",
    }))
  );
}
