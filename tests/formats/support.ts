import { Buffer } from "node:buffer";
import { join } from "node:path";
import { crc32, deflateRawSync, zstdCompressSync } from "node:zlib";
import { spell } from "../../lib/core/notice.ts";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { tableFacts } from "../../lib/table/table.ts";
import { folder, ROOT } from "../support.ts";

export const fixture = (name) => join(ROOT, "tests/fixtures/formats", name);

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** A table's rows and warnings, and `column(name)`. */
export function opened(table) {
  const rows = table.objects();
  const warnings = tableFacts(table).warnings.map((warning) => spell(warning, "terminal")).join(
    "\n",
  );
  return { table, rows, warnings, column: (name) => rows.map((row) => row[name]) };
}

/** Reads these files. `paths` default to all of them, and may start with `NAME=`. */
export async function readFiles(files, options = {}, paths = Object.keys(files)) {
  await using dir = await folder(files);
  const located = paths.map((path) => path.replace(/[^=]+$/, (name) => dir.path(name)));
  const cases = options.cases && dir.path(options.cases);
  return opened(await readTrials(located, { ...options, cases }));
}

/** Reads one file whose name says nothing of its format. */
export const read = (content, options = {}) => readFiles({ "results.dat": content }, options);

const halves = (bytes) => [bytes.subarray(0, bytes.length >> 1), bytes.subarray(bytes.length >> 1)];
const PACKERS = {
  8: deflateRawSync,
  93: (bytes) => Buffer.concat(halves(bytes).map((half) => zstdCompressSync(half))),
};

/**
 * A zip file of `[name, text, declared size?]`. It is written out here because libraries refuse
 * what Inspect does: repeated names, and zstd in several frames (method 93).
 */
export function zip(members, method = 8) {
  const little = (...fields) =>
    Buffer.concat(fields.map(([size, value]) => {
      const bytes = Buffer.alloc(size);
      bytes.writeUIntLE(value, 0, size);
      return bytes;
    }));
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const [name, text, declared] of members) {
    const [path, bytes] = [Buffer.from(name), Buffer.from(text)];
    const packed = PACKERS[method](bytes);
    const shared = Buffer.concat([
      little([2, 20], [2, 0], [2, method], [2, 0], [2, 33], [4, crc32(bytes)]),
      little([4, packed.length], [4, declared ?? bytes.length], [2, path.length], [2, 0]),
    ]);
    bodies.push(Buffer.concat([little([4, 0x04034b50]), shared, path, packed]));
    directory.push(
      little([4, 0x02014b50], [2, 20]),
      shared,
      little([6, 0], [4, 0], [4, offset]),
      path,
    );
    offset += bodies.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const count = [2, members.length];
  const end = little([4, 0x06054b50], [4, 0], count, count, [4, listing.length], [4, offset], [
    2,
    0,
  ]);
  return Buffer.concat([...bodies, listing, end]);
}
