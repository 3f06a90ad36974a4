import { z } from "zod";
import { ParityError } from "../../../core/error.ts";
import { sum } from "../../../stats/descriptive.ts";
import { toTurns } from "../../../trials/transcript.ts";
import { type Fields, isObject } from "../../json/lines.ts";
import type { LogReader, RowReader, Target } from "../../target.ts";
import {
  ALL_PASS,
  type GradedTrial,
  questionId,
  warnAboutRepeats,
  writeGraded,
} from "../graded_trials.ts";
import { conversationColumns, lastAnswer, type LogRow, metadataColumns } from "../log_rows.ts";
import { AMOUNT, ANY, FLAG, ID, listOfShape, maybe, shaped, TEXT } from "../shapes.ts";

const TOOL = z.union([
  z.object({ name: z.string(), inputParameters: ANY, output: ANY }),
  z.string().transform((name) => ({ name, inputParameters: undefined, output: undefined })),
]);

const METRIC = z.object({
  name: z.string(),
  score: AMOUNT,
  threshold: AMOUNT,
  success: FLAG,
  flaky: FLAG,
  reason: TEXT,
  error: TEXT,
  inputTokenCount: AMOUNT,
  outputTokenCount: AMOUNT,
});
type Metric = z.output<typeof METRIC>;

/** A single exchange has an `input`, and a conversation has `turns`. */
const TEST_CASE = z.object({
  input: TEXT,
  actualOutput: TEXT,
  expectedOutput: TEXT,
  toolsCalled: maybe(z.array(TOOL)),
  scenario: TEXT,
  userDescription: TEXT,
  expectedOutcome: TEXT,
  turns: listOfShape(z.object({ role: z.string(), content: TEXT, toolsCalled: listOfShape(TOOL) })),
  metricsData: listOfShape(METRIC),
  tokenCost: AMOUNT,
  completionTime: AMOUNT,
  evaluationCost: AMOUNT,
  metadata: ANY,
  additionalMetadata: ANY,
});
type TestCase = z.output<typeof TEST_CASE>;

export default {
  isDocument: (document) => "testRunLink" in document || hasTestCases(testRun(document)),
  isRow: (row) => "metricsData" in row,
  rowLists: /^(testRunData\.)?(t|conversationalT)estCases$/,
  open: deepEvalReader,
} satisfies LogReader as LogReader;

/** The hidden file wraps what a results folder holds bare. */
function testRun(document: unknown): Fields {
  const run = isObject(document) ? document.testRunData ?? document : {};
  return isObject(run) ? run : {};
}

function hasTestCases(run: Fields): boolean {
  return "testCases" in run && "conversationalTestCases" in run;
}

function deepEvalReader(target: Target): RowReader {
  const { path } = target;
  const trials: GradedTrial[] = [];
  const metrics: Metric[] = [];
  return {
    add(value) {
      const where = `${path}, test case ${trials.length + 1}`;
      const testCase = shaped(value, TEST_CASE, { where, harness: "DeepEval" });
      metrics.push(...testCase.metricsData);
      trials.push({
        row: testCaseColumns(testCase, target),
        // DeepEval fails a test whose judge broke, which says nothing of the answer.
        grades: testCase.metricsData.map(({ name, score, success, flaky, reason, error }) => ({
          name,
          score: error ? null : score,
          passed: error ? undefined : success,
          reason: error || reason,
          isAdvisory: flaky || (!error && success === undefined),
        })),
      });
    },
    end(document) {
      if (trials.length === 0) {
        throw new ParityError(
          "no_rows",
          `${path} has no test cases: DeepEval keeps only a link there once a run is uploaded. ` +
            "Set DEEPEVAL_RESULTS_FOLDER, run it again, and give the file that it saves.",
          { path },
        );
      }
      const model = Object(testRun(document).hyperparameters).model;
      if (typeof model === "string") { for (const { row } of trials) row.system = model; }
      warnAboutRepeats(trials, target);
      const byName = Map.groupBy(metrics, ({ name }) => name);
      return writeGraded(trials, target, {
        headline: ALL_PASS,
        isLowerBetter: (name) => byName.get(name)!.some(passesBelowThreshold),
        threshold(name) {
          const levels = new Set(byName.get(name)!.flatMap(({ threshold }) => threshold ?? []));
          return levels.size > 0 ? ` at ${[...levels].sort().join("/")}` : "";
        },
      });
    },
  };
}

/** Metrics such as Bias have a ceiling where the others have a floor, which shows in any verdict. */
function passesBelowThreshold({ score, threshold, success, error }: Metric): boolean {
  if (error || score === undefined || threshold === undefined || score === threshold) return false;
  return success === score < threshold;
}

/** `name` is only a position, and `evaluationCost`, `runDuration` and the tokens are the judge's. */
function testCaseColumns(testCase: TestCase, target: Target): LogRow {
  const { actualOutput, toolsCalled, scenario, userDescription, metricsData } = testCase;
  const said = testCase.input === undefined ? testCase.turns : [
    { role: "user", content: testCase.input, toolsCalled: [] },
    { role: "assistant", content: actualOutput, toolsCalled: toolsCalled ?? [] },
  ];
  const turns = toTurns(said.flatMap(({ role, content, toolsCalled }) => [
    ...toolsCalled.flatMap(({ name, inputParameters, output }) => [
      { role: "assistant", tool_calls: [{ name, arguments: inputParameters }] },
      ...output === undefined ? [] : [{ role: "tool", name, content: output }],
    ]),
    { role, content },
  ]));
  // A simulated user words each run's turns anew, so only the scenario is the same in both.
  const parts = scenario
    ? [scenario, userDescription]
    : said.filter(({ role }) => role === "user").map(({ content }) => content);
  const input = parts.filter(Boolean).join("\n\n");
  const judgeTokens = (kind: "inputTokenCount" | "outputTokenCount"): number | undefined =>
    sum(metricsData.map((metric) => metric[kind] ?? 0)) || undefined;
  const { case_id, ...metadata } = Object(testCase.metadata ?? testCase.additionalMetadata);
  const knowsTools = toolsCalled !== undefined || said.some((turn) => turn.toolsCalled.length > 0);
  return {
    case_id: ID.safeParse(case_id).data ?? questionId(input, target),
    ...metadataColumns(metadata, target),
    input,
    expected: testCase.expectedOutput ?? testCase.expectedOutcome,
    output: actualOutput ?? lastAnswer(turns),
    ...conversationColumns(turns, target),
    ...!knowsTools && { tools_called: undefined },
    cost_model: testCase.tokenCost || undefined,
    latency_ms: testCase.completionTime && 1000 * testCase.completionTime,
    cost_grader: testCase.evaluationCost || undefined,
    grader_input_tokens: judgeTokens("inputTokenCount"),
    grader_output_tokens: judgeTokens("outputTokenCount"),
  };
}
