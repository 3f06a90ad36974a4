import type { Notice } from "../../core/notice.ts";
import type { ModelPrice } from "../../models/price.ts";
import type { PricedAttempt } from "../calls/call.ts";
import type { Caller } from "../calls/caller.ts";
import type { Case } from "../plan/cases.ts";
import type { SystemSpec } from "../plan/system_schema.ts";

/** Anything that the runner calls: a system, a grader, a judge or a drafter. */
export interface Callee {
  /** The environment variables that hold its secrets. */
  variables: readonly string[];
  warnings: readonly Notice[];
  price: ModelPrice | undefined;
  /** What stands in the way of calling it, as messages. */
  problems(hasBudget: boolean): Promise<string[]>;
}

/** A system's settings, with the files that they name read in. */
export interface Setup {
  name: string;
  spec: SystemSpec;
  prompt?: string;
  schema?: object;
}

/** Something that answers cases. */
export interface System extends Callee, Setup {
  /** All that can change its answers: for the cache key and the snapshot. */
  identity: object;
  /**
   * The attempts of one trial, of which the last counts. None if there is no such answer on record.
   * In a conversation, `failed` of the trial's attempts were used up by earlier steps.
   */
  answer(caller: Caller, item: Case, trial: number, failed?: number): Promise<PricedAttempt[]>;
  /** The likely dollars of one answer with this many output tokens; `null` if that is unknown. */
  estimate(item: Case, outputTokens?: number): number | null;
  /** The most that one attempt can cost, where a price and an output limit settle that. */
  ceiling?(item: Case): Promise<number | undefined>;
  /** For a model: the body of its first request on a case, which is built and not sent. */
  requestBody?(item: Case): Promise<string | undefined>;
}
