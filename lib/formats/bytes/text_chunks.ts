import { ParityError } from "../../core/error.ts";
import { integer } from "../../core/format.ts";
import { LIMITS } from "../../core/limits.ts";

/** Small enough that a chunk's rows are collected while they are still young. */
export const CHUNK_BYTES = 2 ** 16;

export const NEWLINE = 10;

/**
 * A file's bytes. A chunk ends with a line where it can, which spares its reader from joining
 * pieces. Each chunk overwrites the one before.
 */
export function* byteChunks(path: string): Generator<Uint8Array> {
  using file = Deno.openSync(path);
  const buffer = new Uint8Array(CHUNK_BYTES);
  let filled = 0;
  for (
    let size = file.readSync(buffer);
    size !== null;
    size = file.readSync(buffer.subarray(filled))
  ) {
    if ((filled += size) < CHUNK_BYTES) continue;
    const end = buffer.lastIndexOf(NEWLINE) + 1;
    const length = end > CHUNK_BYTES / 2 ? end : CHUNK_BYTES;
    yield buffer.subarray(0, length);
    buffer.copyWithin(0, length);
    filled -= length;
  }
  if (filled > 0) yield buffer.subarray(0, filled);
}

/** A file's text, a piece at a time. */
export function* textChunks(path: string): Generator<string> {
  const decoder = new TextDecoder();
  for (const bytes of byteChunks(path)) yield decoder.decode(bytes, { stream: true });
  yield decoder.decode();
}

/** Refuses a record that has grown past the limit without ending. */
export function requireShortRecord(
  unfinished: { length: number },
  path: string,
  line: number,
): void {
  if (unfinished.length <= LIMITS.lineLength) return;
  throw new ParityError(
    "over_limit",
    `${path}, line ${line}: the record is over ${integer(LIMITS.lineLength)} characters long, ` +
      "which is the limit. Check for a quote that is never closed. If one JSON object holds " +
      "all the rows, save them as JSON Lines.",
    { path, line },
  );
}

/** Refuses packed data whose real size is past one of the limits. */
export function requireUnpackedWithin(limit: number, bytes: number, what: string): void {
  if (bytes <= limit) return;
  const size = limit >= 2 ** 30 ? `${limit / 2 ** 30} GB` : `${limit / 2 ** 20} MB`;
  throw new ParityError(
    "over_limit",
    `${what} unpacks to over ${size}, which is the limit. Split it, or save it as CSV.`,
  );
}
