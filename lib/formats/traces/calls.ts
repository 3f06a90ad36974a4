import { isDeepStrictEqual } from "node:util";
import { sum } from "../../stats/descriptive.ts";
import { mergeSpan, type Span } from "./span.ts";

/** A call to a model, with its place in its trace. */
export interface Call extends Span {
  /** Names the outermost span around it, which is one request of a user. */
  root: string;
  /** A tool made it. */
  isInTool: boolean;
  /** Its tokens and cost are in those of its conversation's last call. */
  isCountedLater?: boolean;
}

/** The operations of a conversation, each once and in order. */
export interface Operations {
  calls: Call[];
  toolRuns: Span[];
  /** The time of the requests that called a model, if each is known. */
  latencyMs?: number;
  /** A call, a tool, an agent or a whole request failed. */
  hasError: boolean;
}

/** Stacked instrumentation records a call several times. The innermost span with usage counts. */
export function findOperations(spans: readonly Span[]): Operations {
  const byId = new Map(spans.map((span) => [`${span.traceId} ${span.id}`, span]));
  const ancestors = (span: Span): Span[] => {
    const found = new Set([span]);
    for (const { traceId, parentId } of found) {
      const parent = byId.get(`${traceId} ${parentId}`);
      if (parent) found.add(parent);
    }
    return [...found].slice(1);
  };
  // A call around a tool or an agent is another call than those inside them.
  const wrappers = (span: Span): Span[] => {
    const around = ancestors(span).filter(({ kind }) => kind);
    const end = around.findIndex(({ kind }) => kind !== span.kind);
    return end < 0 ? around : around.slice(0, end);
  };
  const recorded = spans.filter(({ kind }) => kind === "call" || kind === "conversation");
  const hasUsageInside = new Set(recorded.filter(({ usage }) => usage).flatMap(wrappers));
  const counted = recorded.filter((span) =>
    !hasUsageInside.has(span) &&
    !wrappers(span).some((outer) => outer.usage && !hasUsageInside.has(outer))
  );
  const holdsCounted = new Set(counted.flatMap(wrappers));
  const inside = Map.groupBy(
    recorded.flatMap((inner) => wrappers(inner).map((outer) => ({ inner, outer }))),
    ({ outer }) => outer,
  );
  const innermost = new Set(counted.filter((span) => !holdsCounted.has(span)));
  // One layer may record the messages or the cost, and another the tokens.
  const otherLayers = (span: Span): Span[] => [
    ...wrappers(span).filter((outer) =>
      inside.get(outer)!.every(({ inner }) => inner === span || !innermost.has(inner))
    ),
    ...(inside.get(span) ?? []).map(({ inner }) => inner),
  ];

  const calls = [...innermost].map((span): Call => {
    const around = ancestors(span);
    const top = around.at(-1) ?? span;
    const agent = around.find(({ kind }) => kind === "agent" || kind === "tool");
    const { input, output, tools, costUsd, model } = mergeSpan(span, ...otherLayers(span));
    const { instructions, settings } = agent ?? span;
    const inherited = { ...span, input, output, tools, costUsd, model, instructions, settings };
    return {
      ...mergeSpan(inherited, span),
      root: `${top.traceId} ${top.parentId ?? top.id}`,
      isInTool: around.some(({ kind }) => kind === "tool"),
    };
  });
  const isRepeat = (run: Span): boolean =>
    wrappers(run).some(({ tool }) => tool?.name === run.tool?.name);
  const tops = new Set(counted.map((span) => ancestors(span).at(-1) ?? span));
  const requests = Map.groupBy(tops, (top) => `${top.traceId} ${top.parentId ?? top.id}`);
  const latencyMs = sum([...requests.values()].map(duration));
  return {
    calls: alongChains(withoutRepeats(calls.sort(inOrder))),
    toolRuns: spans.filter((span) => span.kind === "tool" && !isRepeat(span)).sort(inOrder),
    latencyMs: Number.isNaN(latencyMs) ? undefined : latencyMs,
    hasError: spans.some((span) => span.hasFailed && (span.kind || tops.has(span))),
  };
}

/** Milliseconds from the first start to the last end; NaN if that is not known. */
export function duration(spans: readonly Span[]): number {
  const first = spans.reduce((first, { start = NaN }) => Math.min(first, start), Infinity);
  const last = spans.reduce((last, { end = NaN }) => Math.max(last, end), first);
  return (spans.length === 1 ? spans[0].latencyMs : undefined) ?? Math.round(last - first);
}

/** By time or, where times are missing or alike, by how many answers the input holds. */
function inOrder(a: Span, b: Span): number {
  const answers = ({ input = [] }: Span): number =>
    input.filter(({ role }) => role === "assistant").length;
  return (a.start ?? NaN) - (b.start ?? NaN) || answers(a) - answers(b);
}

/** Puts a call after the response that it continues, which whole seconds may not show. */
function alongChains(calls: readonly Call[]): Call[] {
  const byResponse = new Map(calls.map((call) => [call.responseId, call]));
  const placed = new Set<Call>();
  for (const call of calls) {
    const chain = new Set([call]);
    for (const { previousResponseId } of chain) {
      const previous = previousResponseId && byResponse.get(previousResponseId);
      if (previous && !placed.has(previous)) chain.add(previous);
    }
    for (const link of [...chain].reverse()) placed.add(link);
  }
  return [...placed];
}

/** Two layers that are not nested, or two exports, record one response with the same id. */
function withoutRepeats(calls: readonly Call[]): Call[] {
  const latest = new Map<string | undefined, Call>();
  return calls.filter((call) => {
    const other = latest.get(call.responseId);
    const isRepeat = other &&
      (call.start! < other.end! ||
        call.start === other.start && isDeepStrictEqual(call.input, other.input)) &&
      call.usage?.inputTokens === other.usage?.inputTokens;
    if (call.responseId && !isRepeat) latest.set(call.responseId, call);
    return !isRepeat;
  });
}
