import { setTimeout as sleep } from "node:timers/promises";
import { dollars, duration } from "../../core/format.ts";
import type { Spending } from "../../results/runner.ts";
import type { RetryRule } from "../plan/run_file.ts";
import type { Redactor } from "./secrets.ts";
import { Budget } from "./budget.ts";
import {
  type Attempt,
  type Call,
  type Failure,
  failureSummary,
  Fault,
  Halt,
  type PricedAttempt,
} from "./call.ts";
import {
  type Caller,
  priced,
  recall,
  type SecondChance,
  spendingFor,
  wantsAttempt,
} from "./caller.ts";
import type { Journal } from "./journal.ts";
import { shownId } from "../../table/free_text.ts";

/** A target that is given up on for this many cases in a row is down, or wrongly set up. */
const OUTAGE_CASES = 5;
const LONGEST_BACKOFF_MS = 30_000;

/** What a caller that really calls needs. */
export interface LiveOptions {
  command: string;
  journal: Journal;
  retry: RetryRule;
  chance: SecondChance;
  budget?: number;
  redact: Redactor;
  /** Is waited for before each request is sent. */
  beforeSend?(call: Call): Promise<void>;
}

/** Makes each call at most once, within the budget, and retries infrastructure faults. */
export class LiveCaller implements Caller {
  readonly isDryRun = false;
  readonly spending: Map<string, Spending> = new Map();
  halted: Halt | undefined;
  #options: LiveOptions;
  #budget: Budget | undefined;
  #known = new Map<string, Promise<PricedAttempt[]>>();
  #notBefore = new Map<string, number>();
  #givenUp = new Map<string, Set<string>>();
  #sleepers = new Set<AbortController>();

  constructor(options: LiveOptions) {
    this.#options = options;
    const { budget, journal, command } = options;
    if (budget !== undefined) this.#budget = new Budget(budget, journal.charged(command));
  }

  halt(halt: Halt): void {
    this.halted ??= new Halt(halt.reason, this.#options.redact.suspected(halt.message));
    for (const sleeper of this.#sleepers) sleeper.abort();
  }

  call(call: Call, failed = 0): Promise<PricedAttempt[]> {
    if (!this.#known.has(call.key)) this.#known.set(call.key, this.#settle(call, failed));
    return this.#known.get(call.key)!;
  }

  async #settle(call: Call, failed: number): Promise<PricedAttempt[]> {
    const { journal, retry, chance } = this.#options;
    const allowed = retry.max_attempts - failed;
    const past = journal.attempts(call.key);
    const { attempts, isSettled, from, left } = recall(this, call, past, { allowed, chance });
    if (isSettled) return attempts;
    while (wantsAttempt(attempts.slice(from), left)) {
      const backoff = retry.backoff_seconds * 1000 * 2 ** (attempts.length - from - 1);
      const needsBackoff = attempts.length > from && attempts.at(-1)!.failure!.waitMs === undefined;
      if (needsBackoff) await this.#wait(Math.min(LONGEST_BACKOFF_MS, backoff) * jitter());
      attempts.push(await this.#attempt(call));
    }
    const { failure } = attempts.at(-1)!;
    if (failure) spendingFor(this, call.target).failed++;
    this.#watchForOutage(call, failure);
    return attempts;
  }

  async #attempt(call: Call): Promise<PricedAttempt> {
    const { journal, command } = this.#options;
    const { key, target } = call;
    if (this.halted) throw this.halted;
    const ceiling = await call.ceiling();
    const held = typeof ceiling === "number" ? ceiling : 0;
    await this.#reserve(ceiling);
    let [charged, attempt]: [number, Attempt?] = [0];
    let detail: string | undefined;
    try {
      for (let left; !this.halted && (left = this.#pauseLeft(target)) > 0;) await this.#wait(left);
      if (this.halted) throw this.halted;
      await this.#options.beforeSend?.(call);
      journal.add({ type: "begin", command, key, held });
      try {
        attempt = await this.#perform(call);
        const result = priced(call, attempt);
        charged = result.cost ?? held;
        this.#enter(call, result, ceiling);
        // Ctrl-C also reaches the commands under way, and that is no fault of theirs.
        if (attempt.failure && this.#isInterrupted()) attempt = undefined;
        if (!attempt) throw this.halted;
        return result;
      } catch (error) {
        if (!(error instanceof Halt && error.isFree)) charged = held;
        if (error instanceof Halt) {
          detail = this.#options.redact.suspected(error.detail?.slice(0, 500));
        }
        throw error;
      } finally {
        const subject = shownId(call.subject);
        journal.add({ type: "end", command, key, target, subject, charged, attempt, detail });
      }
    } catch (error) {
      if (error instanceof Halt) this.halt(error);
      throw error;
    } finally {
      this.#budget?.settle(held, charged);
    }
  }

  async #reserve(ceiling: number | string): Promise<void> {
    const budget = this.#budget;
    if (!budget) return;
    if (typeof ceiling === "string") this.halt(new Halt("blocked", ceiling));
    else if (await budget.reserve(ceiling)) return;
    else {
      const message = `The budget of ${dollars(budget.limit)} cannot cover another call: ` +
        `${dollars(budget.spent)} is used, and the next could cost ${dollars(ceiling)}.`;
      this.halt(new Halt("budget", message));
    }
    throw this.halted;
  }

  async #perform(call: Call): Promise<Attempt> {
    const { retry: { timeout_seconds: seconds }, redact } = this.#options;
    const at = new Date().toISOString();
    const start = performance.now();
    const controller = new AbortController();
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => {
      const summary = `no answer within ${duration(seconds * 1000)}`;
      late.reject(new Fault("timeout", summary, { summary }));
      controller.abort();
    }, seconds * 1000);
    const elapsed = (): number => Math.round(performance.now() - start);
    try {
      const reply = await Promise.race([call.perform(controller.signal), late.promise]);
      return { at, latencyMs: reply.latencyMs ?? elapsed(), reply: redact.known(reply) };
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const failure = redact.suspected(error.failure);
      failure.message = failure.message.slice(0, 500);
      return { at, latencyMs: elapsed(), failure, reply: redact.known(error.paidFor) };
    } finally {
      clearTimeout(timer);
    }
  }

  /** Enters an attempt in the accounts, and acts on what it says of later calls. */
  #enter({ target }: Call, { cost, failure }: PricedAttempt, ceiling: number | string): void {
    const account = spendingFor(this, target);
    account.calls++;
    account.spent += cost ?? 0;
    account.unpriced += Number(cost === null);
    if (this.#budget && cost !== null && cost > Number(ceiling) * (1 + 1e-9)) {
      const message = `A call of ${target} cost ${dollars(cost)}, more than the ` +
        `${dollars(Number(ceiling))} set aside, so the budget cannot be kept. Raise its ` +
        "max_cost_per_call, or check its price.";
      this.halt(new Halt("blocked", message));
    }
    const waitMs = failure?.waitMs;
    if (waitMs === undefined) return;
    this.#notBefore.set(target, performance.now() + Math.max(waitMs, this.#pauseLeft(target)));
    if (waitMs <= this.#options.retry.longest_wait_seconds * 1000) return;
    const message = `${target} asks for a pause of ${duration(waitMs)}, which is longer than ` +
      "retry.longest_wait_seconds. Wait that long.";
    this.halt(new Halt("blocked", message));
  }

  #watchForOutage({ target, subject }: Call, failure: Failure | undefined): void {
    if (!failure) return void this.#givenUp.delete(target);
    const cases = this.#givenUp.get(target) ?? new Set();
    this.#givenUp.set(target, cases.add(subject));
    if (cases.size < OUTAGE_CASES) return;
    const message =
      `${target} failed on ${OUTAGE_CASES} cases in a row (${failureSummary(failure)}). ` +
      "Fix that first.";
    this.halt(new Halt("blocked", message));
  }

  #isInterrupted(): boolean {
    return this.halted?.reason === "interrupted";
  }

  #pauseLeft(target: string): number {
    return (this.#notBefore.get(target) ?? 0) - performance.now();
  }

  /** Ends early when work stops. */
  async #wait(milliseconds: number): Promise<void> {
    if (this.halted) return;
    const sleeper = new AbortController();
    this.#sleepers.add(sleeper);
    await sleep(Math.ceil(milliseconds), undefined, sleeper).catch(() => {});
    this.#sleepers.delete(sleeper);
  }
}

/** Keeps calls that failed together from coming back together. */
function jitter(): number {
  return 0.75 + Math.random() / 4;
}
