import { totalUsage, type Usage } from "../../models/usage.ts";
import { type StopReason, totalCost } from "../../results/runner.ts";
import type { INFRASTRUCTURE_FAILURES, OUTPUT_FAILURES } from "../../trials/schema/status.ts";
import type { Turn } from "../../trials/transcript.ts";
import type { Message } from "../plan/chat.ts";
import type { FixtureList } from "../plan/run_file_type.ts";

/** One wording of one case. */
export interface Case {
  id: string;
  variant: string;
  family: string;
  input: string;
  /** Every column that is not blank, as text. */
  fields: Readonly<Record<string, string>>;
  fixtures?: Record<string, FixtureList>;
  /** What production answered, for a case from a log. */
  logged?: Reply;
  /** For a conversation from a log of calls: what the log has of each of its answers. */
  calls?: readonly LoggedCall[];
  /** What the user says after `input`, a message for each answer. */
  turns?: readonly string[];
  /** A model plays the user, whose aim is in `fields.goal`. */
  hasGoal?: boolean;
  /** For a step: asking for a tool is its answer, since the log has what came next. */
  endsAtToolCall?: boolean;
  /** For a step: the id that its answers have in the journal, if that is not the case's. */
  journalId?: string;
  /** A model wrote it, and a person approved it. */
  isDraft?: boolean;
}

/** One answer of a logged conversation, as its own line of the log has it. */
export interface LoggedCall {
  /** The request, whose prompt, tools and settings may differ from those of the last. */
  input?: string;
  reply?: Reply;
  journalId?: string;
  /** It has no line of its own, and a later line's cost and time include it. */
  isPaidLater?: boolean;
}

/** What came back from one request, good or bad. */
export interface Reply {
  status: "ok" | typeof OUTPUT_FAILURES[number];
  text: string;
  usage?: Usage;
  /** What the system itself says that the call cost. */
  costUsd?: number;
  latencyMs?: number;
  model?: string;
  responseId?: string;
  /** The whole message, if it asks for tools. */
  turn?: Extract<Message, { role: "assistant" }>;
  /** The trial's whole conversation. */
  transcript?: Turn[];
  /** The turns of `transcript` that the system itself wrote, with its tools' results. */
  ownTurns?: Turn[];
  /** For a conversation: each step that the system was asked for, with its reply, in order. */
  steps?: Step[];
  /** The tool of each call that the system made in this trial; absent if that is unknown. */
  toolsCalled?: string[];
  /** An application's counts of blocking events, and the state that it ended in. */
  events?: Record<string, number>;
  state?: unknown;
  /** Settings that the provider could not honour. */
  notes?: string[];
  /** A dry run's stand-in for an answer. */
  isAssumed?: true;
}

/** One step of a conversation, as a case of its own. */
export interface Step {
  /**
   * Its `input` is the history. From a log, `fields.logged` is what production said next, and
   * `logged.ownTurns` all that production did in this step.
   */
  item: Case;
  reply: Reply;
}

/** Why a request gave no reply that can be used. */
export interface Failure {
  status: typeof INFRASTRUCTURE_FAILURES[number];
  /**
   * What the provider or the application said. It may echo the request, so only the journal has it.
   */
  message: string;
  /** What can be said of it in a log, such as the HTTP status. */
  summary?: string;
  canRetry: boolean;
  /** The request was turned away, so nothing was billed. */
  isFree: boolean;
  /** What `Retry-After` asked for. */
  waitMs?: number;
}

/** One try at a call. A reply beside a failure was paid for, but is of no use. */
export interface Attempt {
  at: string;
  latencyMs?: number;
  reply?: Reply;
  failure?: Failure;
}

/** An attempt with what it cost when it was made; `null` if that is unknown. */
export interface PricedAttempt extends Attempt {
  cost: number | null;
}

/** The last of a trial's calls, with the time, tokens and dollars of all. Unknown stays unknown. */
export function addedUp(calls: readonly PricedAttempt[]): PricedAttempt {
  const last = calls.at(-1)!;
  const total = (of: (call: PricedAttempt) => number | undefined): number | undefined =>
    totalCost(calls.map((call) => of(call) ?? null)) ?? undefined;
  return {
    ...last,
    at: calls[0].at,
    latencyMs: total(({ latencyMs }) => latencyMs),
    cost: totalCost(calls.map(({ cost }) => cost)),
    reply: last.reply && {
      ...last.reply,
      usage: totalUsage(calls.map(({ reply }) => reply?.usage ?? {})),
      costUsd: total(({ reply }) => reply?.costUsd),
    },
  };
}

/** One request that may cost money. */
export interface Call {
  /** A hash of everything that can change the reply. */
  key: string;
  /** Who is asked, for messages and estimates: `system small`, `judge openai/gpt-5`. */
  target: string;
  /** The case, so that an outage can be told from one bad case. */
  subject: string;
  /** Who gets the request, for a study's ledger. An application has no host. */
  recipient?: { model?: string; host?: string };
  /** The most that one attempt can cost, or what to set so that this is known. */
  ceiling(): Promise<number | string>;
  /** The likely dollars, given the mean output tokens of this target so far. */
  estimate(outputTokens?: number): number | null;
  price(reply: Reply, at: string): number | null;
  /** Throws a `Fault` to be retried, or a `Halt` to stop the run. */
  perform(signal: AbortSignal): Promise<Reply>;
}

/** A failure in words that hold none of the request. */
export function failureSummary({ status, summary = status.replace("_", " ") }: Failure): string {
  return `${summary}; the journal has the details`;
}

/** An infrastructure fault in one attempt. */
export class Fault extends Error {
  readonly failure: Failure;
  readonly paidFor?: Reply;

  constructor(
    status: Failure["status"],
    message: string,
    { paidFor, ...rest }: Partial<Failure> & { paidFor?: Reply } = {},
  ) {
    super(message);
    this.failure = { status, message, canRetry: true, isFree: false, ...rest };
    this.paidFor = paidFor;
  }
}

/** Stops all work. Calls under way are finished and kept, and nothing is scored for it. */
export class Halt extends Error {
  readonly reason: StopReason;
  /** False if the call that ended in it may have been billed. */
  readonly isFree: boolean;
  /** The provider's own words, for the journal alone. */
  readonly detail?: string;

  constructor(
    reason: StopReason,
    message: string,
    { isFree = true, detail }: { isFree?: boolean; detail?: string } = {},
  ) {
    super(message);
    this.reason = reason;
    this.isFree = isFree;
    this.detail = detail;
  }
}
