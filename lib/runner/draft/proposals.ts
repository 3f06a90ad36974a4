import { z } from "zod";
import { sha256 } from "../../io/hash.ts";
import type { Case } from "../plan/cases.ts";
import { parseChat } from "../plan/chat.ts";
import type { RunSpec } from "../plan/run_file.ts";
import type { Question } from "../systems/model/ask.ts";
import type { Draft } from "./drafts_file.ts";

/** The criteria are drafted from this many cases, each cut to this length. */
const EXAMPLES = 12;
const EXAMPLE_LENGTH = 4000;

const CRITERIA = z.object({
  criteria: z.array(z.object({ name: z.string(), rubric: z.string() })),
});
const CASES = z.object({ cases: z.array(z.object({ input: z.string(), expected: z.string() })) });
const VARIANTS = z.object({ variants: z.array(z.string()) });

/** One question for the drafting model, and how to turn its answer into drafts. */
export interface Proposal<Answer = unknown> {
  question: Question<Answer>;
  drafts(answer: Answer): Draft[];
}

/**
 * All the questions: criteria first, then new cases, then wordings, so a budget ends with the
 * least.
 */
export function proposalsFor(
  wanted: Pick<NonNullable<RunSpec["draft"]>, "criteria" | "cases" | "variants">,
  given: { prompt?: string; sources: readonly Case[]; checks: RunSpec["checks"] },
): Proposal[] {
  const { prompt, sources } = given;
  // Golden cases, which have an answer key, are the better seeds.
  const seeds = sources.toSorted((a, b) => Number(!a.fields.expected) - Number(!b.fields.expected));
  const shareOf = (i: number): number =>
    Math.floor(wanted.cases / seeds.length) + Number(i < wanted.cases % seeds.length);
  return [
    ...wanted.criteria > 0 ? [criteria(wanted.criteria, { ...given, sources: seeds })] : [],
    ...seeds.flatMap((source, i) => shareOf(i) > 0 ? [newCases(shareOf(i), source, prompt)] : []),
    ...wanted.variants > 0 ? sources.map((source) => variants(wanted.variants, source)) : [],
  ];
}

function criteria(
  most: number,
  { prompt, sources, checks }: Parameters<typeof proposalsFor>[1],
): Proposal<z.output<typeof CRITERIA>> {
  const examples = sources.slice(0, EXAMPLES).map(({ input, fields, logged }) => ({
    request: input.slice(0, EXAMPLE_LENGTH),
    right_answer: fields.expected?.slice(0, EXAMPLE_LENGTH),
    past_answer: logged?.text.slice(0, EXAMPLE_LENGTH),
  }));
  const own = Object.entries(checks).map(([name, { type, rubric }]) =>
    `${name}: ${rubric ?? type}`
  );
  return {
    question: {
      instructions:
        `Propose up to ${most} criteria for grading this system's answers. Each is one ` +
        "behaviour that a reader can observe in an answer alone, and says what passes and what " +
        "fails. Name each in a few words. The team's own criteria are settled: do not repeat, " +
        "reword or contradict them.",
      material: {
        system_prompt: prompt,
        own_criteria: own.join("\n") || undefined,
        examples: JSON.stringify(examples, null, 1),
      },
      form: CRITERIA,
      subject: "criteria",
    },
    drafts: (answer) =>
      answer.criteria.slice(0, most).map(({ name, rubric }) => ({
        kind: "criterion",
        name: name.toLowerCase().match(/[a-z][a-z0-9]*/g)?.join("_") ??
          `rubric_${shortHash(rubric)}`,
        text: rubric,
      })),
  };
}

function newCases(most: number, source: Case, prompt?: string): Proposal<z.output<typeof CASES>> {
  const { text, withText } = editableWording(source);
  return {
    question: {
      instructions: `Write ${most} new test requests for this system, in the language and format ` +
        "of the example. Each tests something that the example does not, such as a boundary, a " +
        "missing fact or a request that should be declined. Give each one's right answer in the " +
        "format of the example's. Invent no real people.",
      material: { system_prompt: prompt, example: text, right_answer: source.fields.expected },
      form: CASES,
      subject: source.id,
    },
    drafts: (answer) =>
      answer.cases.slice(0, most).filter(({ input }) => input.trim()).map((
        { input, expected },
      ) => ({
        kind: "case",
        name: `draft-${shortHash(withText(input))}`,
        text: withText(input),
        expected,
        ...origin(source),
      })),
  };
}

function variants(most: number, source: Case): Proposal<z.output<typeof VARIANTS>> {
  const { text, withText } = editableWording(source);
  return {
    question: {
      instructions:
        `Reword this request in ${most} ways, as different people might put it. Keep its ` +
        "language, its format and every fact, name and number, so that the right answer " +
        "stays exactly the same. Do not answer it.",
      material: { request: text },
      form: VARIANTS,
      subject: source.id,
    },
    drafts: (answer) =>
      answer.variants.slice(0, most).filter((wording) => wording.trim()).map((wording) => ({
        kind: "variant",
        name: `draft-${shortHash(wording).slice(0, 6)}`,
        text: withText(wording),
        ...origin(source),
      })),
  };
}

/** The words that may change: of a conversation, only the user's last message. */
function editableWording({ input }: Case): { text: string; withText(text: string): string } {
  const whole = { text: input, withText: (text: string): string => text.trim() };
  if (parseChat(input) === undefined) return whole;
  const value = JSON.parse(input);
  const messages: { role?: string; content?: unknown }[] = value.messages ?? value;
  const at = messages.findLastIndex((turn) =>
    turn.role === "user" && typeof turn.content === "string"
  );
  return at < 0 ? whole : {
    text: messages[at].content as string,
    withText(content) {
      const changed = messages.with(at, { ...messages[at], content });
      return JSON.stringify(Array.isArray(value) ? changed : { ...value, messages: changed });
    },
  };
}

function origin({ id, family, input }: Case): Record<string, string> {
  return { source: id, family, source_text: input };
}

function shortHash(text: string): string {
  return sha256(text.trim()).slice(0, 10);
}
