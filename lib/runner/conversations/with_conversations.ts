import { totalCost } from "../../results/runner.ts";
import { toTurns, type Turn } from "../../trials/transcript.ts";
import type { Failure, PricedAttempt, Reply } from "../calls/call.ts";
import type { Caller } from "../calls/caller.ts";
import type { Case } from "../plan/cases.ts";
import { filled } from "../plan/template.ts";
import type { System } from "../systems/system.ts";
import { joinSteps, type TakenStep } from "./join_steps.ts";
import { loggedRequest, type RawRequest, rawRequest } from "./logged_request.ts";
import { loggedSteps, type StepSize } from "./logged_steps.ts";
import { addedTurns, withOwnTurns } from "./own_turns.ts";
import { withRecordedSteps } from "./recorded_steps.ts";
import type { SimulatedUser } from "./simulated_user.ts";
import { toMessages } from "./to_messages.ts";

/** What it takes to hold a conversation with a system. */
export interface ConversationOptions {
  size: StepSize;
  user?: SimulatedUser;
  /** The status of one answer, by the rule that all kinds of system share. */
  statusOf(reply: Reply, item: Case): Reply["status"];
}

/** Whether a case has more to it than one request: a logged conversation, `turns` or a goal. */
export function isConversation({ turns, hasGoal, input }: Case): boolean {
  return turns !== undefined || hasGoal === true || loggedRequest(input) !== undefined;
}

/** The system, able to answer a conversation: it is asked for one step at a time. */
export function withConversations(system: System, options: ConversationOptions): System {
  const { size, statusOf } = options;
  const { recorded, function: code, command, template } = system.spec;
  const isModel = !recorded && !code && !command;
  const user = recorded ? undefined : options.user;

  const answerOnce: System["answer"] = async (caller, item, trial, failed) =>
    (await system.answer(caller, item, trial, failed)).map((attempt) => {
      if (!attempt.reply) return attempt;
      const reply = isModel ? attempt.reply : withOwnTurns(attempt.reply, item.input);
      const status = attempt.failure ? reply.status : statusOf(reply, item);
      return { ...attempt, reply: { ...reply, status } };
    });

  const opening = ({ input, fields }: Case): RawRequest => {
    const content = isModel && template ? filled(template, fields) : input;
    return rawRequest(input) ?? { messages: toMessages([{ role: "user", content }]) };
  };

  /** The steps that are known before the system has said anything. */
  const knownSteps = (item: Case): Case[] => {
    const logged = loggedSteps(item, size);
    if (logged) return logged.map((step) => step.item);
    const script = toMessages((item.turns ?? []).map((content) => ({ role: "user", content })));
    const request = opening(item);
    return Array.from(
      { length: script.length + 1 },
      (_, n) =>
        stepOf(item, { ...request, messages: [...request.messages, ...script.slice(0, n)] }),
    );
  };

  const converse = async (caller: Caller, item: Case, trial: number): Promise<PricedAttempt[]> => {
    const retried: PricedAttempt[] = [];
    const taken: TakenStep[] = [];
    const take = async (step: Case, after: Turn[] = []): Promise<PricedAttempt> => {
      const attempts = await answerOnce(caller, step, trial, retried.length);
      retried.push(...attempts.slice(0, -1));
      taken.push({ item: step, attempt: attempts.at(-1)!, after });
      return attempts.at(-1)!;
    };
    const end = (failure?: Failure, ...notes: string[]): PricedAttempt[] => {
      const joined = joinSteps(taken);
      joined.reply?.notes?.push(...notes);
      return [...retried, failure ? { ...joined, failure } : joined];
    };

    const logged = loggedSteps(item, size);
    if (logged?.length) {
      // A bad answer ends nothing: the later steps still cost money, and may hold a blocking event.
      for (const { item: step, after } of logged) if ((await take(step, after)).failure) break;
      return end();
    }

    const request = opening(item);
    const messages = [...request.messages];
    const dialogue = spokenTurns(toTurns(rawRequest(item.input)) ?? [userTurn(item.input)]);
    while (true) {
      const { failure, reply } = await take(stepOf(item, { ...request, messages }));
      if (failure || reply!.status !== "ok") return end();
      dialogue.push({ role: "assistant", content: reply!.text });
      let message = item.turns?.[taken.length - 1];
      if (message === undefined && item.hasGoal) {
        if (taken.length >= user!.maxTurns) return end(undefined, "the talk reached max_turns");
        const next = await user!.next(caller, { item, trial, dialogue });
        if (next.problem) return end(userFailure(next.problem));
        message = next.message;
      }
      if (message === undefined) return end();
      const turn = userTurn(message);
      taken.at(-1)!.after.push(turn);
      dialogue.push(turn);
      const firstId = toTurns(messages)?.flatMap(({ tool_calls = [] }) => tool_calls).length;
      messages.push(...toMessages([...addedTurns(reply!), turn], { onlyPaired: true, firstId }));
    }
  };

  return {
    ...system,
    ...user && {
      identity: { ...system.identity, user: user.identity },
      variables: [...system.variables, ...user.variables],
      warnings: [...system.warnings, ...user.warnings],
      problems: async (hasBudget) => [
        ...await system.problems(hasBudget),
        ...await user.problems(hasBudget),
      ],
    },
    async answer(caller, item, trial) {
      if (!isConversation(item)) return await answerOnce(caller, item, trial);
      if (!recorded) return await converse(caller, item, trial);
      const attempts = await system.answer(caller, item, trial);
      return attempts.map((attempt) => withRecordedSteps(attempt, item, options));
    },
    estimate: (item, outputTokens) =>
      isConversation(item) && typeof recorded !== "string"
        ? totalCost(knownSteps(item).map((step) => system.estimate(step, outputTokens)))
        : system.estimate(item, outputTokens),
    async ceiling(item) {
      if (!isConversation(item)) return await system.ceiling?.(item);
      // Where the system's own answers make the history, its length is not known beforehand.
      if (!loggedRequest(item.input)) return undefined;
      const steps = knownSteps(item).map(async (step) => await system.ceiling?.(step) ?? null);
      return totalCost(await Promise.all(steps)) ?? undefined;
    },
  };
}

function stepOf(item: Case, request: RawRequest): Case {
  const input = JSON.stringify(request);
  return { ...item, input, fields: { ...item.fields, input }, turns: undefined, hasGoal: false };
}

function userTurn(content: string): Turn {
  return { role: "user", content };
}

/** What the user can see of a conversation. */
function spokenTurns(turns: readonly Turn[]): Turn[] {
  return turns.filter(({ role, content }) => /user|assistant/.test(role) && content !== "")
    .map(({ role, content }) => ({ role, content }));
}

function userFailure(message: string): Failure {
  const summary = "the model that plays the user failed";
  return { status: "ungraded", message, summary, canRetry: false, isFree: false };
}
