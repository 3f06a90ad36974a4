import { basename, join, resolve } from "node:path";
import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { optionNames, requireNumber } from "../../core/options.ts";
import { lockFile, statIfExists, withFile, writeWhole } from "../../io/files.ts";
import { hashFile, hashJson, sha256 } from "../../io/hash.ts";
import type { Bill, Spending } from "../../results/runner.ts";
import { sum } from "../../stats/descriptive.ts";
import type { Plan } from "../plan/plan.ts";
import { RUN_LIMITS } from "../plan/run_file.ts";
import { type Redactor, redactorFor } from "./secrets.ts";
import type { Callee } from "../systems/system.ts";
import { Halt } from "./call.ts";
import type { Caller } from "./caller.ts";
import { DryRunCaller } from "./dry_run_caller.ts";
import { Journal, JOURNAL_FILE } from "./journal.ts";
import { LiveCaller } from "./live_caller.ts";
import { disclosureRecorder } from "./study_ledger.ts";
import { FOLDER_LOCK } from "../../study/custody/journal_file.ts";

/** How far work has come. */
export interface Progress {
  /** Pieces of work finished. */
  done: number;
  /** Pieces of work in all. */
  total: number;
  /** Known dollars spent since the start. */
  spent: number;
  /** From the pace of the calls so far; `null` before there are any. */
  millisecondsLeft: number | null;
}

/** What every command that calls models takes. */
export interface CallOptions {
  /** The folder for the journal and the tables. Default: `out/NAME` beside the run file. */
  out?: string;
  /** The most dollars that this command may spend on that folder, earlier runs included. */
  budget?: number;
  /** Count and price the calls, and make none. */
  dryRun?: boolean;
  /** Calls in flight at once. */
  concurrency?: number;
  /** Give calls that ran out of attempts another round. */
  retryFailed?: boolean;
  /** Stops new calls; those under way are finished and kept. */
  signal?: AbortSignal;
  /** Called as each piece of work ends. */
  onProgress?(progress: Progress): void;
}

export const CALL_OPTIONS: readonly string[] = optionNames<CallOptions>()(
  "out",
  "budget",
  "dryRun",
  "concurrency",
  "retryFailed",
  "signal",
  "onProgress",
);

/** One command's hold on an output folder. */
export interface Session extends AsyncDisposable {
  caller: Caller;
  folder: string;
  redact: Redactor;
  /** The session's own warnings, then those of these that apply, with secrets hidden. */
  warnings(more: readonly (Notice | false)[]): Notice[];
  /** Works through the items, a bounded number at once, until all are done or work stops. */
  each<T>(items: readonly T[], work: (item: T, index: number) => Promise<void>): Promise<void>;
  /** Writes a table, and returns its path. A version that a person edited is kept beside it. */
  write(name: string, content: string): Promise<string>;
  bill(): Bill;
}

/** Refuses, before anything is spent or recorded, what could only fail later. */
async function requireReady(
  callees: readonly Callee[],
  options: CallOptions,
): Promise<void> {
  const { budget, concurrency, dryRun } = options;
  if (budget !== undefined) requireNumber(option("budget"), budget, { least: 0 });
  if (concurrency !== undefined) {
    const rule = { least: 1, most: RUN_LIMITS.concurrency, whole: true };
    requireNumber(option("concurrency"), concurrency, rule);
  }
  if (dryRun) return;
  const problems = await Promise.all(callees.map((one) => one.problems(budget !== undefined)));
  if (problems.flat().length > 0) {
    throw new ParityError("not_ready", [...new Set(problems.flat())].join("\n"));
  }
}

/** Locks the output folder, opens its journal and pins the snapshot. A dry run writes nothing. */
export async function openSession(
  plan: Plan,
  job: { command: string; callees: readonly Callee[]; snapshot: object; isRepeat?: boolean },
  options: CallOptions,
): Promise<Session> {
  const { command, callees } = job;
  const { budget, dryRun = false, retryFailed = false, signal } = options;
  const { retry } = plan.spec;
  await requireReady(callees, options);
  const folder = resolve(options.out ?? plan.out);
  const redact = redactorFor(callees.flatMap(({ variables }) => variables));

  await using stack = new AsyncDisposableStack();
  if (!dryRun) stack.use(await lockFolder(folder));
  const journal = stack.use(await Journal.open(join(folder, JOURNAL_FILE), { write: !dryRun }));
  const pinned = redact.suspected({
    format: "parity-snapshot",
    version: 1,
    command,
    retry,
    ...job.snapshot,
  });
  const snapshot = join(folder, "snapshots", `${command}-${hashJson(pinned).slice(0, 12)}.json`);
  if (!dryRun && !await statIfExists(snapshot)) {
    const pinnedAt = new Date().toISOString();
    await writeWhole(snapshot, `${JSON.stringify({ ...pinned, pinnedAt }, null, 2)}\n`);
  }

  const chance = job.isRepeat ? "remaining" : retryFailed ? "new_round" : "none";
  const beforeSend = dryRun ? undefined : await disclosureRecorder(plan, { command, folder });
  const caller = dryRun
    ? new DryRunCaller(journal, { maxAttempts: retry.max_attempts, chance })
    : new LiveCaller({ command, journal, retry, chance, budget, redact, beforeSend });
  const interrupt = (): void => caller.halt(new Halt("interrupted", "Stopped on request."));
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);
  stack.defer(() => signal?.removeEventListener("abort", interrupt));

  const warnings = new Set([...plan.warnings, ...callees.flatMap(({ warnings }) => warnings)]);
  if (journal.unanswered(command) > 0) {
    warnings.add(
      notice(
        "calls_lost",
        `An earlier ${command} was killed with ` +
          `${count(journal.unanswered(command), "call")} under way. Their answers never ` +
          "arrived, so they are asked again; the budget counts both.",
        { command },
      ),
    );
  }
  const total = (key: Exclude<keyof Spending, "target" | "ceiling">): number =>
    sum([...caller.spending.values()].map((account) => account[key]));
  const held = stack.move();
  return {
    caller,
    folder,
    redact,
    warnings: (more) => redact.suspected([...warnings, ...more.filter((text) => text !== false)]),
    [Symbol.asyncDispose]: () => held.disposeAsync(),
    each: (items, work) =>
      inParallel(items, work, {
        caller,
        concurrency: options.concurrency ?? plan.spec.concurrency,
        report: (progress) => options.onProgress?.({ ...progress, spent: total("spent") }),
        calls: () => total("calls"),
      }),
    async write(name, content) {
      const path = resolve(folder, name);
      const found = await statIfExists(path) && await hashFile(path);
      if (found && !journal.written.has(found)) {
        const kept = path.replace(/(\.\w+)?$/, `.edited-${found.slice(0, 8)}$1`);
        await withFile(path, () => Deno.rename(path, kept));
        warnings.add(
          notice(
            "edited_table",
            `${name} had been changed by hand. That version is now ${basename(kept)}.`,
            { name },
          ),
        );
      }
      journal.add({ type: "wrote", hash: sha256(content) });
      await writeWhole(path, content);
      return path;
    },
    bill: () => ({
      dryRun,
      budget: budget ?? null,
      calls: total("calls"),
      spent: total("spent"),
      unpriced: total("unpriced"),
      reused: total("reused"),
      reusedCost: total("reusedCost"),
      failed: total("failed"),
      targets: [...caller.spending.values()]
        .map((account) => ({ ...account, ceiling: dryRun ? account.ceiling : null })),
      stopped: caller.halted
        ? { reason: caller.halted.reason, message: caller.halted.message }
        : null,
      snapshot: dryRun ? null : snapshot,
    }),
  };
}

async function lockFolder(folder: string): Promise<AsyncDisposable> {
  await withFile(folder, () => Deno.mkdir(folder, { recursive: true }));
  const lock = await lockFile(join(folder, FOLDER_LOCK), { wait: false });
  if (lock) return lock;
  throw new ParityError(
    "locked",
    `Another runner is working in ${folder}, and two would pay for the same calls. Wait for it ` +
      "to end, or stop it.",
    { folder },
  );
}

/** What `inParallel` works with. */
export interface Pool {
  caller: Caller;
  concurrency: number;
  /** How many requests have been answered so far. */
  calls(): number;
  report(progress: { done: number; total: number; millisecondsLeft: number | null }): void;
}

/**
 * Starts the items in order, `concurrency` at a time. Whatever goes wrong, work under way ends
 * before this does. After a halt the remaining items still get what the journal has of them, so
 * that a table never loses the rows that an earlier run gave it.
 */
export async function inParallel<T>(
  items: readonly T[],
  work: (item: T, index: number) => Promise<void>,
  { caller, concurrency, calls, report }: Pool,
): Promise<void> {
  const start = performance.now();
  const callsBefore = calls();
  const errors: unknown[] = [];
  let next = 0;
  let done = 0;
  let recalled = 0;
  const worker = async (): Promise<void> => {
    while (next < items.length && errors.length === 0) {
      try {
        await work(items[next], next++);
      } catch (error) {
        if (!(error instanceof Halt)) errors.push(error);
        caller.halt(error instanceof Halt ? error : new Halt("blocked", `${error}`));
        continue;
      }
      done++;
      // What the journal answers at once says nothing of the pace.
      if (calls() === callsBefore) recalled = done;
      const pace = done === recalled ? null : (performance.now() - start) / (done - recalled);
      report({ done, total: items.length, millisecondsLeft: pace && pace * (items.length - done) });
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, items.length) }, worker));
  if (errors.length > 0) throw errors[0];
}
