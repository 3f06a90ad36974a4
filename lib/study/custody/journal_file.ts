import { textChunks } from "../../formats/bytes/text_chunks.ts";

/** The journal's name in an output folder. */
export const JOURNAL_FILE = "journal.jsonl";
/** The file that whoever writes in an output folder must lock. */
export const FOLDER_LOCK = "lock";

/** A journal without the answers to some cases. */
export interface CleanedJournal {
  /** Each with its line break. */
  lines: string[];
  /** The attempts that lost their text. What they were charged stays. */
  cleaned: number;
  /** The lines that may hold text and do not say of which case: old or damaged ones. */
  unattributed: number;
}

/**
 * Takes the answers to these cases out of a journal. `newHashes` maps each table that changes with
 * it to its new hash, so that the runner does not take the change for a person's edit.
 */
export function cleanJournal(
  path: string,
  ids: ReadonlySet<string>,
  newHashes: ReadonlyMap<string, string>,
): CleanedJournal {
  const journal: CleanedJournal = { lines: [], cleaned: 0, unattributed: 0 };
  const add = (entry: object): number => journal.lines.push(`${JSON.stringify(entry)}\n`);
  for (const line of journalLines(path)) {
    const { attempt, detail, ...entry } = parsedEntry(line);
    const hasText = attempt !== undefined || detail !== undefined;
    if (hasText && ids.has(entry.subject)) {
      journal.cleaned++;
      add(entry);
      continue;
    }
    if (hasText && entry.subject === undefined) journal.unattributed++;
    journal.lines.push(`${line}\n`);
    if (entry.type === "wrote" && newHashes.has(entry.hash)) {
      add({ ...entry, hash: newHashes.get(entry.hash) });
    }
  }
  return journal;
}

/** A journal's lines. Returns the last one instead, if a kill left it unfinished. */
export function* journalLines(path: string): Generator<string, string> {
  let pending = "";
  for (const chunk of textChunks(path)) {
    const lines = chunk.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop()!;
    yield* lines;
  }
  return pending;
}

function parsedEntry(line: string): Record<string, string> {
  try {
    return { ...JSON.parse(line) };
  } catch {
    return { detail: line };
  }
}
