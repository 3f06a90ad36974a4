import { Buffer } from "node:buffer";
import { crc32, inflateRawSync, zstdDecompressSync } from "node:zlib";
import { type FileEntry, Reader, ZipReader } from "@zip.js/zip.js";
import { listOf, ParityError } from "../../core/error.ts";
import { LIMITS } from "../../core/limits.ts";
import { requireUnpackedWithin } from "./text_chunks.ts";

/** A zip file that is open for reading. */
export interface Archive extends Disposable {
  /** The size of each member once unpacked. Of two with one name, the last counts. */
  sizes: Map<string, number>;
  text(name: string): string;
}

type Member = Pick<
  FileEntry,
  "offset" | "compressionMethod" | "compressedSize" | "uncompressedSize" | "signature"
>;

const LOCAL_HEADER_BYTES = 30;
const READ_AHEAD_BYTES = 2 ** 16;

const STORED = 0;
const DEFLATE = 8;
const ZSTD = 93;

/** Opens a zip file, and reads only its directory. */
export async function openArchive(path: string): Promise<Archive> {
  const file = await Deno.open(path);
  const decoder = new TextDecoder();
  const damaged = (cause: unknown): ParityError =>
    new ParityError(
      "malformed_file",
      `${path}: the zip archive is damaged, cut off or locked. If it is still being written, ` +
        "wait for that to end; otherwise copy it again.",
      { path, cause },
    );
  const source = new FileReader(file);
  const entries = new Map<string, Member>();
  try {
    const reader = new ZipReader(source, {
      useWebWorkers: false,
      strictness: "tolerant",
    });
    for await (const entry of reader.getEntriesGenerator()) {
      const { filename, offset, compressionMethod, compressedSize, uncompressedSize, signature } =
        entry;
      if (entry.directory) continue;
      entries.set(filename, {
        offset,
        compressionMethod,
        compressedSize,
        uncompressedSize,
        signature,
      });
    }
  } catch (cause) {
    file.close();
    throw damaged(cause);
  }
  return {
    sizes: new Map([...entries].map(([name, entry]) => [name, entry.uncompressedSize])),
    text(name) {
      const entry = entries.get(name);
      const size = entry?.uncompressedSize ?? 0;
      if (size > LIMITS.unpackedPartBytes) {
        requireUnpackedWithin(LIMITS.unpackedPartBytes, size, `${path}: ${listOf([name])}`);
      }
      try {
        return decoder.decode(unpack(entry!, source));
      } catch (cause) {
        throw damaged(cause);
      }
    },
    [Symbol.dispose]: () => file.close(),
  };
}

/**
 * Never unpacks more than the directory declares. The library's own reading of a member sets up
 * streams, which takes ten times as long as unpacking a small one.
 */
function unpack(entry: Member, source: FileReader): Uint8Array {
  const { offset, compressionMethod: method, uncompressedSize: size } = entry;
  const header = Buffer.from(source.read(offset, LOCAL_HEADER_BYTES));
  const nameAndExtra = header.readUInt16LE(26) + header.readUInt16LE(28);
  const packed = source.read(offset + LOCAL_HEADER_BYTES + nameAndExtra, entry.compressedSize);
  const bytes = method === STORED
    ? packed
    : method === DEFLATE
    ? inflateRawSync(packed, { maxOutputLength: size + 1, chunkSize: size + 64 })
    : method === ZSTD
    ? unzstd(packed, size)
    : undefined;
  if (bytes?.length === size && crc32(bytes) === entry.signature) return bytes;
  throw new Error("A member does not match its size and checksum.");
}

/** One call unpacks one frame, and a member may hold several. */
function unzstd(packed: Uint8Array, size: number): Uint8Array {
  const frames: Uint8Array[] = [];
  for (let [at, left] = [0, size]; left > 0 && at < packed.length;) {
    const options = { info: true, maxOutputLength: left };
    const { buffer, engine } = zstdDecompressSync(packed.subarray(at), options) as unknown as {
      buffer: Uint8Array;
      engine: { bytesWritten: number };
    };
    frames.push(buffer);
    at += engine.bytesWritten || Infinity;
    left -= buffer.length;
  }
  return Buffer.concat(frames);
}

class FileReader extends Reader<Deno.FsFile> {
  #file: Deno.FsFile;
  #ahead = { start: 0, bytes: new Uint8Array() };

  constructor(file: Deno.FsFile) {
    super(file);
    this.#file = file;
    this.size = file.statSync().size;
  }

  override readUint8Array(start: number, length: number): Promise<Uint8Array> {
    return Promise.resolve(this.read(start, length).slice());
  }

  read(start: number, length: number): Uint8Array {
    if (
      start < this.#ahead.start || start + length > this.#ahead.start + this.#ahead.bytes.length
    ) {
      const wanted = Math.max(length, READ_AHEAD_BYTES);
      const bytes = new Uint8Array(Math.max(0, Math.min(wanted, this.size - start)));
      this.#file.seekSync(start, Deno.SeekMode.Start);
      for (let filled = 0; filled < bytes.length;) {
        filled += this.#file.readSync(bytes.subarray(filled)) ?? Infinity;
      }
      this.#ahead = { start, bytes };
    }
    const from = start - this.#ahead.start;
    return this.#ahead.bytes.subarray(from, from + length);
  }
}
