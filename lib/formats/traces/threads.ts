/** From calls, whose inputs repeat one another, to the one thread that the user took part in. */

import { sum } from "../../stats/descriptive.ts";
import type { LinkedTurn } from "../../trials/transcript.ts";
import { turnKey } from "../../trials/turn_keys.ts";
import type { Call } from "./calls.ts";
import { LEFT_OUT } from "./span.ts";

/** What one agent was told and said. */
export interface Thread {
  /** The system prompt of its first call. */
  system: LinkedTurn[];
  turns: LinkedTurn[];
  /** How many turns its first call was given. */
  history: number;
  calls: Call[];
  /** The call that wrote each turn, by the turn's place. */
  writers: Map<number, Call>;
  /** It ran between two steps of another agent. */
  isSubAgent: boolean;
  leftOut?: string;
}

/** A system prompt may go on with the time or the user's details, so only its start is compared. */
const PROMPT_START = 40;
/** The share by which it may grow, and as many characters again as its start. */
const PROMPT_GROWTH = 0.02;
/** How many of the latest threads a call may continue, which bounds the work in a long session. */
const OPEN_THREADS = 100;

/** The thread of the agent that answered the user, as against sub-agents, guards and titles. */
export function mainThread(calls: readonly Call[]): Thread {
  const threads: Thread[] = [];
  const threadsAtLastCall = new Map<Thread, number>();
  for (const call of calls) {
    const { system, said } = splitInput(call);
    let thread = continueThread(threads.slice(-OPEN_THREADS).reverse(), call);
    if (!thread) {
      const isPartial = call.previousResponseId || said[0]?.role === "tool";
      thread = {
        system,
        turns: [...said],
        history: said.length,
        calls: [],
        writers: new Map(),
        isSubAgent: call.isInTool,
        leftOut: isPartial ? LEFT_OUT.onServer : undefined,
      };
      threads.push(thread);
    } else if (thread.turns.at(-1)?.role === "tool" || thread.calls.at(-1)!.root === call.root) {
      for (const inner of threads.slice(threadsAtLastCall.get(thread))) inner.isSubAgent = true;
    }
    thread.calls.push(call);
    if (call.output?.length) thread.writers.set(thread.turns.length, call);
    thread.turns.push(...call.output ?? []);
    threadsAtLastCall.set(thread, threads.length);
  }
  const merits = ({ isSubAgent, writers, calls }: Thread): number[] => [
    Number(!isSubAgent),
    writers.size,
    Number(calls.some(({ tools }) => tools)),
    sum(calls.flatMap(({ output = [] }) => output.map(({ content }) => content.length))),
  ];
  const main = threads.reduce((best, thread) => {
    const toBeat = merits(best);
    const lead = merits(thread).map((merit, i) => merit - toBeat[i]).find(Boolean) ?? 0;
    return lead > 0 ? thread : best;
  });
  const speakers = threads.filter((other) => other !== main && !other.isSubAgent);
  // A title or a guard is also shown the answers, but makes one call with no tools.
  const isAgent = ({ writers, calls }: Thread): boolean =>
    writers.size > 1 || calls.some(({ tools }) => tools?.length);
  if (speakers.some((other) => follows(main, other) || isAgent(other) && follows(other, main))) {
    main.leftOut ??= LEFT_OUT.handedOver;
  }
  if (hasPromptGrown(main)) main.leftOut ??= LEFT_OUT.promptGrew;
  return main;
}

/** Whether a thread started from an answer of another, whose steps a replay would then skip. */
function follows({ turns, history }: Thread, earlier: Thread): boolean {
  const answers = [...earlier.writers.keys()].map((place) => earlier.turns[place]);
  return turns.slice(0, history).some((turn) => answers.some((own) => isSameTurn(own, turn)));
}

/** A replay sends the first prompt at every step, so it would not pay for what was added later. */
function hasPromptGrown({ system, writers }: Thread): boolean {
  const length = (turns: readonly LinkedTurn[]): number =>
    sum(turns.map(({ content }) => content.length));
  const allowed = length(system) * (1 + PROMPT_GROWTH) + PROMPT_START;
  return writers.values().some((call) => length(splitInput(call).system) > allowed);
}

/** A call's system prompt, and the rest of its input. */
export function splitInput(
  { input = [], instructions }: Call,
): { system: LinkedTurn[]; said: LinkedTurn[] } {
  const start = input.findIndex(({ role }) => role !== "system");
  const system = start < 0 ? input : input.slice(0, start);
  const said = input.slice(system.length);
  if (!instructions || system.some(({ content }) => content.includes(instructions))) {
    return { system, said };
  }
  return { system: [{ role: "system", content: instructions }, ...system], said };
}

function isSameTurn(a: LinkedTurn, b: LinkedTurn): boolean {
  if (a === b || a.role !== b.role) return a === b;
  return a.tool_calls || b.tool_calls
    ? turnKey(a) === turnKey(b)
    : a.content.trim() === b.content.trim();
}

/** Adds what is new in a call's input to the thread that it continues, if there is one. */
function continueThread(threads: readonly Thread[], call: Call): Thread | undefined {
  const { said } = splitInput(call);
  const add = (thread: Thread, from: number, at = thread.turns.length): Thread => {
    thread.turns.splice(at, Infinity, ...said.slice(from));
    return thread;
  };
  for (const thread of call.previousResponseId ? threads : []) {
    for (const [place, { responseId, output }] of thread.writers) {
      if (responseId !== call.previousResponseId) continue;
      for (const later of thread.writers.keys()) if (later > place) thread.writers.delete(later);
      return add(thread, 0, place + output!.length);
    }
  }
  if (said.length === 0) return undefined;
  if (said[0].role === "tool") {
    const waiting = threads.find(({ turns }) => turns.at(-1)?.tool_calls);
    if (waiting) return add(waiting, 0);
  }

  const agent = agentOf(call);
  const own = threads.filter(({ calls }) =>
    calls[0].isInTool === call.isInTool && isSameAgent(agentOf(calls.at(-1)!), agent)
  ).map((thread) => {
    const differs = thread.turns.findIndex((turn, i) => !said[i] || !isSameTurn(turn, said[i]));
    return { thread, shared: differs < 0 ? thread.turns.length : differs };
  }).sort((a, b) => b.shared - a.shared);
  const extended = own.find(({ thread, shared }) => shared > 0 && shared === thread.turns.length);
  if (extended) return add(extended.thread, extended.shared);

  for (const { thread, shared } of own) {
    // The history was shortened or reworded, but still holds the latest answer.
    const last = thread.turns.at(-1);
    const at = last?.role === "assistant" ? said.findLastIndex((t) => isSameTurn(t, last)) : -1;
    if (at >= shared && at < said.length - 1) return add(thread, at + 1);

    // A later request of the session brings only its own message.
    const previous = thread.calls.at(-1)!;
    const isRepeat = shared === said.length && shared === splitInput(previous).said.length &&
      shared >= thread.turns.length - 1;
    const isFresh = !isRepeat && shared <= thread.history &&
      said.slice(shared).every(({ role }) => role !== "assistant");
    if (isFresh && previous.root !== call.root) {
      return add(thread, Math.min(shared, said.length - 1));
    }

    // An answer was asked for again, or a message was edited: the later version stands.
    if (isFresh || shared === 0) continue;
    for (const place of thread.writers.keys()) {
      if (place < shared) continue;
      if (said[place]?.role !== "assistant") thread.writers.delete(place);
      else if (thread.turns[place].tool_calls?.length !== said[place].tool_calls?.length) {
        thread.leftOut = LEFT_OUT.rewritten;
      }
    }
    thread.history = Math.min(thread.history, said.length);
    return add(thread, shared, shared);
  }
}

/** What tells one agent from another, as text or as its hash. */
interface Agent<Text = string> {
  prompt: Text;
  promptStart: Text;
  /** Their names, if it has any. */
  tools?: Text;
}

export function agentOf(call: Call): Agent {
  const prompt = splitInput(call).system[0]?.content ?? "";
  // A prompt may open with the time.
  const promptStart = prompt.slice(0, PROMPT_START).replace(/\d/g, "0");
  const tools = call.tools?.map((tool) => tool.function.name).join();
  return { prompt, promptStart, tools };
}

/** An agent's prompt or its tools may change from call to call, but not both. */
export function isSameAgent<Text>(a: Agent<Text>, b: Agent<Text>): boolean {
  return a.prompt === b.prompt ||
    (a.tools === b.tools && (a.tools !== undefined || a.promptStart === b.promptStart));
}
