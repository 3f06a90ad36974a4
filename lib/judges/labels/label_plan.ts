/**
 * Which answers need a person. Two identical answers differ by exactly 0 whatever they would score,
 * so a difference needs labels only where they differ, and a level needs a random sample of the rest.
 */

import { isLoss } from "../../analysis/compare/non_inferiority.ts";
import { listOf, ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { byText } from "../../core/order.ts";
import { hashText } from "../../core/random.ts";
import { binomialBounds } from "../../stats/bounds/binomial.ts";
import { labelColumn, textAt } from "../../table/frame.ts";
import { answerKeys, identicalCases, LEVEL_SAMPLE } from "../../trials/answers.ts";
import { normalized } from "../../trials/check/copies.ts";
import type { TrialFrame } from "../../trials/check/trial_frame.ts";
import { type Arm, ARMS, type ByArm, byArm, otherArm } from "../../trials/pairing/arms.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { hasAnswer, isOutputFailure } from "../../trials/schema/status.ts";
import { caseId, systemRows } from "../../trials/scoring/scored.ts";
import { caseQuality } from "../../trials/scoring/tally.ts";
import { reviewId } from "../review/review_ids.ts";
import type { ReviewQuestion } from "./labels.ts";

/** What a study has fixed about one case. */
export interface CaseRole {
  /** The cases whose level one sample stands for. */
  stratum: string;
  /** Samples are taken from the earliest stage on. */
  stage: number;
  /** Its answers are accepted or rejected whatever they are. */
  isMandatory: boolean;
  /** If its answers differ, people compare them. A panel stands in for the others. */
  isDrawn: boolean;
}

/** How to choose what is labelled. It is fixed before anyone looks at an answer. */
export interface LabelDesign {
  question: ReviewQuestion;
  /** With 0, only mandatory and drawn cases are labelled. */
  sample: number;
  seed: string;
  roleOf(id: string, bank: string): CaseRole;
}

/** One label to ask for. */
export interface Ask {
  id: string;
  question: ReviewQuestion;
  /** The trials whose answers are shown, in the order of showing. */
  rows: number[];
  /** For `accept`: the place in `rows` of the answer that is asked about. */
  focus: number;
}

/** A trial that has an answer to label. */
export interface Answer {
  arm: Arm;
  row: number;
  /** The same for the same answer to the same request, from either system. */
  id: string;
}

/** A trial of each arm on one wording. A trial with no answer has no `id`; a missing one, no `row`. */
export interface AnswerPair extends ByArm<{ row?: number; id?: string }> {
  /** Of the preference between two answers that differ, and whose is shown first. */
  id?: string;
  first: Arm;
}

/** One case, and the labels that it needs. */
export interface PlannedCase extends CaseRole {
  id: string;
  /** Its number in the layout. */
  c: number;
  family: number;
  /** On [0, 1): a sample is the cases with the lowest. */
  lot: number;
  isIdentical: boolean;
  answers: Answer[];
  pairs: AnswerPair[];
  /** Its answers are accepted or rejected. Otherwise its level comes from a sample. */
  hasLevel: boolean;
  /** Its level is part of that sample. */
  isSampled: boolean;
  asks: Ask[];
}

/** Two systems' answers, and the labels that they need. */
export interface LabelPlan extends Pick<Pairs, "scored" | "systems"> {
  question: ReviewQuestion;
  cases: PlannedCase[];
}

/** The design for results under development: every case that differs, and a sample of each bank. */
export function exploringDesign(question: ReviewQuestion, sample = LEVEL_SAMPLE): LabelDesign {
  return {
    question,
    sample,
    seed: "labels",
    roleOf: (_, bank) => ({ stratum: bank, stage: 1, isMandatory: false, isDrawn: true }),
  };
}

/** A case's place in every random sample of one design. */
export function lotOf(id: string, seed: string): number {
  return hashText(`${seed} ${id}`, 6) / 2 ** 32;
}

/** Finds the labels that these answers need. No score is read. */
export function planLabels(
  arms: Pick<Pairs, "scored" | "systems">,
  design: LabelDesign,
): LabelPlan {
  const { scored, systems } = arms;
  const { frame, layout } = scored;
  const { question } = design;
  requireAnswers(arms);
  const isIdentical = identicalCases(arms);
  requireWholeAnswers(arms, isIdentical);
  const answerId = answerIds(frame);
  const trials = ARMS.flatMap((arm) =>
    Array.from(
      systemRows(scored, systems[arm]).filter((row) => frame.lastAttempt[row] === row),
      (row) => ({ arm, row, id: answerId(row) }),
    )
  );
  const byCase = Map.groupBy(trials, ({ row }) => layout.cases.codes[layout.variants.codes[row]]);
  const cases = Array.from(byCase, ([c, own]): PlannedCase => {
    const id = caseId(scored, c);
    const role = design.roleOf(id, layout.groupNames[layout.groups[c]]);
    const wordings = Map.groupBy(own, ({ row }) => layout.variants.codes[row]);
    const isCompared = role.isDrawn && !isIdentical[c];
    return {
      ...role,
      id,
      c,
      family: layout.families.codes[c],
      lot: lotOf(id, design.seed),
      isIdentical: isIdentical[c] === 1,
      answers: own.filter((trial): trial is Answer => trial.id !== undefined),
      pairs: [...wordings.values()].flatMap(pairAnswers),
      hasLevel: role.isMandatory || (isCompared && question === "accept"),
      isSampled: !role.isMandatory && isCompared && question === "accept",
      asks: [],
    };
  }).sort((a, b) => a.stage - b.stage || a.lot - b.lot || byText(a.id, b.id));

  for (const stratum of levelStrata(cases)) {
    for (const one of stratum.slice(0, design.sample)) one.hasLevel = one.isSampled = true;
  }
  for (const one of cases) {
    const comparesPairs = question === "preference" && one.isDrawn;
    one.asks = [
      ...comparesPairs ? preferenceAsks(one.pairs) : [],
      ...one.hasLevel ? acceptAsks(one.pairs) : [],
    ];
  }
  return { scored, systems, question, cases };
}

/** The sets of cases that share a sample: of one stratum, and either identical or not. */
export function levelStrata(cases: readonly PlannedCase[]): PlannedCase[][] {
  const sampled = cases.filter(({ isMandatory, answers }) => !isMandatory && answers.length > 0);
  return [...Map.groupBy(sampled, (one) => `${one.isIdentical} ${one.stratum}`).values()];
}

/** Refuses trials whose answers, or whose tool calls, are mostly not on record. */
function requireAnswers({ scored, systems }: Pick<Pairs, "scored" | "systems">): void {
  const { frame } = scored;
  const keyAt = answerKeys(frame);
  for (const arm of ARMS) {
    const answered = systemRows(scored, systems[arm])
      .filter((row) => hasAnswer(frame.status[row]) && !isOutputFailure(frame.status[row]));
    const unrecorded = answered.filter((row) => keyAt(row) === null);
    const unseenCalls = unrecorded.find((row) => Boolean(textAt(frame, "output", row)?.trim()));
    if (unseenCalls !== undefined) {
      throw new ParityError(
        "missing_column",
        `${
          frame.where(unseenCalls)
        } called tools and has no transcript, so nobody can judge what ` +
          "it did. Give the results a transcript column.",
        { name: "transcript" },
      );
    }
    if (2 * unrecorded.length <= answered.length) continue;
    throw new ParityError(
      "missing_column",
      `People label answers, and most trials of ${quote(systems[arm])} have none. Give the ` +
        "results an output column; parity run writes one with --evidence.",
      { name: "output" },
    );
  }
}

/** A label belongs to one answer to one request, so a changed answer never inherits it. */
function answerIds(frame: TrialFrame): (row: number) => string | undefined {
  const keyAt = answerKeys(frame);
  const input = labelColumn(frame, "input");
  const inputOf = new Int32Array(frame.variants.count);
  input?.codes.forEach((code, row) => inputOf[frame.variants.codes[row]] ||= code);
  return (row) => {
    const status = frame.status[row];
    const answer = hasAnswer(status) && !isOutputFailure(status) ? keyAt(row) : null;
    if (answer === null) return undefined;
    const asked = normalized(`${input?.values[inputOf[frame.variants.codes[row]]] ?? ""}`);
    const request = [textAt(frame, "case_id", row), textAt(frame, "variant", row), asked];
    return reviewId(JSON.stringify([...request, answer]), false);
  };
}

/** The chance of wrongly refusing results whose grader is only noisy. */
const NOISE_ALPHA = 0.001;

/** If the results' own scores fall where the answers look alike, they scored something that is not shown. */
function requireWholeAnswers(
  { scored, systems }: Pick<Pairs, "scored" | "systems">,
  isIdentical: Uint8Array,
): void {
  const { incumbent, candidate } = byArm((arm) => caseQuality(scored, systems[arm]));
  const alike = [...isIdentical.keys()].filter((c) => isIdentical[c]);
  const lost = alike.filter((c) => isLoss(candidate[c] - incumbent[c]));
  const won = alike.filter((c) => isLoss(incumbent[c] - candidate[c]));
  if (binomialBounds(lost.length, lost.length + won.length, NOISE_ALPHA).lower <= 0.5) return;
  throw new ParityError(
    "unfit_results",
    `On ${count(lost.length, "case")} (${listOf(lost.map((c) => caseId(scored, c)), 3)}) both ` +
      "systems have the same answer, and the results' own scores are worse for the candidate. So " +
      "the answers lack something that matters: add it to output, or give a transcript.",
    { cases: lost.length },
  );
}

/** Sets one wording's trials side by side: like answers first, and the rest in a fixed order. */
function pairAnswers(trials: readonly { arm: Arm; row: number; id?: string }[]): AnswerPair[] {
  const left = byArm((arm) =>
    trials.filter((trial) => trial.arm === arm).sort((a, b) => byText(a.id ?? "~", b.id ?? "~"))
  );
  const pairs: AnswerPair[] = [];
  const unmatched = left.incumbent.filter((incumbent) => {
    const twin = left.candidate.findIndex(({ id }) => id === incumbent.id);
    if (twin < 0) return true;
    pairs.push({ incumbent, candidate: left.candidate.splice(twin, 1)[0], first: "incumbent" });
  });
  for (let i = 0; i < Math.max(unmatched.length, left.candidate.length); i++) {
    const sides = { incumbent: unmatched[i] ?? {}, candidate: left.candidate[i] ?? {} };
    // An id is a hash, so their order is a coin toss that does not depend on who is the incumbent.
    const [first, second] = ARMS.toSorted((a, b) => byText(sides[a].id ?? "~", sides[b].id ?? "~"));
    const id = sides[second].id && reviewId(`${sides[first].id} ${sides[second].id}`, false);
    pairs.push({ ...sides, first, id });
  }
  return pairs;
}

function shownSides(pair: AnswerPair): { row: number; id: string }[] {
  const sides = [pair[pair.first], pair[otherArm(pair.first)]].filter(({ id }) => id !== undefined);
  return (pair.id ? sides : sides.slice(0, 1)) as { row: number; id: string }[];
}

function preferenceAsks(pairs: readonly AnswerPair[]): Ask[] {
  return distinct(
    pairs.filter(({ id }) => id).map((pair): Ask => (
      {
        id: pair.id!,
        question: "preference",
        rows: shownSides(pair).map(({ row }) => row),
        focus: 0,
      }
    )),
  );
}

function acceptAsks(pairs: readonly AnswerPair[]): Ask[] {
  return distinct(pairs.flatMap((pair) => {
    const sides = shownSides(pair);
    const rows = sides.map(({ row }) => row);
    return sides.map(({ id }, focus): Ask => ({ id, question: "accept", rows, focus }));
  }));
}

function distinct(asks: readonly Ask[]): Ask[] {
  return [...new Map(asks.map((ask) => [ask.id, ask])).values()];
}
