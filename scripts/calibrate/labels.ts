import { type Random, seededRandom } from "../../lib/core/random.ts";
import { decide } from "../../lib/gate/decide.ts";
import { cleanFacts } from "../../lib/gate/evidence/evidence.ts";
import { align, gatherEvidence } from "../../lib/gate/evidence/gather_evidence.ts";
import { withLabelEvidence } from "../../lib/gate/evidence/label_evidence.ts";
import { holdoutDesign } from "../../lib/gate/stages/label_design.ts";
import { casesThrough, planStages, stageFacts } from "../../lib/gate/stages/schedule.ts";
import { planLabels } from "../../lib/judges/labels/label_plan.ts";
import { labelledTrials } from "../../lib/judges/labels/labelled_trials.ts";
import { LABEL_WORDS } from "../../lib/judges/labels/labels.ts";
import { mean } from "../../lib/stats/descriptive.ts";
import { ARMS, type ByArm, byArm } from "../../lib/trials/pairing/arms.ts";
import { scoreTrials } from "../../lib/trials/scoring/scored.ts";
import { trialsFrom } from "../../lib/trials/trials_from.ts";
import { FAMILY_SIZES, SHAPES } from "./shapes.ts";
import { holdoutOf, plannedFamilies, qualityContract, type StudyRates } from "./stages.ts";

const SYSTEMS = { incumbent: "incumbent", candidate: "candidate" };

/** A case's answers, one for each repeat, and what a panel says of them. `RIGHT` is the key. */
export interface DrawnCase extends ByArm<string[]> {
  verdict?: number;
}

/** The answer that a reviewer accepts. */
export const RIGHT = "right";

/** A study in four stages that people score. */
export interface LabelledStudy {
  /** All cases of a family share its answers, which is the hardest case. */
  draw(random: Random): DrawnCase;
  sizes: readonly number[];
  terms?: object;
}

/** Puts answers with no score through the planning of labels, a reviewer who knows the key, and every rule. */
export function labelledRates(
  { draw, sizes, terms }: LabelledStudy,
  { runs, seed }: { runs: number; seed: string },
): StudyRates & { labelledCases: number } {
  const random = seededRandom(seed);
  const task_banks = { core: { trials_each: draw(random).incumbent.length } };
  const contract = qualityContract(4, { scoring: { source: "labels" }, task_banks, ...terms });
  const holdout = holdoutOf(sizes);
  const schedule = planStages(contract, holdout, { mandatory: holdout.adverse, seed });
  const design = holdoutDesign(contract, holdout, { schedule, needReview: [], seed });
  const looks = [1, 2, 3, 4].map((stage) => ({
    cases: casesThrough(holdout, schedule, stage).cases,
    facts: { ...cleanFacts("2027-01-01", null), stage: stageFacts(contract, holdout, stage) },
  }));

  const study = (): { promoted: number; cases: number; labelledCases: number } => {
    const families = sizes.map(() => draw(random));
    const drawn = holdout.family.map((g) => families[Number(g)]);
    const rows = drawn.flatMap((answers, c) =>
      ARMS.flatMap((system) =>
        answers[system].map((output, i) => ({
          case_id: holdout.id[c],
          family: holdout.family[c],
          system,
          trial: i + 1,
          output,
          cost_usd: system === "incumbent" ? 1 : 0.01,
        }))
      )
    );
    const scored = scoreTrials(trialsFrom(rows, { unscored: true }));
    const whole = planLabels({ scored, systems: SYSTEMS }, design);
    const labels = new Map(
      whole.cases.flatMap(({ asks }) =>
        asks.map(({ id, question, rows: shown, focus }) => {
          const isRight = shown.map((row) => Number(rows[row].output === RIGHT));
          const preferred = LABEL_WORDS.preference[1 + isRight[1] - isRight[0]];
          return [id, question === "preference" ? preferred : isRight[focus] ? "accept" : "reject"];
        })
      ),
    );
    const verdicts = contract.scoring.source === "panel"
      ? new Map(drawn.map(({ verdict = 0 }, c) => [holdout.id[c], verdict]))
      : undefined;

    for (const { cases, facts } of looks) {
      const plan = {
        ...whole,
        cases: whole.cases.filter(({ stage }) => stage <= facts.stage.number),
      };
      const { trials, leastLevels } = labelledTrials(plan, (id) => labels.get(id), 0.05);
      const aligned = align(contract, cases, { scored: scoreTrials(trials), systems: SYSTEMS });
      const evidence = withLabelEvidence(gatherEvidence(contract, cases, aligned), {
        plan,
        leastLevels,
        verdicts,
      });
      const { outcome } = decide(contract, evidence, facts);
      if (outcome === "continue") continue;
      const labelledCases = plan.cases.filter(({ asks }) => asks.length > 0).length;
      return { promoted: Number(outcome === "promote"), cases: cases.id.length, labelledCases };
    }
    throw new Error("The last stage always decides.");
  };
  const studies = Array.from({ length: runs }, study);
  const meanOf = (key: keyof typeof studies[number]): number =>
    mean(studies.map((one) => one[key]));
  return {
    promoted: meanOf("promoted"),
    cases: meanOf("cases"),
    labelledCases: meanOf("labelledCases"),
  };
}

/** One answer each: 15% of cases change the score, and 5% more differ between two wrong answers. */
function classifier(delta: number): (random: Random) => DrawnCase {
  return (random) => {
    const change = SHAPES["pass/fail, 15% disagree"](random, delta);
    const luck = random();
    const shared = luck < 0.85 ? RIGHT : "wrong";
    const [incumbent, candidate] = change !== 0
      ? [change < 0 ? RIGHT : "wrong", change > 0 ? RIGHT : "wrong"]
      : [shared, luck > 0.95 ? "another" : shared];
    // The panel overlooks three losses in ten.
    const verdict = change < 0 && random() < 0.3 ? 0 : change;
    return { incumbent: [incumbent], candidate: [candidate], verdict };
  };
}

/** Three repeats. Four cases in five are easy, and the candidate's loss is in wholly broken cases. */
function repeats(delta: number): (random: Random) => DrawnCase {
  return (random) => {
    const rate = random() < 0.8 ? 0.98 : 0.5;
    const isBroken = random() < -delta / (0.8 * 0.98 + 0.2 * 0.5);
    const answers = (chance: number): string[] =>
      [1, 2, 3].map(() => random() < chance ? RIGHT : "wrong");
    return { incumbent: answers(rate), candidate: answers(isBroken ? 0 : rate) };
  };
}

/** The ways that people can score a study, for a candidate that differs by `delta`. */
export function labelledStudies(delta: number): Record<string, LabelledStudy> {
  const families = plannedFamilies(0.15, 4);
  const sizes = FAMILY_SIZES.equal(families);
  const draw = classifier(delta);
  return {
    "Labels on differences": { draw, sizes },
    "The same, in families of 1 to 4": { draw, sizes: sizes.map((_, g) => 2 ** (g % 3)) },
    "The same, with 3 repeats": { draw: repeats(delta), sizes: sizes.slice(0, 160) },
    "Preferences": {
      draw,
      sizes,
      terms: { graders: { human_review: { question: "preference" } } },
    },
    "A panel that misses 3 losses in 10, and a sample of 300": {
      draw,
      sizes: FAMILY_SIZES.equal(2 * families),
      terms: { scoring: { source: "panel" }, graders: { human_review: { panel_sample: 300 } } },
    },
  };
}

/** On real answers with their key: the share of one stage's cases that people label. */
export function labelShare(
  answers: readonly Record<string, string>[],
  systems: ByArm<string>,
  runs: number,
): { fixed: number; labelledCases: number } {
  const cases = answers.map((row): DrawnCase =>
    byArm((arm) => [row[systems[arm]] === row.expected ? RIGHT : row[systems[arm]] ?? "no letter"])
  );
  const changes = cases.map((one) =>
    Number((one.incumbent[0] === RIGHT) !== (one.candidate[0] === RIGHT))
  );
  const variance = mean(changes);
  const { labelledCases } = labelledRates({
    draw: (random) => cases[Math.floor(random() * cases.length)],
    sizes: FAMILY_SIZES.equal(plannedFamilies(variance, 4)),
  }, { runs, seed: systems.candidate });
  return { fixed: plannedFamilies(variance, 1), labelledCases };
}
