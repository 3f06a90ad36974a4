import { deepEqual, equal } from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { LIMITS } from "../../lib/core/limits.ts";
import { jsonStreamParser } from "../../lib/formats/json/stream.ts";
import { csvLines } from "../../lib/formats/tables/to_csv.ts";
import { TextCodes } from "../../lib/table/build/text_codes.ts";
import { trialsFrom } from "../../lib/trials/trials_from.ts";
import { progressLine } from "../../scripts/cli/progress.ts";
import { refuses } from "../support.ts";
import { jsonLines, read, zip } from "./support.ts";

const SEEDED = { seed: 1, numRuns: 200 };

Deno.test("text that spans many chunks reads back as written", async () => {
  const rows = Array.from({ length: 3000 }, (_, i) => ({
    case_id: `é${i}`,
    system: "s",
    score: i % 2,
    output: `"${i}", \\ NaN\r\n😀\u2028${"語".repeat(i === 0 ? 70_000 : i % 40)}.`,
  }));
  const csv = csvLines([Object.keys(rows[0]), ...rows.map(Object.values)]);
  for (const content of [csv, gzipSync(csv), jsonLines(rows), JSON.stringify(rows)]) {
    deepEqual((await read(content)).rows, rows);
  }
});

Deno.test("JSON with bare NaN may be cut anywhere", () => {
  const text = String.raw`{"a":[NaN,"NaN \" Infinity\\",-Infinity,true,-1e-3],"b\\":Infinity}`;
  const expected = {
    "a": ["NaN", 'NaN " Infinity\\', "-Infinity", true, -0.001],
    "b\\": "Infinity",
  };
  for (let size = 1; size <= text.length; size++) {
    let found;
    const parser = jsonStreamParser("f", { item: () => false, whole: (value) => found = value });
    for (let at = 0; at < text.length; at += size) parser.write(text.slice(at, at + size));
    parser.end();
    deepEqual(found, expected, `in pieces of ${size}`);
  }
});

Deno.test("texts are numbered as a Map would number them, rising or not", async () => {
  const cells = fc.array(
    fc.oneof(fc.nat(300), fc.stringMatching(/^[ab]{0,4}$/), fc.constant(null)),
  );
  const rising = cells.map((all) => all.map((_, i) => `c${i >> 1}`));
  await fc.assert(
    fc.property(fc.array(fc.oneof(rising, cells)), (batches) => {
      const [codes, map] = [new TextCodes(), new Map([["", 0]])];
      for (const batch of batches) {
        const found = new Int32Array(batch.length);
        codes.encode(batch.map((cell) => [cell]), 0, found);
        const texts = batch.map((cell) => `${cell ?? ""}`);
        for (const text of texts) if (!map.has(text)) map.set(text, map.size);
        deepEqual([...found], texts.map((text) => map.get(text)));
      }
    }),
    SEEDED,
  );
});

Deno.test("decimal text gives exactly the number that JavaScript reads", async () => {
  const decimals = fc.stringMatching(/^\d{1,9}(\.\d{1,9})?$/);
  const texts = await fc.sample(decimals, { ...SEEDED, numRuns: 5000 });
  const trials = trialsFrom(texts.map((cost_usd) => ({ id: 1, system: "s", score: 1, cost_usd })));
  deepEqual([...trials.array("cost_usd")], texts.map(Number));
});

Deno.test("input past a limit is refused", async () => {
  const nested = (open, close) => `${open.repeat(20_000)}1${close.repeat(20_000)}`;
  for (const deep of [nested('{"a":', "}"), nested("[", "]")]) {
    const row = `{"id":1,"system":"s","score":1,"x":${deep}}`;
    await refuses(
      () => read(`{"id":0,"system":"s","score":1}\n${row}`),
      "malformed_file",
      "nested over 64",
    );
    await refuses(() => read(`[${row}]`), "over_limit", "nested over 64");
  }
  const names = Array.from({ length: LIMITS.columns }, (_, i) => `c${i}`);
  await refuses(() => read(`case_id,${names}\n1,${names}`), "over_limit", "over 2,000 columns");
  await refuses(() => read(zip([["header.json", "{}", 2 ** 30]])), "over_limit", "over 500 MB");
  await refuses(() => read(zip([["xl/workbook.xml", "", 2 ** 30]])), "over_limit", "over 200 MB");
  await refuses(
    () => read(zip([["header.json", "{}".padEnd(9000), 2]])),
    "malformed_file",
    "damaged",
  );
});

Deno.test("an endless line and a file that unpacks without end are refused", async () => {
  const long = "x".repeat(LIMITS.lineLength + 2 ** 17);
  await refuses(() => read(`id,system,score\n"${long}`), "over_limit", "line 2", "characters long");
  await refuses(() => read(`{"id":1}\n{"id":"${long}`), "over_limit", "line 2", "characters long");
  const spaces = gzipSync(`${" ".repeat(2 ** 15)}\n`.repeat(2 ** 7));
  await refuses(
    () => read(Buffer.concat(Array(20).fill(spaces))),
    "over_limit",
    "500 times its size",
  );
});

Deno.test("damaged or foreign archives are named as such", async () => {
  await refuses(
    () => read(gzipSync("id,system,score\na,s,1").subarray(0, 25)),
    "malformed_file",
    "cut off",
  );
  await refuses(
    () => read(zip([["header.json", "{}"]]).subarray(0, 60)),
    "malformed_file",
    "damaged",
  );
  await refuses(() => read(zip([["a.csv", "x"]])), "unsupported_format", "Unpack it");
  await refuses(() => read(Buffer.from("d0cf11e0a1b11ae1", "hex")), "unsupported_format", ".xls");
});

Deno.test("the progress line fits the terminal", () => {
  equal(
    progressLine(0.5, "Reading a.csv", 80),
    `${"█".repeat(12)}${"░".repeat(12)}  50%  Reading a.csv`,
  );
  equal(progressLine(2, "x".repeat(99), 40).length, 39);
});
