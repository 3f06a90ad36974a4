import { ParityError } from "../../core/error.ts";
import { byteChunks, CHUNK_BYTES, NEWLINE } from "./text_chunks.ts";

/** Told how much of a file is read, from 0 to 1. */
export type OnProgress = (fraction: number) => void;

/** A text file that is being read. */
export interface Text {
  /** Its start, to tell the format by. */
  head: string;
  /** All of it, the head included. */
  chunks: AsyncIterable<string>;
}

/** A reader for each kind of content. */
export interface ContentReaders<Outcome> {
  zip(): Promise<Outcome>;
  parquet(): Promise<Outcome>;
  text(text: Text): Promise<Outcome>;
}

/** The first bytes of each binary format, in hex. */
const SIGNATURES = { gzip: "1f8b", zip: "504b0304", parquet: "5041523115", xls: "d0cf11e0" };

/** Hands a file to the reader for its content, whatever its name. Gzip is unpacked on the way. */
export async function readContent<Outcome>(
  path: string,
  readers: ContentReaders<Outcome>,
  onProgress: OnProgress,
): Promise<Outcome> {
  const { size } = await Deno.stat(path);
  const file = byteChunks(path);
  try {
    const first: Uint8Array = file.next().value ?? new Uint8Array();
    const start = first.subarray(0, 8).toHex();
    if (start.startsWith(SIGNATURES.zip)) return await readers.zip();
    if (start.startsWith(SIGNATURES.parquet)) return await readers.parquet();
    if (start.startsWith(SIGNATURES.xls)) {
      throw new ParityError(
        "unsupported_format",
        `${path} is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.`,
        { path },
      );
    }
    const bytes = (function* (): Generator<Uint8Array> {
      let read = first.length;
      yield first;
      for (const chunk of file) {
        yield chunk;
        onProgress(size > 0 ? (read += chunk.length) / size : 0);
      }
    })();
    const isPacked = start.startsWith(SIGNATURES.gzip);
    const chunks = decoded(
      isPacked ? (await import("./gzip.ts")).gunzipped(bytes, path) : bytes,
      path,
    );
    try {
      return await readers.text(await withHead(chunks));
    } finally {
      await chunks.return(undefined);
    }
  } finally {
    file.return(undefined);
  }
}

async function* decoded(
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  path: string,
): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const decode = (bytes?: Uint8Array): string => {
    try {
      return decoder.decode(bytes, { stream: bytes && bytes.at(-1) !== NEWLINE });
    } catch (cause) {
      throw new ParityError(
        "unsupported_format",
        `${path} is not UTF-8 text. Save it with that encoding (in Excel: CSV UTF-8), or as ` +
          "xlsx or Parquet.",
        { path, cause },
      );
    }
  };
  for await (const bytes of chunks) yield decode(bytes);
  yield decode();
}

async function withHead(rest: AsyncGenerator<string>): Promise<Text> {
  let head = "";
  while (head.length < CHUNK_BYTES / 2) {
    const { done, value } = await rest.next();
    if (done) break;
    head += value;
  }
  const chunks = (async function* (): AsyncGenerator<string> {
    yield head;
    yield* rest;
  })();
  return { head, chunks };
}
