import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync, writeFileSync } from "node:fs";
import type { Conversation } from "./conversation.ts";
import { mergeSpan, type Span } from "./span.ts";
import { shortHash } from "./values.ts";

const BUFFERED_CHARACTERS = 2 ** 20;

/**
 * Spans by trace. Any trace may go on in the last line of the last file, so they wait in a
 * temporary file, which has no name once it is open and so never outlives the process.
 */
export class SpanStore implements Disposable {
  /** For each trace by its number: where it began, and the hash of its session or 0. */
  readonly sources: Conversation["source"][] = [];
  readonly sessions: number[] = [];
  /** For each trace: when the span that named its session began, and its latest span. */
  #sessionStarts: number[] = [];
  #lasts: number[] = [];
  /** Each trace's number, by the hash of its id. */
  #traces = new Map<number, number>();
  #file: number;
  /** Where each span starts in the file, and then where the last one ends. */
  #offsets = [0];
  /** For each span, the one before it in its trace, or -1. */
  #previous: number[] = [];
  #unwritten = "";

  constructor() {
    const path = Deno.makeTempFileSync({ prefix: "parity-spans-" });
    this.#file = openSync(path, "r+");
    Deno.removeSync(path);
  }

  add(span: Span, source: Conversation["source"]): void {
    const key = shortHash(span.traceId);
    const trace = this.#traces.get(key) ?? this.sessions.length;
    if (trace === this.sessions.length) {
      this.#traces.set(key, trace);
      this.sources.push(source);
      this.sessions.push(0);
      this.#sessionStarts.push(Infinity);
      this.#lasts.push(-1);
    }
    // A sub-agent may have a session of its own, and starts later than its caller.
    const { sessionId, start = 0 } = span;
    if (sessionId && start < this.#sessionStarts[trace]) {
      this.sessions[trace] = shortHash(sessionId);
      this.#sessionStarts[trace] = start;
    }
    this.#lasts[trace] = this.#previous.push(this.#lasts[trace]) - 1;
    const json = JSON.stringify(span);
    this.#offsets.push(this.#offsets.at(-1)! + Buffer.byteLength(json));
    this.#unwritten += json;
    if (this.#unwritten.length > BUFFERED_CHARACTERS) this.#flush();
  }

  /** The spans of some traces, each whole and once. Text that calls repeat is held once. */
  load(traces: readonly number[]): Span[] {
    this.#flush();
    const texts = new Map<string, string>();
    return traces.flatMap((trace) => {
      const last = this.#lasts[trace];
      const numbers = [];
      for (let number = last; number >= 0; number = this.#previous[number]) numbers.push(number);
      const spans = new Map<string, Span>();
      for (const number of numbers.reverse()) {
        const span = this.#read(number);
        for (const turn of span.input ?? []) {
          if (!texts.has(turn.content)) texts.set(turn.content, turn.content);
          turn.content = texts.get(turn.content)!;
        }
        const earlier = spans.get(span.id);
        spans.set(span.id, earlier ? mergeSpan(earlier, span) : span);
      }
      return [...spans.values()];
    });
  }

  [Symbol.dispose](): void {
    closeSync(this.#file);
  }

  #read(number: number): Span {
    const bytes = Buffer.allocUnsafe(this.#offsets[number + 1] - this.#offsets[number]);
    readSync(this.#file, bytes, 0, bytes.length, this.#offsets[number]);
    return JSON.parse(bytes.toString());
  }

  #flush(): void {
    if (this.#unwritten) writeFileSync(this.#file, this.#unwritten);
    this.#unwritten = "";
  }
}
