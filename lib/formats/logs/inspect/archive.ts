import { z } from "zod";
import { listOf, ParityError } from "../../../core/error.ts";
import { LIMITS } from "../../../core/limits.ts";
import { requireUnpackedWithin } from "../../bytes/text_chunks.ts";
import type { Archive } from "../../bytes/zip.ts";
import { isObject, parseJson } from "../../json/lines.ts";
import type { LogFacts, Target } from "../../target.ts";
import { readsColumn } from "../log_rows.ts";
import { inspectReader } from "./log.ts";

/** A sample is one member, or a folder with `sample.json` and its long lists in pieces. */
const SAMPLE = /^samples\/.*_epoch_\d+(\.json|\/sample\.json)$/s;
const PIECE = /^(samples\/.*_epoch_\d+\/\w+)\/(\d+)\.json$/s;

/** Which of a folder's messages make the conversation: from each start up to each end. */
const MESSAGE_RANGES = z.array(z.tuple([z.int(), z.int()])).catch([]);

/** Reads an `.eval` file, one sample at a time. */
export async function readInspectArchive(
  { sizes, text }: Archive,
  target: Target,
): Promise<LogFacts | undefined> {
  const { path, onProgress } = target;
  const json = (name: string): unknown => {
    const value = parseJson(text(name));
    if (value !== undefined) return value;
    throw new ParityError(
      "malformed_file",
      `${path}: ${listOf([name])} is not valid JSON. Copy the log again.`,
      { path },
    );
  };
  const names = [...sizes.keys()];
  requireUnpackedWithin(LIMITS.unpackedBytes, sizes.values().reduce((a, b) => a + b, 0), path);
  const pieces = Map.groupBy(
    names.map((name) => name.match(PIECE)).filter((match) => match !== null)
      .sort((a, b) => Number(a[2]) - Number(b[2])),
    ([, list]) => list,
  );
  const joined = (list: string): unknown[] =>
    (pieces.get(list) ?? []).flatMap(([name]) => json(name));

  const reader = inspectReader(target);
  const readsTranscript = readsColumn(target, "transcript");
  const readsMessages = readsTranscript || readsColumn(target, "tools_called");
  const samples = names.filter((name) => SAMPLE.test(name));
  for (const [i, name] of samples.entries()) {
    const sample = json(name);
    if (name.endsWith("/sample.json") && isObject(sample)) {
      const folder = name.slice(0, -"sample.json".length);
      if (sizes.has(`${folder}metadata.json`)) {
        sample.metadata = json(`${folder}metadata.json`);
      }
      sample.events = joined(`${folder}events`);
      if (readsMessages) {
        const pool = joined(`${folder}messages`);
        sample.messages = MESSAGE_RANGES.parse(sample.message_refs)
          .flatMap(([start, end]) => pool.slice(start, end));
      }
      const texts = [sample.input, readsTranscript && sample.messages];
      const hasAttachments = JSON.stringify(texts).includes("attachment://");
      if (hasAttachments) sample.attachments = { ...joined(`${folder}attachments`) };
    }
    reader.add(sample);
    onProgress((i + 1) / samples.length);
  }
  return await reader.end(
    json(sizes.has("header.json") ? "header.json" : "_journal/start.json"),
  );
}
