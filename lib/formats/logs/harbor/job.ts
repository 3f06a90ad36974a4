import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { ParityError } from "../../../core/error.ts";
import { count, integer } from "../../../core/format.ts";
import { totalUsage, usageCells } from "../../../models/usage.ts";
import { sum } from "../../../stats/descriptive.ts";
import { parseTime } from "../../../table/times.ts";
import type { LogReader, RowReader, Target } from "../../target.ts";
import { namesIn, readJsonIfExists } from "../files_beside.ts";
import { type GradedTrial, writeGraded } from "../graded_trials.ts";
import {
  conversationColumns,
  lastAnswer,
  type LogRow,
  readsColumn,
  warnAboutLog,
  warnAboutTrials,
} from "../log_rows.ts";
import { AMOUNT, listOfShape, maybe, shaped, TEXT } from "../shapes.ts";
import { classifyFailure, declaredStatus, endedIn, warnAboutErrors } from "../statuses.ts";
import { readTrajectory, readVerifierReason } from "./evidence.ts";

const AGENT_RUN = {
  agent_result: maybe(z.object({
    n_input_tokens: AMOUNT,
    n_cache_tokens: AMOUNT,
    n_output_tokens: AMOUNT,
    cost_usd: AMOUNT,
  })),
  agent_execution: maybe(z.object({ started_at: TEXT, finished_at: TEXT })),
  exception_info: maybe(z.object({ exception_type: z.string(), exception_message: TEXT })),
};

const RESULT = z.object({
  ...AGENT_RUN,
  id: TEXT,
  task_name: z.string(),
  task_checksum: TEXT,
  started_at: TEXT,
  agent_info: z.object({ name: z.string(), model_info: maybe(z.object({ name: TEXT })) }),
  verifier_result: maybe(z.object({ rewards: maybe(z.record(z.string(), AMOUNT)) })),
  step_results: listOfShape(z.object(AGENT_RUN)),
}).transform((result) => ({
  ...result,
  exception_info: [result, ...result.step_results].find((run) => run.exception_info)
    ?.exception_info,
}));
type Result = z.output<typeof RESULT>;

/** The agent used up its time, its context or its output. */
const OUT_OF_BUDGET = /^(AgentTimeout|(Context|Output)\w+Exceeded)Error$/;

const HARNESS = "Harbor";
const RESULT_FILE = "result.json";

export default {
  isDocument: (job) => "n_total_trials" in job && "stats" in job,
  isRow: (row) => "trial_name" in row && "task_name" in row && "agent_info" in row,
  rowLists: /^trial_results$/,
  open: harborReader,
} satisfies LogReader as LogReader;

/** Reads trials' results or, given a job's totals, those in the folders beside them. */
function harborReader(target: Target): RowReader {
  const { path } = target;
  const listed: unknown[] = [];
  return {
    add: (value) => void listed.push(value),
    async end(job) {
      const inFolders = job === undefined ? [] : await readTrialFolders(dirname(path));
      const isAlone = job === undefined && listed.length === 1 && basename(path) === RESULT_FILE;
      const found = inFolders.length > 0
        ? inFolders
        : listed.map((value) => ({ value, folder: isAlone ? dirname(path) : undefined }));
      if (found.length === 0) {
        throw new ParityError(
          "no_rows",
          `${path} holds only a Harbor job's totals, and no folder of a trial is beside it. ` +
            "Give the job's whole folder.",
          { path },
        );
      }
      const results = found.map(({ value, folder }) =>
        shaped(value, RESULT, {
          where: folder ? join(folder, RESULT_FILE) : path,
          harness: HARNESS,
        })
      );
      const trials: GradedTrial[] = [];
      for (const [i, result] of results.entries()) {
        const { folder } = found[i];
        const trial = gradedTrial(result, target);
        if (folder) Object.assign(trial.row, await evidenceColumns(folder, trial.row, target));
        trials.push(trial);
      }
      warnAboutJob(results, Object(job).n_total_trials, target);
      return writeGraded(trials, target, { headline: "reward" });
    },
  };
}

async function readTrialFolders(job: string): Promise<{ value: unknown; folder: string }[]> {
  const found = [];
  for (const name of await namesIn(job)) {
    const value = await readJsonIfExists(join(job, name, RESULT_FILE));
    if (value !== undefined) found.push({ value, folder: join(job, name) });
  }
  return found;
}

/** The error that may explain a trial's earning nothing, unless it is the agent's own doing. */
function unclearError({ exception_info, verifier_result }: Result): string | undefined {
  const type = exception_info?.exception_type;
  const hasEarned = Object.values(verifier_result?.rewards ?? {}).some(Boolean);
  return hasEarned || OUT_OF_BUDGET.test(type ?? "") ? undefined : type;
}

function gradedTrial(result: Result, target: Target): GradedTrial {
  const { agent_info: agent, exception_info: exception } = result;
  const error = unclearError(result);
  const usual = (type: string) =>
    /^Verifier|^Reward/.test(type) ? "ungraded" : classifyFailure(type);
  const model = agent.model_info?.name;
  return {
    ...OUT_OF_BUDGET.test(exception?.exception_type ?? "") && { failure: "truncated" },
    ...error && endedIn(declaredStatus(error, target) ?? usual(error)),
    grades: Object.entries(result.verifier_result?.rewards ?? {})
      .map(([name, score]) => ({ name, score })),
    row: {
      case_id: result.task_name,
      system: model ? `${agent.name}/${model}` : agent.name,
      case_hash: result.task_checksum?.slice(0, 16),
      model_used: model,
      response_id: result.id,
      timestamp: result.started_at,
      ...spendColumns(result),
      grader_reason: exception && `${exception.exception_type}: ${exception.exception_message}`,
    },
  };
}

/** A task of several steps records each apart. The counts are sums over the agent's calls. */
function spendColumns(result: Result): LogRow {
  const runs = result.agent_result ? [result] : result.step_results;
  const total = (part: (run: typeof runs[number]) => number): number | undefined =>
    sum(runs.map(part)) || undefined;
  return {
    cost_usd: total(({ agent_result }) => agent_result?.cost_usd || NaN),
    latency_ms: total(({ agent_execution: time }) =>
      parseTime(time?.finished_at ?? "") - parseTime(time?.started_at ?? "")
    ),
    ...usageCells(totalUsage(runs.map(({ agent_result: spent }) => ({
      inputTokens: spent?.n_input_tokens,
      cachedTokens: spent?.n_cache_tokens,
      outputTokens: spent?.n_output_tokens,
      calls: [],
    })))),
  };
}

async function evidenceColumns(folder: string, row: LogRow, target: Target): Promise<LogRow> {
  const reads = (...names: string[]): boolean => names.some((name) => readsColumn(target, name));
  const turns = reads("transcript", "tools_called", "output") ? await readTrajectory(folder) : null;
  const reason = reads("grader_reason") ? await readVerifierReason(folder) : undefined;
  return {
    output: lastAnswer(turns),
    ...conversationColumns(turns, target),
    grader_reason: [row.grader_reason, reason].filter(Boolean).join("\n") || undefined,
  };
}

function warnAboutJob(results: readonly Result[], planned: unknown, target: Target): void {
  const errors = results.flatMap((result) => unclearError(result) ?? []);
  warnAboutErrors(errors.filter((type) => !declaredStatus(type, target)), HARNESS, target);
  const erredButScored = results.filter((result) =>
    !unclearError(result) && result.exception_info &&
    !OUT_OF_BUDGET.test(result.exception_info.exception_type)
  );
  warnAboutTrials(
    target,
    "scored_despite_error",
    erredButScored.length,
    "scored despite an error; the score stands.",
  );
  if (results.length < Number(planned)) {
    const text = `it holds ${integer(results.length)} of ${
      count(Number(planned), "planned trial")
    }.`;
    warnAboutLog(target, "unfinished_run", text);
  }
}
