import { calledTools, toTurns } from "../../../trials/transcript.ts";
import { addedUp, type Call, type PricedAttempt, type Reply } from "../../calls/call.ts";
import type { Case } from "../../plan/cases.ts";
import {
  type Chat,
  continued,
  type Message,
  parseChat,
  toolCallsText,
  toolMessage,
  userMessage,
} from "../../plan/chat.ts";
import type { ModelSpec, Tools } from "../../plan/system_schema.ts";
import { filled } from "../../plan/template.ts";
import { fixturesFor, toolResult } from "../fixtures.ts";
import type { PriceList } from "../pricing.ts";
import type { Setup, System } from "../system.ts";
import { loadModel } from "./model.ts";

const DEFAULT_STEPS = 8;
const NO_FIXTURE = "Error: the tool has no result for these arguments.";

/**
 * A model with its prompt. Each step of a tool loop is a call of its own, so none is paid twice.
 */
export async function modelSystem(setup: Setup, tools: Tools, prices: PriceList): Promise<System> {
  const { name, spec, prompt, schema } = setup;
  const { template, version, max_steps = DEFAULT_STEPS } = spec;
  const model = await loadModel(spec as ModelSpec, `system ${name}`, prices);
  const offers = Object.entries(tools).map(([name, { description, parameters }]) => (
    { type: "function", name, description, inputSchema: parameters } as const
  ));

  const opening = (item: Case): Chat => {
    const chat = parseChat(item.input) as Chat | undefined;
    const said = chat?.messages ?? [userMessage(filled(template ?? "{{input}}", item.fields))];
    const own = chat?.tools.filter(({ name }) => !Object.hasOwn(tools, name)) ?? [];
    return {
      messages: prompt === undefined ? said : [
        { role: "system", content: prompt },
        ...said.filter(({ role }) => role !== "system"),
      ],
      tools: [...offers, ...own],
      schema: schema ?? chat?.schema,
      settings: chat?.settings,
    };
  };
  const callOf = (chat: Chat, { id, journalId = id, variant }: Case, trial: number): Call =>
    model.call(chat, { subject: id, salt: [name, version ?? null, journalId, variant, trial] });

  return {
    ...model,
    ...setup,
    requestBody: (item) => model.requestBody(opening(item)),
    identity: { ...model.identity, prompt, template, schema, max_steps, version, tools },
    estimate: (item, outputTokens) => callOf(opening(item), item, 1).estimate(outputTokens),
    async ceiling(item) {
      const most = (item.endsAtToolCall || (offers.length === 0 && !item.fixtures)) &&
        await callOf(opening(item), item, 1).ceiling();
      return typeof most === "number" ? most : undefined;
    },
    async answer(caller, item, trial, failed = 0) {
      const fixtures = fixturesFor(item, tools);
      const failures: PricedAttempt[] = [];
      const steps: PricedAttempt[] = [];
      const notes: string[] = [];
      let chat = opening(item);
      const given = chat.messages.length;
      while (true) {
        const attempts = await caller.call(callOf(chat, item, trial), failed + failures.length);
        let last = attempts.at(-1)!;
        failures.push(...attempts.slice(0, -1));
        // The calls that were made before a request failed were made all the same.
        if (!last.reply && steps.length > 0) last = { ...last, reply: { status: "ok", text: "" } };
        steps.push(last);
        const end = (change: Partial<Reply> = {}): PricedAttempt[] => [
          ...failures,
          joined(steps, {
            ...conversation(chat, given, last.reply),
            ...change,
            notes: [...last.reply?.notes ?? [], ...notes],
          }),
        ];
        const turn = last.failure ? undefined : last.reply!.turn;
        if (!turn) return end();
        const calls = turn.content.filter((part) => part.type === "tool-call");
        // A logged call ends where the model asks for a tool, so asking is its answer.
        const isAnswer = item.endsAtToolCall ||
          calls.some(({ toolName }) =>
            !Object.hasOwn(fixtures, toolName) && chat.tools.some(({ name }) => name === toolName)
          );
        if (isAnswer) return end({ text: toolCallsText(calls) });
        if (steps.length >= max_steps) return end({ status: "truncated" });
        const results = calls.map(({ toolCallId, toolName, input }) => {
          const result = toolResult(fixtures, toolName, input);
          if (result === undefined) notes.push("a tool call matched no fixture, and got an error");
          return toolMessage(toolCallId, toolName, result ?? NO_FIXTURE);
        });
        chat = continued(chat, [turn, ...results]);
      }
    },
  };
}

/** The turns up to a reply, and those that the model added to the first `given` messages. */
function conversation(
  { messages, tools }: Chat,
  given: number,
  reply: Reply | undefined,
): Pick<Reply, "transcript" | "ownTurns" | "toolsCalled"> {
  if (!reply) return {};
  const answer: Message = reply.turn ??
    { role: "assistant", content: [{ type: "text", text: reply.text }] };
  const own = toTurns([...messages.slice(given), answer])!;
  // A reply that broke off may have been calling a tool.
  const isKnown = reply.status === "ok" || tools.length === 0 || own.length > 1;
  return {
    transcript: [...toTurns(messages.slice(0, given))!, ...own],
    ownTurns: isKnown ? own : undefined,
    toolsCalled: isKnown ? calledTools(own) : undefined,
  };
}

function joined(steps: readonly PricedAttempt[], change: Partial<Reply>): PricedAttempt {
  const total = addedUp(steps);
  return { ...total, reply: total.reply && { ...total.reply, ...change } };
}
