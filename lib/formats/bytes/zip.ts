import { Buffer } from "node:buffer";
import { crc32, inflateRawSync, zstdDecompressSync } from "node:zlib";
import { type FileEntry, Reader, Uint8ArrayWriter, ZipReader } from "@zip.js/zip.js";
import { listOf, ParityError } from "../../core/error.ts";
import { LIMITS } from "../../core/limits.ts";
import { requireUnpackedWithin } from "./text_chunks.ts";

/** A zip file that is open for reading. */
export interface Archive extends Disposable {
  /** The size of each member once unpacked. Of two with one name, the last counts. */
  sizes: Map<string, number>;
  text(name: string): Promise<string>;
}

const STORED = 0;
const DEFLATE = 8;
const ZSTD = 93;

/** Opens a zip file, and reads only its directory. */
export async function openArchive(path: string): Promise<Archive> {
  const file = await Deno.open(path);
  const damaged = (cause: unknown): ParityError =>
    new ParityError(
      "malformed_file",
      `${path}: the zip archive is damaged, cut off or locked. If it is still being written, ` +
        "wait for that to end; otherwise copy it again.",
      { path, cause },
    );
  let entries: Map<string, FileEntry>;
  try {
    const reader = new ZipReader(new FileReader(file), {
      useWebWorkers: false,
      strictness: "tolerant",
    });
    const all = await reader.getEntries();
    entries = new Map(all.flatMap((entry) => entry.directory ? [] : [[entry.filename, entry]]));
  } catch (cause) {
    file.close();
    throw damaged(cause);
  }
  return {
    sizes: new Map([...entries].map(([name, entry]) => [name, entry.uncompressedSize])),
    async text(name) {
      const entry = entries.get(name);
      const what = `${path}: ${listOf([name])}`;
      requireUnpackedWithin(LIMITS.unpackedPartBytes, entry?.uncompressedSize ?? 0, what);
      try {
        return new TextDecoder().decode(await unpack(entry!));
      } catch (cause) {
        throw damaged(cause);
      }
    },
    [Symbol.dispose]: () => file.close(),
  };
}

/** Never unpacks more than the directory declares. */
async function unpack(entry: FileEntry): Promise<Uint8Array> {
  const packed = await entry.getData(new Uint8ArrayWriter(), { passThrough: true });
  const { compressionMethod: method, uncompressedSize: size } = entry;
  const bytes = method === STORED
    ? packed
    : method === DEFLATE
    ? inflateRawSync(packed, { maxOutputLength: size + 1 })
    : method === ZSTD
    ? unzstd(packed, size)
    : undefined;
  if (bytes?.length === size && crc32(bytes) === entry.signature) return bytes;
  throw new Error(`${entry.filename} does not match its size and checksum.`);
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

  constructor(file: Deno.FsFile) {
    super(file);
    this.#file = file;
    this.size = file.statSync().size;
  }

  override readUint8Array(start: number, length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(Math.max(0, Math.min(length, this.size - start)));
    this.#file.seekSync(start, Deno.SeekMode.Start);
    for (let filled = 0; filled < bytes.length;) {
      filled += this.#file.readSync(bytes.subarray(filled)) ?? Infinity;
    }
    return Promise.resolve(bytes);
  }
}
