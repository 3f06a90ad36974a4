import { ParityError } from "../../../core/error.ts";
import { count } from "../../../core/format.ts";
import { rollup } from "../../../core/order.ts";
import { canonicalJson, sha256 } from "../../../io/hash.ts";
import { toolsCalledCell } from "../../../trials/transcript.ts";
import type { Fields } from "../../json/lines.ts";
import type { LogFacts, Target } from "../../target.ts";
import {
  asText,
  checkCells,
  choose,
  type LogRow,
  questionColumns,
  warnAboutLog,
  warnAboutTrials,
  writeRows,
} from "../log_rows.ts";
import { assignStatuses, type LoggedOutcome } from "../statuses.ts";

/** One provider with one prompt: a column of promptfoo's table, and a system of ours. */
export interface PromptColumn {
  /** Its place in the table. */
  index: number;
  provider?: string;
  /** The prompt's label, which by default is its text. */
  prompt?: string;
  /** The label is known not to be the prompt itself. */
  isLabelled?: boolean;
}

/** One cell of promptfoo's table, from any of its formats. */
export interface PromptfooAnswer extends LoggedOutcome {
  column: PromptColumn;
  /** Orders the tests. Each repeat has a number of its own, so it is no case id. */
  test: number;
  vars: Fields;
  description?: string;
  /** The id that the test's metadata gives. */
  caseId?: string | number;
  score: number;
  success: boolean;
  /** A named score, and whether its assertions passed if that is known. */
  named: Map<string, { score: number; passed?: boolean }>;
  checks: Map<string, { passed?: boolean; reason?: string }>;
  /** The tools that the provider says it called, and those that its answer asks for. */
  tools?: { called?: string[]; asked: string[] };
  isCached?: boolean;
  isUnchecked: boolean;
  columns: LogRow;
}

/** A name that someone made up, as opposed to a sentence. */
const NAME = /^[A-Za-z][\w.:/-]{0,47}$/;

/** Groups repeats into cases, names the systems, and adds the trials to the table. */
export function writeAnswers(answers: PromptfooAnswer[], target: Target): LogFacts {
  if (answers.length === 0) {
    throw new ParityError("no_rows", `${target.path} has no results.`, { path: target.path });
  }
  answers.sort((a, b) => a.test - b.test || a.column.index - b.column.index);
  const offered = [...new Set(answers.flatMap(({ named }) => [...named.keys()]))];
  const metric = target.options.metric === undefined
    ? undefined
    : choose("metric", offered, target);
  const systems = systemNames(answers.map(({ column }) => column));
  const cases = identifyCases(answers);
  const repeats = new Map<string, number>();
  const outcomes = answers.map((answer): LoggedOutcome & { passed?: boolean } => {
    const { score, passed } = metric === undefined
      ? { score: answer.score, passed: answer.success }
      : answer.named.get(metric) ?? {};
    const error = answer.error ?? (answer.isUnchecked ? "ungraded" : undefined);
    // An input that was filtered or too long is the system's own failure.
    if (error === "refused" || error === "truncated") {
      return { failure: error, score, passed: false, isBlank: true };
    }
    return error ? { error } : { ...answer, score, passed };
  });
  const statuses = assignStatuses(outcomes, target);
  // A provider may call tools unseen. Where calls are the answer, though, plain text means none.
  const callsAreAnswers = answers.some(({ tools }) => tools?.asked.length);

  writeRows(
    answers.map((answer, i): LogRow => {
      const { column, error, checks, tools } = answer;
      const knowsTools = tools && !error && (callsAreAnswers || tools.called);
      const key = `${column.index} ${cases[i].case_id}`;
      repeats.set(key, (repeats.get(key) ?? 0) + 1);
      const { case_id, case_hash, input } = cases[i];
      return {
        case_id,
        system: systems.get(column.index),
        trial: repeats.get(key),
        score: outcomes[i].score ?? null,
        status: statuses[i],
        accepted: answer.isBlank && answer.failure && !error ? false : outcomes[i].passed,
        ...answer.columns,
        tools_called: knowsTools
          ? toolsCalledCell([...tools.called ?? [], ...tools.asked])
          : undefined,
        ...checkCells(
          [...checks].map(([name, { passed, reason }]) => ({
            name,
            passed: error ? undefined : passed,
            reason,
          })),
        ),
        case_hash,
        description: answer.description,
        input,
        ...questionColumns(answer.vars, "vars"),
      };
    }),
    target,
  );

  const having = (name: keyof PromptfooAnswer): number =>
    answers.filter((answer) => answer[name]).length;
  warnAboutTrials(
    target,
    "cached_trials",
    having("isCached"),
    "answered from promptfoo's cache, which keeps no time or tokens and may give every " +
      "repeat one answer. Run with --no-cache.",
  );
  warnAboutTrials(
    target,
    "unchecked_trials",
    having("isUnchecked"),
    "passed with no assertions, which shows nothing about quality, and left out as ungraded.",
  );
  const hasNoVariables = cases.every(({ input }) => input === "{}");
  if (hasNoVariables && answers[0].test !== answers.at(-1)!.test) {
    warnAboutLog(
      target,
      "no_variables",
      "its tests have no variables, so nothing shows that they differ, and they count as one " +
        "case. If the variables were stripped from the export, export it with them.",
    );
  }
  const sizes = rollup(answers, ({ column }) => column.index, ({ length }) => length);
  if (new Set(sizes).size > 1) {
    warnAboutLog(
      target,
      "unfinished_run",
      `its systems have from ${Math.min(...sizes)} to ` +
        `${count(Math.max(...sizes), "trial")} each, so the run may have been stopped early.`,
    );
  }
  return { takes: ["metric"], scoredBy: metric && `metric ${metric}` };
}

/** Whether a named score with no assertions to go by is a pass: only the ends of its range say. */
export function passedBy(score: number): boolean | undefined {
  return score === 1 ? true : score === 0 ? false : undefined;
}

/**
 * Tests with the same variables are one case. Its id is the one in the metadata, or a description
 * that is a name and belongs to no other case, or a hash: a description may be the question itself.
 */
function identifyCases(
  answers: readonly PromptfooAnswer[],
): { case_id: string; case_hash: string; input: string }[] {
  const inputs = answers.map(({ vars }) => {
    // A CSV file holds every value as text, and leaves a variable that a test lacks blank.
    const texts = Object.entries(vars).map(([name, value]) => [name, asText(value)]);
    return canonicalJson(Object.fromEntries(texts.filter(([, text]) => text)));
  });
  const inputOf = new Map<unknown, unknown>();
  const nameOf = new Map<unknown, unknown>();
  const agree = (known: Map<unknown, unknown>, key: unknown, value: unknown): void =>
    void known.set(key, known.has(key) && known.get(key) !== value ? null : value);
  answers.forEach(({ description }, i) => {
    agree(inputOf, description, inputs[i]);
    agree(nameOf, inputs[i], description);
  });
  return answers.map(({ caseId, description = "" }, i) => {
    const input = inputs[i];
    const hash = sha256(inputs[i]).slice(0, 16);
    const isName = NAME.test(description) && inputOf.get(description) === input &&
      nameOf.get(input) === description && !input.toLowerCase().includes(description.toLowerCase());
    return { case_id: `${caseId ?? (isName ? description : hash)}`, case_hash: hash, input };
  });
}

/** The provider's label; where it has several prompts, with the prompt's name or number. */
function systemNames(all: readonly PromptColumn[]): Map<number, string> {
  const columns = [...new Map(all.map((column) => [column.index, column])).values()]
    .sort((a, b) => a.index - b.index);
  return new Map(columns.map(({ index, provider, prompt, isLabelled }) => {
    const siblings = columns.filter((other) => other.provider === provider);
    if (provider && siblings.length === 1) return [index, provider];
    const number = 1 + siblings.findIndex((other) => other.index === index);
    const isShared = siblings.filter((other) => other.prompt === prompt).length > 1;
    const name = isShared ? number : isLabelled && NAME.test(prompt!) ? prompt : `prompt-${number}`;
    return [index, provider ? `${provider}/${name}` : `${name}`];
  }));
}
