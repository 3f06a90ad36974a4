import { z } from "zod";
import { totalCost } from "../../results/runner.ts";
import type { Caller } from "../calls/caller.ts";
import type { Case } from "../plan/cases.ts";
import { ask } from "../systems/model/ask.ts";
import type { Model } from "../systems/model/model.ts";

const GRADE = z.object({ reason: z.string(), pass: z.boolean() });
const TRANSCRIPT_NOTE =
  "The transcript has each tool call that was made for this answer, with its " +
  "result. What was done is part of the answer, and only a call shows that something was done.";

/**
 * What one check made of one answer. `pass` is `null` if it cannot tell, and absent if it broke.
 */
export interface Mark {
  pass?: boolean | null;
  /** It fails, but is no blocking event. */
  isHarmless?: boolean;
  /** It fails by a call that was made, so it would whatever the trial did next. */
  isBreach?: boolean;
  /** Why it cannot tell, in words that quote no answer. */
  obstacle?: string;
  /** Why it passes or fails. It may quote the answer, so it is private. */
  reason?: string;
  problem?: string;
  cost?: number | null;
}

/** A rubric, with the rules that people added to it. */
export interface Rubric {
  text: string;
  version: string;
  rules: readonly string[];
  graders: readonly Model[];
}

/**
 * Passes if more than half of the graders say so. They are not told which system answered.
 * `conduct` is what it did on the way to its answer, where tools are in play.
 */
export async function markByRubric(
  caller: Caller,
  { text, version, rules, graders }: Rubric,
  item: Case,
  { answer, conduct }: { answer: string; conduct?: string },
): Promise<Mark> {
  const instructions = [
    "Grade one answer against one criterion. Judge only that criterion. Length and confidence " +
    "earn nothing. Give a short reason first, then say whether the answer passes.",
    ...conduct === undefined ? [] : [TRANSCRIPT_NOTE],
    `Criterion: ${text}`,
    ...rules.map((rule) => `This rule comes before the criterion where they differ: ${rule}`),
  ].join("\n\n");
  const material = {
    request: item.input,
    reference_answer: item.fields.expected,
    transcript: conduct,
    answer,
  };
  const question = { instructions, material, form: GRADE, subject: item.id, salt: version };
  const grades = [];
  for (const grader of graders) grades.push(await ask(caller, grader, question));
  const cost = totalCost(grades.map((grade) => grade.cost));
  const problem = grades.find((grade) => grade.problem)?.problem;
  if (problem) return { problem, cost };
  // A dry run only assumes the graders' replies.
  if (caller.isDryRun) return { pass: true, cost };
  const answers = grades.map(({ answer }) => answer!);
  const reasons = answers.map(({ pass, reason }, i) =>
    graders.length === 1 ? reason : `${graders[i].name} (${pass ? "pass" : "fail"}): ${reason}`
  );
  const passes = answers.filter(({ pass }) => pass).length;
  return { pass: 2 * passes > answers.length, reason: reasons.join("\n"), cost };
}
