import { ParityError } from "../core/error.ts";
import { integer } from "../core/format.ts";
import { LIMITS } from "../core/limits.ts";

/** Small enough that a chunk's rows are collected while they are still young. */
const CHUNK_BYTES = 2 ** 16;

/** A file's text, a piece at a time. */
export function* textChunks(path: string): Generator<string> {
  using file = Deno.openSync(path);
  const decoder = new TextDecoder();
  const buffer = new Uint8Array(CHUNK_BYTES);
  for (let size = file.readSync(buffer); size !== null; size = file.readSync(buffer)) {
    yield decoder.decode(buffer.subarray(0, size), { stream: true });
  }
  yield decoder.decode();
}

/** Refuses a record that has grown past the limit without ending. */
export function requireShortRecord(unfinished: string, path: string, line: number): void {
  if (unfinished.length <= LIMITS.lineLength) return;
  throw new ParityError(
    `${path}, line ${line}: the record is over ${integer(LIMITS.lineLength)} characters long, ` +
      "which is the limit. Check for a quote that is never closed.",
  );
}
