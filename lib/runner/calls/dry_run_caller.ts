import { ASSUMED_OUTPUT_TOKENS, type Spending } from "../../results/runner.ts";
import type { Call, Halt, PricedAttempt } from "./call.ts";
import { type Caller, recall, type SecondChance, spendingFor } from "./caller.ts";
import type { Journal } from "./journal.ts";
/** For estimates only: reservations count a token for every byte. */
export const CHARACTERS_PER_TOKEN = 4;

/** Sends nothing: it counts and prices each call that the journal lacks, and makes up its reply. */
export class DryRunCaller implements Caller {
  readonly isDryRun = true;
  readonly spending: Map<string, Spending> = new Map();
  halted: Halt | undefined;
  #journal: Journal;
  #rule: { maxAttempts: number; chance: SecondChance };
  #known = new Map<string, Promise<PricedAttempt[]>>();

  constructor(journal: Journal, rule: { maxAttempts: number; chance: SecondChance }) {
    this.#journal = journal;
    this.#rule = rule;
  }

  halt(halt: Halt): void {
    this.halted ??= halt;
  }

  call(call: Call, failed = 0): Promise<PricedAttempt[]> {
    if (!this.#known.has(call.key)) this.#known.set(call.key, this.#assume(call, failed));
    return this.#known.get(call.key)!;
  }

  async #assume(call: Call, failed: number): Promise<PricedAttempt[]> {
    const rule = { ...this.#rule, allowed: this.#rule.maxAttempts - failed };
    const { attempts, isSettled } = recall(this, call, this.#journal.attempts(call.key), rule);
    if (isSettled) return attempts;
    const tokens = this.#journal.mean(call.target, "outputTokens");
    const cost = call.estimate(tokens) ?? this.#journal.mean(call.target, "costUsd") ?? null;
    const ceiling = await call.ceiling();
    const account = spendingFor(this, call.target);
    account.calls++;
    account.spent += cost ?? 0;
    account.unpriced += Number(cost === null);
    account.ceiling = account.ceiling === null || typeof ceiling === "string"
      ? null
      : account.ceiling + ceiling;
    // As long as the likely answer, for graders to read, and like no other answer.
    const text = call.key.padEnd((tokens ?? ASSUMED_OUTPUT_TOKENS) * CHARACTERS_PER_TOKEN, ".");
    return [{ at: "", cost, reply: { status: "ok", text, isAssumed: true } }];
  }
}
