import { z } from "zod";
import { ParityError, quote } from "../../../core/error.ts";
import { finishStatus } from "../../../models/provider_errors.ts";
import { normalizeUsage, usageCells } from "../../../models/usage.ts";
import { sum } from "../../../stats/descriptive.ts";
import { columnName } from "../../../table/header.ts";
import type { Status } from "../../../trials/schema/status.ts";
import { transcriptCell } from "../../../trials/transcript.ts";
import { isObject } from "../../json/lines.ts";
import type { LogReader, RowReader, Target } from "../../target.ts";
import { asText, type LogRow, metadataColumns, optionalColumn, readsColumn } from "../log_rows.ts";
import { AMOUNT, ID, maybe, shaped, TEXT } from "../shapes.ts";
import { failedCallStatus } from "../statuses.ts";
import { passedBy, type PromptfooAnswer, writeAnswers } from "./answers.ts";
import { conversation, toolsUsed } from "./conversation.ts";

const FIELDS = maybe(z.record(z.string(), z.unknown()));
const COUNTS = { prompt: AMOUNT, completion: AMOUNT, cached: AMOUNT, total: AMOUNT };
const USAGE = z.object({
  ...COUNTS,
  numRequests: AMOUNT,
  completionDetails: maybe(z.object({
    reasoning: AMOUNT,
    cacheReadInputTokens: AMOUNT,
    cacheCreationInputTokens: AMOUNT,
  })),
  assertions: maybe(z.object(COUNTS)),
});
const GRADE = {
  pass: maybe(z.boolean()),
  score: AMOUNT,
  reason: z.unknown().optional(),
  metadata: FIELDS,
  assertion: maybe(z.object({ metric: TEXT, type: z.string().optional().catch(undefined) })),
};

/** What we use of a row, in any version of the format. */
const RESULT = z.object({
  provider: maybe(z.object({ id: TEXT, label: TEXT })),
  prompt: z.object({ raw: TEXT, label: TEXT, display: TEXT }),
  promptIdx: AMOUNT,
  testIdx: AMOUNT,
  testCase: maybe(z.object({ description: TEXT, vars: FIELDS, metadata: FIELDS })),
  vars: FIELDS,
  success: z.boolean(),
  score: AMOUNT,
  namedScores: maybe(z.record(z.string(), AMOUNT)),
  failureReason: AMOUNT,
  error: TEXT,
  cost: AMOUNT,
  latencyMs: AMOUNT,
  tokenUsage: maybe(USAGE),
  response: maybe(z.object({
    output: z.unknown().optional(),
    error: z.unknown().optional(),
    cached: maybe(z.boolean()),
    finishReason: TEXT,
    metadata: FIELDS.catch(undefined),
    tokenUsage: maybe(USAGE),
  })),
  gradingResult: maybe(z.object({
    ...GRADE,
    tokensUsed: maybe(z.object(COUNTS)),
    componentResults: maybe(z.array(z.object(GRADE).nullable())),
  })),
});
type Result = z.output<typeof RESULT>;
type Assertion = z.output<z.ZodObject<typeof GRADE>>;

/** The columns that the older versions list beside their rows. */
const TABLE = z.object({ table: z.object({ head: z.object({ prompts: z.array(z.unknown()) }) }) });

const ERROR = 2;
/** One of promptfoo's own kinds of assertion, such as `not-contains`. */
const ASSERTION_TYPE = /^[a-z][a-z\d:_-]{0,63}$/;
export default {
  isRow: (row) =>
    (isObject(row.vars) || isObject(row.testCase)) && typeof row.success === "boolean" &&
    isObject(row.prompt),
  rowLists: /^(results\.)?results$/,
  ignoredLists: /^(results\.)?table\.body$/,
  open: promptfooReader,
} satisfies LogReader as LogReader;

/** Reads the rows of promptfoo's JSON or JSON Lines. */
function promptfooReader(target: Target): RowReader {
  const answers: PromptfooAnswer[] = [];
  const indexOf = new Map<string, number>();
  const cells = new Set<string>();
  return {
    add(row) {
      const where = `${target.path}, result ${answers.length + 1}`;
      const result = shaped(row, RESULT, { where, harness: "promptfoo" });
      const provider = result.provider?.label || result.provider?.id;
      const { raw, label, display } = result.prompt;
      const prompt = label ?? display ?? raw;
      const key = JSON.stringify([provider, prompt]);
      if (!indexOf.has(key)) indexOf.set(key, indexOf.size);
      const index = result.promptIdx ?? indexOf.get(key)!;
      const cell = `${index} ${result.testIdx ?? answers.length}`;
      if (cells.has(cell)) {
        throw new ParityError(
          "ambiguous_input",
          `${where}: this test has two results for ${quote(provider)} with one prompt, as ` +
            "when a provider is listed twice with different settings. Nothing says which is " +
            "which. Give each a label in promptfoo's config, and run it again.",
          { provider },
        );
      }
      cells.add(cell);
      const column = { index, provider, prompt, isLabelled: prompt !== raw };
      answers.push({
        column,
        test: result.testIdx ?? answers.length,
        ...parseAnswer(result, target),
      });
    },
    end(document) {
      const listed = TABLE.safeParse(document).data?.table.head.prompts.length ?? 0;
      if (listed > new Set(answers.map(({ column }) => column.index)).size) {
        throw new ParityError(
          "unsupported_format",
          `${target.path} is from an old promptfoo, whose rows do not say which of its ${listed} ` +
            "providers and prompts they belong to. Run the eval again with a current version.",
          { path: target.path, listed },
        );
      }
      return writeAnswers(answers, target);
    },
  };
}

function parseAnswer(result: Result, target: Target): Omit<PromptfooAnswer, "column" | "test"> {
  const { testCase, response, gradingResult: grading, success } = result;
  const { case_id, ...metadata } = testCase?.metadata ?? {};
  const parts = grading?.componentResults?.filter((part) => part !== null) ?? [];
  const named = Object.entries(result.namedScores ?? {}).flatMap(([name, score]) => {
    if (score === undefined) return [];
    const own = parts.filter((part) => part.assertion?.metric === name);
    // Before March 2026 a named score was the sum of its assertions' scores, not their mean.
    const isSum = own.length > 1 &&
      Math.abs(sum(own.map((part) => part.score ?? Number(part.pass))) - score) < 1e-9;
    const passed = own.length > 0 ? own.every(({ pass }) => pass) : passedBy(score);
    return [[name, { score: isSum ? score / own.length : score, passed }] as const];
  });
  const usage = response?.tokenUsage;
  const isCached = response?.cached ??
    (Boolean(usage?.cached) && !usage?.prompt && !usage?.completion);
  const isEmpty = result.error === "No output";
  const finish = finishStatus(response?.finishReason);
  const error = finish === "provider_error" ? finish : isEmpty ? undefined : errorStatus(result);
  const exchange = {
    prompt: result.prompt.raw,
    output: response?.output,
    metadata: response?.metadata,
  };
  // The harness adds variables of its own while it runs.
  const vars = Object.entries(testCase?.vars ?? result.vars ?? {})
    .filter(([name]) => !name.startsWith("_") && name !== "sessionId");
  return {
    vars: Object.fromEntries(vars),
    description: testCase?.description,
    caseId: ID.safeParse(case_id).data,
    score: result.score ?? Number(success),
    success,
    named: new Map(named),
    checks: assertionChecks(parts, new Map(named), target),
    tools: readsColumn(target, "tools_called") ? toolsUsed(exchange) : undefined,
    error,
    failure: finish ?? (isEmpty ? "empty" : undefined),
    isBlank: !asText(response?.output)?.trim(),
    isCached,
    isUnchecked: grading?.reason === "No assertions",
    columns: {
      ...metadataColumns(metadata, target),
      model_used: result.provider?.id,
      // 0 is what promptfoo writes where it has no price, or no clock was running.
      cost_usd: result.cost || undefined,
      latency_ms: isCached || !response ? undefined : result.latencyMs,
      ...isCached ? {} : tokenColumns(result),
      output: asText(response?.output),
      // The oldest versions give a failed assertion's reason only as the error.
      grader_reason: asText(grading?.reason) ?? (error || isEmpty ? undefined : result.error),
      ...optionalColumn(target, "transcript", () => transcriptCell(conversation(exchange))),
    },
  };
}

/**
 * A check for each named score, and for each type of assertion that has none. A check that fails
 * gives the reasons of the assertions that failed.
 */
function assertionChecks(
  parts: readonly Assertion[],
  named: PromptfooAnswer["named"],
  target: Target,
): PromptfooAnswer["checks"] {
  const checks: PromptfooAnswer["checks"] = new Map(named);
  const byName = Map.groupBy(
    parts,
    ({ assertion: { metric = "", type = "" } = {} }) =>
      named.has(metric) ? metric : ASSERTION_TYPE.test(type) ? type : undefined,
  );
  for (const [name, own] of byName) {
    if (name === undefined) continue;
    const failed = own.filter(({ pass }) => !pass);
    const reasons = readsColumn(target, `reason.${columnName(name)}`)
      ? (failed.length > 0 ? failed : own).flatMap(({ reason }) => asText(reason) || [])
      : [];
    const reason = [...new Set(reasons)].join("\n") || undefined;
    checks.set(name, { passed: failed.length === 0, reason });
  }
  return checks;
}

/** `error` is also set when an assertion fails, which is no error. */
function errorStatus(
  { failureReason, error, response, gradingResult }: Result,
): Status | undefined {
  const grades = [gradingResult, ...gradingResult?.componentResults ?? []];
  if (grades.some((grade) => grade?.metadata?.graderError === true)) return "ungraded";
  const hasOutput = (response?.output ?? null) !== null && !response?.error;
  const isError = failureReason === undefined
    ? Boolean(error) && !hasOutput
    : failureReason === ERROR;
  if (isError) return hasOutput ? "ungraded" : failedCallStatus(error ?? "");
}

function tokenColumns({ response, tokenUsage, gradingResult }: Result): LogRow {
  const { prompt, completion, total, cached, numRequests = 1, completionDetails: details } =
    response?.tokenUsage ??
      tokenUsage ?? {};
  const grader = tokenUsage?.assertions?.total ? tokenUsage.assertions : gradingResult?.tokensUsed;
  const isGraded = Boolean(grader?.prompt || grader?.completion);
  const usage = normalizeUsage({
    prompt,
    completion,
    total,
    cached: details?.cacheReadInputTokens || cached,
    cacheWrite: details?.cacheCreationInputTokens,
    reasoning: details?.reasoning,
  });
  return {
    ...usageCells(numRequests > 1 ? { ...usage, calls: [] } : usage),
    grader_input_tokens: isGraded ? grader!.prompt : undefined,
    grader_output_tokens: isGraded ? grader!.completion : undefined,
  };
}
