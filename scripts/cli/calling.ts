import { ParityError } from "../../lib/core/error.ts";
import { dollars, duration, integer } from "../../lib/core/format.ts";
import type { Warned } from "../../lib/core/notice.ts";
import type { Bill } from "../../lib/results/runner.ts";
import type { CallOptions, Progress } from "../../lib/runner/calls/session.ts";
import { stopSentences } from "../../lib/views/runner/bill.ts";
import type { Wording } from "../../lib/views/wording.ts";
import type { ExitCode } from "./command.ts";
import { number, text, toggle } from "./flags.ts";
import { print, printJson } from "./output.ts";
import { type ProgressBar, progressBar } from "./progress.ts";

/** The flags of every command that calls models. */
export const CALL_FLAGS = {
  dryRun: toggle("Estimate calls and dollars, and call nothing"),
  budget: number("DOLLARS", "The most that this command may spend on the output folder, in all"),
  out: text("FOLDER", "For the journal and the tables (default: out/NAME beside the run file)"),
  concurrency: number("N", "Calls at once (default: the run file's, or 8)"),
  retryFailed: toggle("Give calls that ran out of attempts another round"),
};

export const LIMIT_FLAG = { limit: number("N", "Only this many cases, drawn by the seed") };

/**
 * Runs a job with a progress bar, and prints its result. The first Ctrl-C lets the calls under way
 * finish, since they are paid for. Work that stopped short exits with 2, or with 1 for harm.
 */
export async function calling<Result extends Warned & { bill: Bill }>(
  job: (options: Pick<CallOptions, "signal" | "onProgress">) => Promise<Result>,
  word: (result: Result) => Wording,
  flags: { json?: boolean },
): Promise<{ result: Result; code: ExitCode }> {
  const stopper = new AbortController();
  // Made on first use: it reads the environment, and the job asks for that once and for all.
  let bar: ProgressBar | undefined;
  const interrupt = (): void => {
    if (stopper.signal.aborted) Deno.exit(130);
    bar?.done();
    console.error("Waiting for the calls under way. Press Ctrl-C again to drop them.");
    stopper.abort();
  };
  Deno.addSignalListener("SIGINT", interrupt);
  // Standard output is the result's, whatever the user's own checks print.
  const { log, info } = console;
  console.log = console.info = console.error;
  const result = await job({
    signal: stopper.signal,
    onProgress: (progress) =>
      (bar ??= progressBar()).update(progress.done / progress.total, progressText(progress)),
  }).finally(() => {
    Deno.removeSignalListener("SIGINT", interrupt);
    Object.assign(console, { log, info });
    bar?.done();
  });

  const reason = result.bill.stopped?.reason;
  if (reason === "blocked") {
    if (flags.json) printJson(result);
    throw new ParityError("not_ready", stopSentences(result.bill)[0]);
  }
  print(result, word, flags);
  return { result, code: reason === undefined ? 0 : reason === "harm" ? 1 : 2 };
}

/** What stands beside the bar. */
export function progressText({ done, total, spent, millisecondsLeft: left }: Progress): string {
  const time = left === null ? "" : `, ${duration(Math.max(1000, left))} left`;
  return `${integer(done)} of ${integer(total)}, ${dollars(spent)} spent${time}`;
}
