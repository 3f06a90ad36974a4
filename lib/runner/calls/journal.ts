import { Buffer } from "node:buffer";
import { ParityError } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { statIfExists, withFile } from "../../io/files.ts";
import { journalLines } from "../../study/custody/journal_file.ts";
import { parsedJson } from "../plan/json_text.ts";
import type { Attempt } from "./call.ts";

export { JOURNAL_FILE } from "../../study/custody/journal_file.ts";

const HEADER = { format: "parity-journal", version: 1 };
const SYNC_EVERY_MS = 1000;

/**
 * A line of the journal. `begin` holds money for a request about to be sent, and `end` replaces
 * that with what it was charged. An `end` with no attempt was turned away and says nothing of
 * quality.
 */
export type Entry =
  | { type: "begin"; command: string; key: string; held: number }
  | {
    type: "end";
    command: string;
    key: string;
    target: string;
    /** The case, by its shown id, so that a deletion can find its answers. Old lines lack it. */
    subject?: string;
    charged: number;
    attempt?: Attempt;
    /** The provider's own words, where they stopped the run. */
    detail?: string;
  }
  | { type: "wrote"; hash: string };

/** Every attempt ever made for an output folder, one line each. Only a deletion changes one. */
export class Journal implements AsyncDisposable {
  /** The hashes of the tables that the runner wrote, to tell them from a person's edits. */
  readonly written: Set<string> = new Set();
  #attempts = new Map<string, Attempt[]>();
  #charged = new Map<string, number>();
  #unanswered = new Map<string, number>();
  #totals = new Map<string, { total: number; replies: number }>();
  #held = new Map<string, number>();
  #file: Deno.FsFile | undefined;
  #syncing: Promise<void> = Promise.resolve();
  #nextSync = 0;
  #encoder = new TextEncoder();

  /** Reads the journal, if there is one. Only the holder of the folder's lock may ask to write. */
  static async open(path: string, { write }: { write: boolean }): Promise<Journal> {
    const journal = new Journal();
    await withFile(path, async () => {
      const whole = await statIfExists(path) ? journal.#read(path) : 0;
      if (!write) return;
      journal.#file = await Deno.open(path, { create: true, append: true, mode: 0o600 });
      await Deno.truncate(path, whole);
      if (whole === 0) journal.#append(HEADER);
    });
    return journal;
  }

  attempts(key: string): readonly Attempt[] {
    return this.#attempts.get(key) ?? [];
  }

  /** The dollars that a command has spent here, or may have. */
  charged(command: string): number {
    return this.#charged.get(command) ?? 0;
  }

  /** Requests that were sent but whose end was never written, because the process was killed. */
  unanswered(command: string): number {
    return this.#unanswered.get(command) ?? 0;
  }

  /** The mean of a target's output tokens, or of the cost that it reported, if it has given any. */
  mean(target: string, of: "outputTokens" | "costUsd"): number | undefined {
    const seen = this.#totals.get(`${of} ${target}`);
    return seen && seen.total / seen.replies;
  }

  /** Hands the entry to the system before it returns, so that no kill can lose it. */
  add(entry: Entry): void {
    this.#append(entry);
    this.#apply(entry);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#syncing;
    await this.#file?.syncData();
    this.#file?.close();
  }

  #append(value: object): void {
    const bytes = this.#encoder.encode(`${JSON.stringify(value)}\n`);
    try {
      for (let done = 0; done < bytes.length;) done += this.#file!.writeSync(bytes.subarray(done));
    } catch (cause) {
      const reason = (cause as Error).message;
      throw new ParityError(
        "file_error",
        `The journal cannot be written, so no more is spent: ${reason}`,
        { cause },
      );
    }
    if (performance.now() < this.#nextSync) return;
    this.#nextSync = performance.now() + SYNC_EVERY_MS;
    this.#syncing = this.#syncing.then(() => this.#file!.syncData()).catch(() => {});
  }

  /** Returns the length in bytes of the whole lines: a kill can leave the last one unfinished. */
  #read(path: string): number {
    const header = JSON.stringify(HEADER);
    let bytes = 0;
    let number = 0;
    const lines = journalLines(path);
    let next = lines.next();
    for (; !next.done; next = lines.next()) {
      const line = next.value;
      bytes += Buffer.byteLength(line) + 1;
      if (++number === 1 && line.trim() !== header) throw foreign(path);
      if (number === 1) continue;
      const entry = parsedJson(line) as Entry | undefined;
      if (entry?.type) this.#apply(entry);
      else {
        throw new ParityError(
          "record_damaged",
          `${path}, line ${number} is damaged. Remove that line: at most one call is made again.`,
          { path, number },
        );
      }
    }
    if (number === 0 && !header.startsWith(next.value)) throw foreign(path);
    return bytes;
  }

  #apply(entry: Entry): void {
    if (entry.type === "wrote") return void this.written.add(entry.hash);
    const { command, key } = entry;
    const isBegin = entry.type === "begin";
    const change = isBegin ? entry.held : entry.charged - (this.#held.get(key) ?? 0);
    this.#charged.set(command, this.charged(command) + change);
    this.#unanswered.set(command, this.unanswered(command) + (isBegin ? 1 : -1));
    if (isBegin) return void this.#held.set(key, entry.held);
    this.#held.delete(key);
    if (!entry.attempt) return;
    this.#attempts.set(key, [...this.attempts(key), entry.attempt]);
    const { usage, costUsd } = entry.attempt.reply ?? {};
    for (const [of, value] of Object.entries({ outputTokens: usage?.outputTokens, costUsd })) {
      if (typeof value !== "number") continue;
      const { total = 0, replies = 0 } = this.#totals.get(`${of} ${entry.target}`) ?? {};
      this.#totals.set(`${of} ${entry.target}`, { total: total + value, replies: replies + 1 });
    }
  }
}

function foreign(path: string): ParityError {
  return new ParityError(
    "later_release",
    `${path} is not a journal that this version of Parity Kit can read. It was left as it is: ` +
      `choose another ${option("out")}, or update the kit.`,
    { path },
  );
}
