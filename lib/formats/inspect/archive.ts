import { listOf, ParityError } from "../../core/error.ts";
import { LIMITS } from "../../core/limits.ts";
import { parseJson } from "../json_lines.ts";
import { isObject } from "../logs/recognise.ts";
import type { LogFacts, Target } from "../target.ts";
import { requireUnpackedWithin } from "../unpacked_size.ts";
import type { Archive } from "../zip.ts";
import { inspectReader } from "./log.ts";

/** A sample is one member, or a folder with `sample.json` and its events in pieces. */
const SAMPLE = /^samples\/.*_epoch_\d+(\.json|\/sample\.json)$/s;
const EVENTS = /^(samples\/.*_epoch_\d+\/)events\/(\d+)\.json$/s;

/** Reads an `.eval` file, one sample at a time. */
export async function readInspectArchive(
  { sizes, text }: Archive,
  target: Target,
): Promise<LogFacts | undefined> {
  const { path, onProgress } = target;
  const json = async (name: string): Promise<unknown> => {
    const value = parseJson(await text(name));
    if (value !== undefined) return value;
    throw new ParityError(`${path}: ${listOf([name])} is not valid JSON. Copy the log again.`);
  };
  const names = [...sizes.keys()];
  requireUnpackedWithin(LIMITS.unpackedBytes, sizes.values().reduce((a, b) => a + b, 0), path);
  const pieces = Map.groupBy(
    names.map((name) => name.match(EVENTS)).filter((match) => match !== null)
      .sort((a, b) => Number(a[2]) - Number(b[2])),
    ([, folder]) => `${folder}sample.json`,
  );

  const reader = inspectReader(target);
  const samples = names.filter((name) => SAMPLE.test(name));
  for (const [i, name] of samples.entries()) {
    const sample = await json(name);
    if (pieces.has(name) && isObject(sample)) {
      const events: unknown[] = [];
      for (const [piece] of pieces.get(name)!) events.push(await json(piece));
      sample.events = events.flat();
    }
    reader.add(sample);
    onProgress((i + 1) / samples.length);
  }
  return await reader.end(
    await json(sizes.has("header.json") ? "header.json" : "_journal/start.json"),
  );
}
