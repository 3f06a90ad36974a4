import { option } from "../../core/notice.ts";
import { errorCause } from "../../models/provider_errors.ts";
import { fixedWord } from "../../table/cells.ts";
import { OUTPUT_FAILURES, type Status } from "../../trials/schema/status.ts";
import type { Target } from "../target.ts";
import { warnAboutTrials } from "./log_rows.ts";

/** What a harness says of one trial. */
export interface LoggedOutcome {
  score?: number;
  /** How the trial broke. */
  error?: Status;
  /** How its output fell short. */
  failure?: Status;
  /** The model gave no text, so whatever was scored is no answer. */
  isBlank?: boolean;
}

/** The infrastructure failure that an error's message describes. */
export function classifyFailure(message: string): Status {
  if (/\b429\b|rate.?limit|too many requests/i.test(message)) return "rate_limit";
  if (/timeout|timed.?out/i.test(message)) return "timeout";
  if (/connect|ECONN|ENOTFOUND|socket|fetch failed/i.test(message)) return "connection_error";
  return "provider_error";
}

/**
 * The status of a call to the system itself that failed. As in the runner, an input that was
 * filtered or too long counts against the system.
 */
export function failedCallStatus(message: string): Status {
  const cause = errorCause(message);
  return cause === "refused" || cause === "truncated" ? cause : classifyFailure(message);
}

/** A trial that ended in this status. After an output failure, there is no answer to score. */
export function endedIn(status: Status): Omit<LoggedOutcome, "score"> {
  if (status === "ok") return {};
  const isOwnFault = OUTPUT_FAILURES.some((failure) => failure === status);
  return isOwnFault ? { failure: status, isBlank: true } : { error: status };
}

/** What the user says that a tool's word for an error means, if anything. */
export function declaredStatus(word: string, { options }: Target): Status | undefined {
  const [, ours] = Object.entries(options.status ?? {})
    .find(([theirs]) => fixedWord(theirs) === fixedWord(word)) ?? [];
  return ours === undefined ? undefined : fixedWord(ours) as Status;
}

/** Warns of errors that a tool counts as failures without saying whose fault they were. */
export function warnAboutErrors(words: readonly string[], tool: string, target: Target): void {
  const meanings = [...new Set(words)].map((word) => `${word}=empty`).join(",");
  warnAboutTrials(
    target,
    "errors_left_out",
    words.length,
    `ended by an error that may not be the system's fault. ${tool} scores that 0; here it is ` +
      "left out of the mean, and counts against a pass. To score it 0, say " +
      `${option("status", meanings)}.`,
  );
}

/**
 * The status of each trial. An answer that was cut short and still earned more than the worst score
 * keeps it, as in the harness's own mean: a task may ask for one token, or give an agent a budget.
 */
export function assignStatuses(outcomes: readonly LoggedOutcome[], target: Target): Status[] {
  const { range = [0, 1], lowerIsBetter } = target.options;
  const worst = range[lowerIsBetter ? 1 : 0];
  let kept = 0;
  let lowered = 0;
  const statuses = outcomes.map(({ score, error, failure, isBlank }): Status => {
    if (score === undefined) return error ?? failure ?? "ungraded";
    if (failure === undefined || score === worst) return failure ?? "ok";
    if (isBlank) lowered++;
    else kept++;
    return isBlank ? failure : "ok";
  });
  warnAboutTrials(
    target,
    "cut_short_but_scored",
    kept,
    "cut short by a limit or a filter, yet scored above the worst; the harness's score stands.",
  );
  warnAboutTrials(
    target,
    "blank_but_scored",
    lowered,
    "stopped with no answer, yet scored by the harness; here that scores the worst.",
  );
  return statuses;
}
