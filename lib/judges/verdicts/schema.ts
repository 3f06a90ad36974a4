import { listOf, ParityError, quote } from "../../core/error.ts";
import { findName, suggest } from "../../core/suggest.ts";
import { BadCell, fixedWord, nameOr, oneOf } from "../../table/cells.ts";
import type { LabelRule, TableSchema } from "../../table/schema.ts";
import { AMOUNT, CASE_SCHEMA, NAME, TRIAL_SCHEMA } from "../../trials/schema/trial_schema.ts";

/**
 * Every verdict, by how it names the winner, from the candidate's loss to its win. `A` and `B` name
 * an answer wherever it was shown; `first` and `second` name a position, so they need an `order`.
 */
export const VERDICT_WORDS = {
  roles: ["worse", "same", "better"],
  letters: ["A", "tie", "B"],
  positions: ["first", "tie", "second"],
  grades: ["reject", "abstain", "accept"],
} as const;

const SPELLINGS = new Map<string, string | null>([
  ...Object.values(VERDICT_WORDS).flat().map((word) => [word.toLowerCase(), word] as const),
  ...Object.entries({
    model_a: "A",
    model_b: "B",
    equal: "same",
    draw: "tie",
    accepted: "accept",
    rejected: "reject",
    pass: "accept",
    fail: "reject",
    ungraded: null,
  }),
]);

/** The kit's spelling of a verdict: `null` for `ungraded`, and `undefined` if it is no verdict. */
export function verdictWord(text: string): string | null | undefined {
  return SPELLINGS.get(fixedWord(text));
}

/** What a verdict or a human label may be. */
export const VERDICT_HELP =
  "Write better, same or worse; A, tie or B; first, tie or second; or, for one answer alone, " +
  "accept, reject or abstain. Leave it blank if there is none.";

const VERDICT: LabelRule = {
  type: "label",
  read(text) {
    const word = verdictWord(text);
    if (word === undefined) throw new BadCell(VERDICT_HELP);
    return word;
  },
};

const SYSTEM: LabelRule = { ...NAME, read: nameOr(["incumbent", "candidate"]) };
const TEXT: LabelRule = { type: "label", isPrivate: true };

/** The codes of the `order` column. */
export const A_FIRST = 1;
export const B_FIRST = 2;

/**
 * Why a person was asked: the item was in the `random` sample, or was sent for `review`, or for a
 * `second_review` because the table had a label for it already.
 */
export const LABEL_SOURCES = ["random", "review", "second_review"] as const;

/** The codes of the `label_source` column. */
export const RANDOM = 1;
export const REVIEW = 2;
export const SECOND_REVIEW = 3;

/** A judge, one of the runner's rules, or a `rule` of the user's own. */
const DECIDERS = ["judge", "identical", "output_failure", "no_answer", "rule"] as const;

const readOrder = oneOf(["AB", "BA"], {
  ab: "AB",
  ba: "BA",
  incumbent_first: "AB",
  candidate_first: "BA",
});

/**
 * One row per judge's verdict on one pair of answers in one order. Side A is the incumbent's answer
 * and side B the candidate's, unless `system_a` and `system_b` name the sides.
 */
export const VERDICT_SCHEMA: TableSchema = {
  noun: "verdict",
  required: ["case_id", "verdict"],
  columns: {
    ...CASE_SCHEMA.columns,
    trial: TRIAL_SCHEMA.columns.trial,
    judge: { ...NAME, aliases: ["grader", "judge_model", "judge_name", "grader_model"] },
    verdict: { ...VERDICT, aliases: ["winner"] },
    order: { type: "label", values: ["AB", "BA"], read: readOrder },
    decided_by: { type: "label", values: DECIDERS, read: oneOf(DECIDERS) },
    reason: TEXT,
    human: { ...VERDICT, aliases: ["human_review", "human_label"] },
    label_source: { type: "label", values: LABEL_SOURCES, read: oneOf(LABEL_SOURCES) },
    incumbent: { ...SYSTEM, aliases: ["baseline"] },
    candidate: { ...SYSTEM, aliases: ["system"] },
    system_a: { ...SYSTEM, aliases: ["model_a"] },
    system_b: { ...SYSTEM, aliases: ["model_b"] },
    chars_a: { ...AMOUNT, aliases: ["chars_incumbent", "chars_baseline", "length_a"] },
    chars_b: { ...AMOUNT, aliases: ["chars_candidate", "chars_system", "length_b"] },
    judge_provider: { type: "label" },
    provider_a: { type: "label", aliases: ["incumbent_provider"] },
    provider_b: { type: "label", aliases: ["candidate_provider"] },
    output_a: { ...TEXT, aliases: ["incumbent_output", "answer_a"] },
    output_b: { ...TEXT, aliases: ["candidate_output", "answer_b", "output"] },
  },
};

/** The default margin for verdicts: a net 5 in 100 cases judged worse. */
export const JUDGED_MARGIN = 0.05;

/** Verdicts are differences of -1, 0 and +1, and a point is one case in a hundred. */
export const VERDICT_SCALE = { range: [0, 1], lowerIsBetter: false } as const;

/** The judge or system that a flag means: the one spelled so, or else differing only in case. */
export function requireName(
  names: readonly string[],
  typed: string,
  flag: string,
  noun: "judge" | "system" | "name",
): string {
  const found = findName(names, typed);
  if (found !== undefined) return found;
  throw new ParityError(
    "unknown_name",
    `${flag} names ${quote(typed)}, but no verdict has that ${noun}.` +
      `${suggest(`${typed}`, names)} The ${noun}s are: ${listOf(names)}.`,
    { typed },
  );
}
