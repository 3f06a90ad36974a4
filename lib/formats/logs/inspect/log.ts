import { listOf, ParityError, quote } from "../../../core/error.ts";
import { count, integer } from "../../../core/format.ts";
import { option } from "../../../core/notice.ts";
import { byText } from "../../../core/order.ts";
import { isObject } from "../../json/lines.ts";
import type { LogFacts, LogReader, RowReader, Target } from "../../target.ts";
import {
  checkCells,
  choose,
  type LogRow,
  warnAboutLog,
  warnAboutTrials,
  writeRows,
} from "../log_rows.ts";
import { shaped } from "../shapes.ts";
import { assignStatuses, type LoggedOutcome } from "../statuses.ts";
import { parseSample, parseScore, type SampleTrial } from "./sample.ts";
import { HEADER, type Header, SAMPLE } from "./shapes.ts";

export default {
  isDocument: ({ eval: run }) => isObject(run) && "task" in run && "model" in run,
  rowLists: /^samples$/,
  ignoredLists: /^reductions$/,
  open: inspectReader,
} satisfies LogReader as LogReader;

/** Reads the samples of an Inspect log, and then the rest of it. */
export function inspectReader(target: Target): RowReader {
  const trials: SampleTrial[] = [];
  const harness = "Inspect";
  return {
    add(sample) {
      const where = `${target.path}, sample ${trials.length + 1}`;
      trials.push(parseSample(shaped(sample, SAMPLE, { where, harness }), target));
    },
    end: (log) => writeLog(shaped(log, HEADER, { where: target.path, harness }), trials, target),
  };
}

function writeLog(header: Header, trials: SampleTrial[], target: Target): LogFacts {
  const { task, model } = header.eval;
  const scorers = listScorers(header, trials, target.path);
  const scorer = choose("scorer", scorers, target);
  const checks = scorers.filter((name) => name !== scorer && isPassFail(name, trials));
  trials.sort((a, b) =>
    (typeof a.id === "number" && typeof b.id === "number"
      ? a.id - b.id
      : byText(`${a.id}`, `${b.id}`)) || a.epoch - b.epoch
  );
  const outcomes = trials.map((trial): LoggedOutcome =>
    trial.isInvalidated ? {} : { ...trial, score: requireScore(trial, scorer, target.path) }
  );
  const statuses = assignStatuses(outcomes, target);
  const rows = trials.map(({ id, epoch, columns, values, reasons }, i): LogRow => {
    return {
      case_id: id,
      system: model,
      trial: epoch,
      score: outcomes[i].score ?? null,
      status: statuses[i],
      ...columns,
      task,
      grader_reason: reasons.get(scorer),
      ...checkCells(
        checks.map((name) => ({
          name,
          passed: parseScore(values.get(name)),
          reason: reasons.get(name),
        })),
      ),
    };
  });
  writeRows(rows, target);
  warnAboutRun(header, trials, target);
  const erredButScored = trials.filter(({ error }, i) => error && rows[i].score !== null);
  warnAboutTrials(
    target,
    "scored_despite_error",
    erredButScored.length,
    "scored despite an error; the score stands.",
  );
  return { takes: ["scorer"], task, scoredBy: `scorer ${scorer}` };
}

function listScorers(header: Header, trials: readonly SampleTrial[], path: string): string[] {
  if (trials.length === 0) {
    throw new ParityError(
      "no_rows",
      `${path} has no samples, and totals alone cannot be paired. Its status is ` +
        `${listOf([header.status ?? "started"])}. Run the task again without --no-log-samples.`,
      { path },
    );
  }
  const names = [...new Set(trials.flatMap(({ values }) => [...values.keys()]))];
  // A scorer that gives dictionaries gives a bare NaN for a sample that it leaves unscored.
  const scorers = names.filter((name) =>
    !names.some((other) => other.startsWith(`${name}.`)) ||
    trials.some(({ values }) => parseScore(values.get(name)) !== undefined)
  );
  if (scorers.length > 0) return scorers;
  const errors = trials.filter(({ error }) => error).length;
  throw new ParityError(
    "no_rows",
    `${path} has ${count(trials.length, "sample")} and no scores. ` +
      (errors > 0
        ? `${integer(errors)} ended in an error: finish the run with inspect eval-retry.`
        : "Score it with inspect score."),
    { path, errors },
  );
}

function requireScore(
  { id, epoch, values }: SampleTrial,
  scorer: string,
  path: string,
): number | undefined {
  const score = parseScore(values.get(scorer));
  if (!Number.isNaN(score)) return score;
  throw new ParityError(
    "invalid_cell",
    `${path}, sample ${quote(id)}, epoch ${epoch}: ${listOf([scorer])} gave ` +
      `${quote(values.get(scorer))}, which is not a score. A score is C, P, I, N, yes, no or a ` +
      `number. Choose another scorer with ${option("scorer")}, or score the log again.`,
    { path, id, epoch },
  );
}

function isPassFail(scorer: string, trials: readonly SampleTrial[]): boolean {
  return trials.every(({ values }) => [0, 1, undefined].includes(parseScore(values.get(scorer))));
}

function warnAboutRun(
  { status = "started", eval: run }: Header,
  trials: SampleTrial[],
  target: Target,
): void {
  const { dataset, config } = run;
  const samples = dataset?.sample_ids?.length ?? (config?.limit ? undefined : dataset?.samples);
  const planned = (samples ?? 0) * (config?.epochs ?? 1);
  if (status !== "success") {
    const ending = status === "cancelled"
      ? "was cancelled"
      : status === "error"
      ? "failed"
      : "did not finish";
    warnAboutLog(
      target,
      "unfinished_run",
      `the run ${ending}, so its samples may not be a fair share of the task.`,
    );
  }
  if (trials.length < planned) {
    warnAboutLog(
      target,
      "unfinished_run",
      `it holds ${integer(trials.length)} of ${count(planned, "planned trial")}.`,
    );
  }
  if ((config?.epochs ?? 1) > 1 && (config?.epochs_reducer?.[0] ?? "mean") !== "mean") {
    warnAboutLog(
      target,
      "other_reducer",
      "epochs are averaged here, so means differ from those of the task's reducer.",
    );
  }
  const having = (name: keyof SampleTrial): number => trials.filter((trial) => trial[name]).length;
  warnAboutTrials(
    target,
    "invalidated_trials",
    having("isInvalidated"),
    "marked invalid, and left out as ungraded.",
  );
  warnAboutTrials(
    target,
    "cached_trials",
    having("isCached"),
    "answered from Inspect's cache; the time is unknown.",
  );
  warnAboutTrials(
    target,
    "retried_trials",
    having("wasRetried"),
    "retried after an error; only the last try is scored, and the others' cost counts " +
      "against a saving.",
  );
}
