/** Turns people's labels into the trials' scores, so that the usual pairing and rules apply. */

import { shareBounds } from "../../stats/bounds/bounds.ts";
import { mean, sum } from "../../stats/descriptive.ts";
import { encode } from "../../table/codes.ts";
import { type Label, Labels, Numbers } from "../../table/columns.ts";
import { labelColumn, pickRows, textAt } from "../../table/frame.ts";
import type { LabelRule } from "../../table/schema.ts";
import type { Table } from "../../table/table.ts";
import { toTrialTable, type TrialFrame } from "../../trials/check/trial_frame.ts";
import { type Arm, ARMS, byArm, otherArm } from "../../trials/pairing/arms.ts";
import { isOk, OUTPUT_FAILURES, statusName } from "../../trials/schema/status.ts";
import { TRIAL_SCHEMA } from "../../trials/schema/trial_schema.ts";
import { systemRows } from "../../trials/scoring/scored.ts";
import {
  type Answer,
  type AnswerPair,
  type Ask,
  type LabelPlan,
  levelStrata,
  type PlannedCase,
} from "./label_plan.ts";
import { SPLIT } from "./labels.ts";

/** The settled label of an item; `undefined` if it has none. */
export type LabelOf = (id: string) => string | undefined;

/** Trials that people have scored. */
export interface LabelledTrials {
  trials: Table;
  /** By case id: the share of the incumbent's answers that is accepted, with a sample's at its lowest. */
  leastLevels: Map<string, number>;
}

/** A share of accepted answers from a sample of cases, with bounds that are each one-sided. */
export interface SampledLevel {
  mean: number;
  lower: number;
  upper: number;
}

/** The planned labels that nobody has given yet. */
export function missingLabels(cases: readonly PlannedCase[], labelOf: LabelOf): Ask[] {
  return cases.flatMap(({ asks }) => asks.filter(({ id }) => labelOf(id) === undefined));
}

/** The level of cases like these, each given as its family and its share of accepted answers. */
export function sampledLevel(
  sample: readonly { family: unknown; share: number }[],
  alpha: number,
): SampledLevel {
  const families = [...Map.groupBy(sample, ({ family }) => family).values()];
  const bounds = shareBounds({
    values: families.map((cases) => mean(cases.map(({ share }) => share))),
    weights: families.map(({ length }) => length),
  }, alpha);
  return families.length < 2
    ? { mean: bounds.mean, lower: 0, upper: 1 }
    : { mean: bounds.mean, lower: bounds.lower, upper: bounds.upper };
}

/**
 * The planned cases' trials, scored by their labels, which must all be there.
 *
 * - An answer scores 1 if it is accepted. Under `preference` it scores 1 for a win, 0.5 for a tie and
 *   0 for a loss, and `accepted` has its level.
 * - Where reviewers abstain, the trial is ungraded. Where they split, it counts against the claim.
 * - A case with no level of its own is `imputed`, from the sample of the column that this names: the sample's share of such cases is accepted, in
 *   both arms alike where their answers are identical. `accepted_at_worst` does the same with the
 *   sample's bound that is worst for a saving.
 */
export function labelledTrials(plan: LabelPlan, labelOf: LabelOf, alpha: number): LabelledTrials {
  const { frame, layout: { by } } = plan.scored;
  const cells = new Cells(frame);
  const leastLevels = new Map<string, number>();

  for (const one of plan.cases) {
    cells.markBlankAnswers(one.pairs);
    if (!one.hasLevel) continue;
    for (const answer of one.answers) cells.label(answer, labelOf(answer.id)!, one);
  }
  for (const stratum of levelStrata(plan.cases)) {
    const unlabelled = stratum.filter(({ hasLevel }) => !hasLevel).sort((a, b) => a.lot - b.lot);
    if (unlabelled.length === 0) continue;
    const levels = byArm((arm) =>
      sampledLevel(
        stratum.filter(({ isSampled }) => isSampled)
          .map((one) => ({ family: one.family, share: cells.acceptedShare(one.answers, arm) }))
          .filter(({ share }) => !Number.isNaN(share)),
        alpha,
      )
    );
    const worst = stratum[0].isIdentical
      ? byArm(() => levels.incumbent[isAhead(plan, cells, stratum[0].stratum) ? "upper" : "lower"])
      : { incumbent: levels.incumbent.upper, candidate: levels.candidate.lower };
    unlabelled.forEach((one, i) => {
      const place = (i + 0.5) / unlabelled.length;
      for (const { arm, row } of one.answers) {
        cells.impute(row, {
          by,
          isAccepted: place < levels[arm].mean,
          isAcceptedAtWorst: place < worst[arm],
        });
      }
      const trials = one.pairs.filter(({ incumbent }) => incumbent.row !== undefined).length;
      const answers = one.answers.filter(({ arm }) => arm === "incumbent").length;
      leastLevels.set(one.id, levels.incumbent.lower * answers / trials);
    });
  }
  if (plan.question === "preference") {
    for (const one of plan.cases) {
      for (const pair of one.pairs) cells.compare(pair, one.isDrawn ? labelOf(pair.id!) : "tie");
    }
  }
  return { trials: cells.table(plan), leastLevels };
}

/** The trials with their own scores, and with the labels of mandatory cases as `human_review`. */
export function reviewedTrials({ scored: { frame }, cases }: LabelPlan, labelOf: LabelOf): Table {
  const reviews = Array.from(
    { length: frame.length },
    (_, row) => textAt(frame, "human_review", row),
  );
  for (const { arm, row, id } of cases.flatMap((one) => one.isMandatory ? one.answers : [])) {
    const word = labelOf(id);
    if (word) reviews[row] = word === SPLIT ? splitLabel(arm) : word;
  }
  const columns = new Map(frame.columns).set("human_review", wordColumn("human_review", reviews));
  return toTrialTable({ ...frame, columns }, frame.facts);
}

/** The more identical answers are accepted, the less the candidate's lead on the others matters. */
function isAhead({ cases }: LabelPlan, cells: Cells, stratum: string): boolean {
  const lead = cases.filter((one) => one.stratum === stratum && one.hasLevel).map(({ answers }) =>
    (cells.acceptedShare(answers, "candidate") || 0) -
    (cells.acceptedShare(answers, "incumbent") || 0)
  );
  return sum(lead) > 0;
}

function splitLabel(arm: Arm): string {
  return arm === "incumbent" ? "accept" : "reject";
}

/** A column of a few words, with the codes that the schema gives them. */
function wordColumn(name: string, cells: readonly Label[]): Labels {
  const values: Label[] = [
    ...new Set([null, ...(TRIAL_SCHEMA.columns[name] as LabelRule).values ?? cells]),
  ];
  return new Labels(name, Int32Array.from(cells, (cell) => values.indexOf(cell)), values);
}

/** The columns that labels fill in. */
class Cells {
  readonly #frame: TrialFrame;
  readonly #score: Float64Array;
  readonly #words: Record<
    "status" | "accepted" | "accepted_at_worst" | "imputed" | "human_review" | "adverse_found",
    Label[]
  >;

  constructor(frame: TrialFrame) {
    const blank = (): Label[] => Array(frame.length).fill(null);
    const kept = (name: string): Label[] => [...labelColumn(frame, name) ?? blank()];
    this.#frame = frame;
    this.#score = new Float64Array(frame.length).fill(NaN);
    this.#words = {
      status: Array.from(frame.status, (code) => isOk(code) ? "ungraded" : statusName(code)),
      accepted: blank(),
      accepted_at_worst: blank(),
      imputed: blank(),
      human_review: kept("human_review"),
      adverse_found: kept("adverse_found"),
    };
  }

  /** A blank answer of the candidate is an empty one. The incumbent's may only be unrecorded. */
  markBlankAnswers(pairs: readonly AnswerPair[]): void {
    for (const { candidate: { row, id } } of pairs) {
      if (row === undefined || id !== undefined) continue;
      if (this.#words.status[row] === "ungraded") this.#words.status[row] = "empty";
    }
  }

  label({ arm, row, id }: Answer, given: string, one: PlannedCase): void {
    // An answer that both systems gave must score alike in both.
    const isShared = one.answers.some((other) => other.arm !== arm && other.id === id);
    const isUnsettled = given === SPLIT || (given === "abstain" && one.isIdentical);
    const word = isUnsettled ? splitLabel(isShared ? "candidate" : arm) : given;
    if (one.isMandatory) this.#words.human_review[row] = word;
    if (word === "abstain") return;
    this.#accept(row, word === "accept");
    if (labelColumn(this.#frame, "adverse")?.at(row)) {
      this.#words.adverse_found[row] = word === "accept" &&
        this.#words.adverse_found[row] !== false;
    }
  }

  impute(
    row: number,
    { by, isAccepted, isAcceptedAtWorst }: {
      by: string;
      isAccepted: boolean;
      isAcceptedAtWorst: boolean;
    },
  ): void {
    this.#accept(row, isAccepted);
    this.#words.imputed[row] = by;
    this.#words.accepted_at_worst[row] = isAcceptedAtWorst;
  }

  /** Of an arm's answers that have a label; NaN if none has. */
  acceptedShare(answers: readonly Answer[], arm: Arm): number {
    const flags = answers.filter((one) => one.arm === arm).map(({ row }) =>
      this.#words.accepted[row]
    );
    return mean(flags.filter((flag) => flag !== null).map(Number));
  }

  /** Scores a pair by which answer people preferred. An answer beats an output failure. */
  compare(pair: AnswerPair, word: string | undefined): void {
    const hasFailed = (arm: Arm): boolean =>
      OUTPUT_FAILURES.some((failure) => failure === this.#words.status[pair[arm].row!]);
    for (const arm of ARMS) {
      const { row, id } = pair[arm];
      const other = otherArm(arm);
      if (id === undefined) continue;
      const isTie = pair[other].id === id || (pair.id !== undefined && word === "tie");
      const isPreferred = pair.id === undefined
        ? hasFailed(other) || arm === "incumbent"
        : word === SPLIT
        ? arm === "incumbent"
        : (word === "1") === (arm === pair.first);
      const isUngraded = pair.id !== undefined && word === "abstain";
      this.#score[row!] = isUngraded ? NaN : isTie ? 0.5 : Number(isPreferred);
      this.#words.status[row!] = isUngraded ? "ungraded" : "ok";
      // An answer on whose level people abstained counts against the claim.
      this.#words.accepted[row!] ??= arm === "incumbent";
    }
  }

  /** The planned cases' trials of the two systems. What a grader said of them is left out. */
  table({ scored, systems, cases }: LabelPlan): Table {
    const frame = this.#frame;
    const ids = Array<Label>(frame.length).fill(null);
    for (const { answers } of cases) for (const { row, id } of answers) ids[row] = id;
    const { codes, values } = encode([null, ...ids]);
    const graders = /^(check\.|reason\.|grader_reason$|score_range$|lower_is_better$|as_judged$)/;
    const columns = new Map([...frame.columns].filter(([name]) => !graders.test(name)))
      .set("score", new Numbers("score", this.#score))
      .set("answer_id", new Labels("answer_id", codes.subarray(1), values));
    for (const [name, cells] of Object.entries(this.#words)) {
      if (cells.some((cell) => cell !== null)) columns.set(name, wordColumn(name, cells));
      else columns.delete(name);
    }
    const isPlanned = new Set(cases.map(({ c }) => c));
    const { variants, cases: caseOf } = scored.layout;
    const rows = Int32Array.from(ARMS.flatMap((arm) => [...systemRows(scored, systems[arm])]))
      .filter((row) => isPlanned.has(caseOf.codes[variants.codes[row]])).sort();
    return toTrialTable(pickRows({ ...frame, columns }, rows), {
      warnings: frame.facts.warnings,
      systemsByInput: [systems.incumbent, systems.candidate],
    });
  }

  #accept(row: number, isAccepted: boolean): void {
    this.#score[row] = Number(isAccepted);
    this.#words.status[row] = "ok";
    this.#words.accepted[row] = isAccepted;
  }
}
