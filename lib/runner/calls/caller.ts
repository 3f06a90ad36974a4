import type { Spending } from "../../results/runner.ts";
import type { Attempt, Call, Halt, PricedAttempt } from "./call.ts";

/** Where every call that may cost money goes through. */
export interface Caller {
  readonly isDryRun: boolean;
  readonly spending: Map<string, Spending>;
  /** Why work has stopped, if it has. */
  readonly halted: Halt | undefined;
  /** A call's attempts, of which the last counts. `failed` of its trial's attempts are used up. */
  call(call: Call, failed?: number): Promise<PricedAttempt[]>;
  halt(halt: Halt): void;
}

/** A target's line in the accounts, which is opened if need be. */
export function spendingFor({ spending }: Caller, target: string): Spending {
  const blank = {
    target,
    calls: 0,
    spent: 0,
    unpriced: 0,
    reused: 0,
    reusedCost: 0,
    failed: 0,
    ceiling: 0,
  };
  if (!spending.has(target)) spending.set(target, blank);
  return spending.get(target)!;
}

/** Prices follow today's run file, so that correcting one corrects earlier calls too. */
export function priced(call: Call, attempt: Attempt): PricedAttempt {
  const { reply, failure, at } = attempt;
  return { ...attempt, cost: reply ? call.price(reply, at) : failure!.isFree ? 0 : null };
}

/** Whether a call with these attempts behind it gets another, out of `allowed`. */
export function wantsAttempt(attempts: readonly Attempt[], allowed: number): boolean {
  const last = attempts.at(-1);
  return !last || (last.failure?.canRetry === true && attempts.length < allowed);
}

/**
 * What becomes of a call that was given up on: nothing, a fresh round, or the rest of its attempts.
 */
export type SecondChance = "none" | "new_round" | "remaining";

/**
 * What the journal has of a call, priced, and entered in the accounts if it settles the call.
 * Otherwise the attempts after the first `from` form a round of at most `left`.
 */
export function recall(
  caller: Caller,
  call: Call,
  past: readonly Attempt[],
  { allowed, chance }: { allowed: number; chance: SecondChance },
): { attempts: PricedAttempt[]; isSettled: boolean; from: number; left: number } {
  const attempts = past.map((attempt) => priced(call, attempt));
  const isOver = !wantsAttempt(past, allowed);
  // Earlier steps of the trial may have used up all its attempts, and a round still has one.
  const round = Math.max(1, allowed);
  const again = { none: 0, new_round: round, remaining: allowed - past.length }[chance];
  const startsAgain = isOver && again > 0 && past.at(-1)!.failure !== undefined;
  const isSettled = isOver && !startsAgain;
  if (isSettled) {
    const account = spendingFor(caller, call.target);
    account.reused++;
    account.failed += Number(past.at(-1)!.failure !== undefined);
    for (const { cost } of attempts) account.reusedCost += cost ?? 0;
  }
  return {
    attempts,
    isSettled,
    from: startsAgain ? past.length : 0,
    left: startsAgain ? again : allowed,
  };
}
