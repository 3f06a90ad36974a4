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
  /** Where each trace began, by its number. */
  readonly sources: Conversation["source"][] = [];
  /**
   * For each trace: its session's hash or 0, when the span that named it began, and its last span.
   */
  #sessions = new Numbers();
  #sessionStarts = new Numbers();
  #lasts = new Numbers();
  /** Each trace's number, by the hash of its id. */
  #traces = new Map<number, number>();
  /** For each span: where it ends in the file, and the one before it in its trace or -1. */
  #ends = new Numbers();
  #previous = new Numbers();
  #bytes = 0;
  #file: number;
  #unwritten = "";

  constructor() {
    const path = Deno.makeTempFileSync({ prefix: "parity-spans-" });
    this.#file = openSync(path, "r+");
    Deno.removeSync(path);
  }

  /** The hash of each trace's session, or 0. */
  get sessions(): Float64Array {
    return this.#sessions.values.subarray(0, this.sources.length);
  }

  add(span: Span, source: Conversation["source"]): void {
    const key = shortHash(span.traceId);
    const trace = this.#traces.get(key) ?? this.sources.length;
    if (trace === this.sources.length) {
      this.#traces.set(key, trace);
      this.sources.push(source);
      this.#sessions.push(0);
      this.#sessionStarts.push(Infinity);
      this.#lasts.push(-1);
    }
    // A sub-agent may have a session of its own, and starts later than its caller.
    const { sessionId, start = 0 } = span;
    if (sessionId && start < this.#sessionStarts.values[trace]) {
      this.#sessions.values[trace] = shortHash(sessionId);
      this.#sessionStarts.values[trace] = start;
    }
    this.#lasts.values[trace] = this.#previous.push(this.#lasts.values[trace]);
    const json = JSON.stringify(span);
    this.#ends.push(this.#bytes += Buffer.byteLength(json));
    this.#unwritten += json;
    if (this.#unwritten.length > BUFFERED_CHARACTERS) this.#flush();
  }

  /** Ends the adding of spans, and frees what only that needs. */
  finish(): void {
    this.#flush();
    this.#traces.clear();
    this.#sessionStarts = new Numbers();
  }

  /** The spans of some traces, each whole and once. Text that calls repeat is held once. */
  load(traces: readonly number[]): Span[] {
    const texts = new Map<string, string>();
    return traces.flatMap((trace) => {
      const last = this.#lasts.values[trace];
      const numbers = [];
      for (let number = last; number >= 0; number = this.#previous.values[number]) {
        numbers.push(number);
      }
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
    const start = this.#ends.values[number - 1] ?? 0;
    const bytes = Buffer.allocUnsafe(this.#ends.values[number] - start);
    readSync(this.#file, bytes, 0, bytes.length, start);
    return JSON.parse(bytes.toString());
  }

  #flush(): void {
    if (this.#unwritten) writeFileSync(this.#file, this.#unwritten);
    this.#unwritten = "";
  }
}

/** A list outside JavaScript's heap, which grows to several times the size of what it keeps. */
class Numbers {
  values = new Float64Array(1024);
  #length = 0;

  /** Returns the place of the value. */
  push(value: number): number {
    if (this.#length === this.values.length) {
      this.values = new Float64Array(this.values.buffer.transfer(2 * this.values.byteLength));
    }
    this.values[this.#length] = value;
    return this.#length++;
  }
}
