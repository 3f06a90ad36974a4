import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { ParityError } from "../../core/error.ts";
import { LIMITS } from "../../core/limits.ts";
import { CHUNK_BYTES, requireUnpackedWithin } from "./text_chunks.ts";

/** Unpacks gzip a piece at a time, several files joined end to end included. */
export async function* gunzipped(
  chunks: Iterable<Uint8Array>,
  path: string,
): AsyncGenerator<Uint8Array> {
  const copies = Readable.from(Iterator.from(chunks).map((chunk) => chunk.slice()));
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  let unpacked = 0;
  try {
    // A failure of either stream ends the loop, so the callback has nothing to do.
    for await (const bytes of pipeline(copies, gunzip, () => {})) {
      requireUnpackedWithin(LIMITS.unpackedBytes, unpacked += bytes.length, path);
      if (unpacked > LIMITS.lineLength && unpacked > LIMITS.expansion * gunzip.bytesWritten) {
        throw new ParityError(
          "over_limit",
          `${path} unpacks to over ${LIMITS.expansion} times its size, which is the limit. ` +
            "If it really holds results, unpack it first.",
          { path },
        );
      }
      yield bytes;
    }
  } catch (cause) {
    if (!`${(cause as { code?: string }).code}`.startsWith("Z_")) throw cause;
    throw new ParityError(
      "malformed_file",
      `${path}: the gzip data is damaged or cut off. Copy it again.`,
      { path, cause },
    );
  }
}
