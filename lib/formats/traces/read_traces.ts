import { ParityError } from "../../core/error.ts";
import type { OnProgress } from "../bytes/content.ts";
import { assemble } from "./assemble.ts";
import type { Conversation } from "./conversation.ts";
import { joinTraces } from "./join_traces.ts";
import { TRACE_READERS } from "./readers/readers.ts";
import { listTraceFiles, readRecords } from "./records.ts";
import { SpanStore } from "./span_store.ts";
import { shortHash } from "./values.ts";

/** What the files held beside their conversations. */
export interface TracesRead {
  formats: string[];
  /** Lines, records and traces that are in no conversation, by cause. */
  skipped: { reason: string; count: number }[];
}

/** How much `isTraces` looks at. */
const QUICK_LOOK = { files: 10, records: 20, characters: 2 ** 23 };

/** The share of the work that is reading the files, before conversations are put together. */
const READING = 0.7;

/** The tops of the scales on which users rate. */
const SCALES = [1, 5, 10, 100];

/** Whether these files or folders are traces, and not tables of results or a harness's logs. */
export async function isTraces(paths: readonly string[]): Promise<boolean> {
  let isFound = false;
  for (const file of (await listTraceFiles(paths)).slice(0, QUICK_LOOK.files)) {
    let others = 0;
    try {
      await readRecords(file, {
        take: () => isFound = true,
        skip: () => others++,
        isDone: (read) => isFound || others > QUICK_LOOK.records || read > QUICK_LOOK.characters,
      });
    } catch (error) {
      // Whichever reader then takes the file says what is wrong with it.
      if (!(error instanceof ParityError)) throw error;
    }
    if (isFound) break;
  }
  return isFound;
}

/**
 * Gives `visit` each conversation in these files and folders, in the order of their first records.
 * Only one is in memory at a time.
 */
export async function readTraces(
  paths: readonly string[],
  visit: (conversation: Conversation) => void,
  { onProgress = () => {} }: { onProgress?: OnProgress } = {},
): Promise<TracesRead> {
  using store = new SpanStore();
  const skipped = new Map<string, { reason: string; count: number }>();
  const skip = (cause: string, where?: string): void => {
    const reason = where ? `${cause} (first in ${where})` : cause;
    if (!skipped.has(cause)) skipped.set(cause, { reason, count: 0 });
    skipped.get(cause)!.count++;
  };
  const { formats, ranges } = await storeSpans(paths, store, { skip, onProgress });
  if (formats.length === 0) throw noTraces(paths, [...skipped.values()][0]?.reason);

  const timesUsed = new Map<number, number>();
  let done = 0;
  for (const traces of joinTraces(store)) {
    const spans = store.load(traces);
    const conversation = assemble(spans);
    onProgress(READING + (1 - READING) * (done += traces.length) / store.sources.length);
    if (!conversation) {
      for (const trace of traces) skip("a trace has no call to a model", store.sources[trace].file);
      continue;
    }
    const source = store.sources[traces[0]];
    const session = store.sessions[traces[0]];
    const named = spans.find(({ sessionId }) => sessionId && shortHash(sessionId) === session);
    const first = spans.reduce((first, span) => span.start! < first.start! ? span : first);
    const name = named?.sessionId ?? first.name ?? first.traceId;
    const key = shortHash(name);
    const times = (timesUsed.get(key) ?? 0) + 1;
    timesUsed.set(key, times);
    const ratings = spans.flatMap(({ ratings = [] }) => ratings)
      .map(({ name, value }) => onUnitScale(value, ranges.get(name)!));
    visit({ id: times > 1 ? `${name}#${times}` : name, source, ...conversation, ratings });
  }
  return { formats, skipped: [...skipped.values()] };
}

/** The lowest and the highest value of a kind of rating. */
type Range = [lowest: number, highest: number];

async function storeSpans(
  paths: readonly string[],
  store: SpanStore,
  { skip, onProgress }: { skip(cause: string, where: string): void; onProgress: OnProgress },
): Promise<{ formats: string[]; ranges: Map<string, Range> }> {
  const files = await listTraceFiles(paths);
  const formats = new Set<string>();
  const ranges = new Map<string, Range>();
  for (const [filesRead, file] of files.entries()) {
    const { path } = file;
    let source = { file: path, format: "" };
    let number = 0;
    await readRecords(file, {
      onProgress: (fraction) => onProgress(READING * (filesRead + fraction) / files.length),
      skip: (cause, line) => skip(cause, line ? `${path}, line ${line}` : path),
      take(record, { format, read }) {
        if (source.format !== format) source = { file: path, format };
        formats.add(format);
        const spans = read(record, { file: path, number: ++number });
        if (typeof spans === "string") return skip(spans, path);
        for (const span of spans) {
          if (span.traceId === "" || span.id === "") skip("a span has no id", path);
          else store.add(span, source);
          for (const { name, value } of span.ratings ?? []) {
            const seen = [value, ...ranges.get(name) ?? []];
            ranges.set(name, [Math.min(...seen), Math.max(...seen)]);
          }
        }
      },
    });
  }
  store.finish();
  return { formats: [...formats], ranges };
}

function noTraces(
  paths: readonly string[],
  cause = `${paths.join(", ")} has no records`,
): ParityError {
  const known = TRACE_READERS.map(({ format }) => format).join(", ");
  return new ParityError(
    "unsupported_format",
    `No traces were found: ${cause}. These formats are read, as JSON or JSON Lines: ${known}.`,
    { path: paths[0] },
  );
}

/** A 1 is the best of thumbs and the worst of stars, so the scale is told from all the values. */
function onUnitScale(value: number, [lowest, highest]: Range): number {
  const top = SCALES.find((top) => highest <= top) ?? highest;
  const bottom = Math.min(lowest, top === 5 ? 1 : 0);
  return (value - bottom) / (top - bottom);
}
