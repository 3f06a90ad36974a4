import { dirname, join } from "node:path";
import { ParityError } from "../../core/error.ts";
import type { LedgerEntry, LedgerEvent } from "../../gate/records.ts";
import { lockFile, readText, statIfExists, writeWhole } from "../../io/files.ts";
import { hashJson } from "../../io/hash.ts";
import { LEDGER_ENTRY_SCHEMA } from "../stored_schemas.ts";

/**
 * Each line has the lowest version that knows its type. So an old ledger is upgraded by adding to
 * it, which keeps its hashes, and an earlier release asks for an upgrade where it must.
 */
const LATEST_VERSION = 2;
const SINCE_VERSION_2: readonly LedgerEvent["type"][] = [
  "delete",
  "sent",
  "probe",
  "review",
  "look",
];

/** A ledger that this process alone may add to, until it is disposed of. */
export interface OpenLedger extends AsyncDisposable {
  entries: LedgerEntry[];
  /** The salt of its fingerprints. */
  salt: number;
  /** Adds an event for good, before it returns. */
  append(event: LedgerEvent, date: string): Promise<void>;
}

/** The ledger sits beside the cases, so that studies which share cases share it. */
export async function ledgerPath(casesPath: string): Promise<string> {
  return join(dirname(await Deno.realPath(casesPath).catch(() => casesPath)), "ledger.jsonl");
}

/** The entries of a ledger, whose chain of hashes must be whole; none if there is no file. */
export async function readLedger(path: string): Promise<LedgerEntry[]> {
  if (!await statIfExists(path)) return [];
  const entries: LedgerEntry[] = [];
  for (const line of (await readText(path)).split("\n").filter((line) => line.trim() !== "")) {
    const entry = parsed(line);
    const where = `${path}, line ${entries.length + 1}`;
    if (Number(entry?.version) > LATEST_VERSION) {
      throw new ParityError(
        "later_release",
        `${where} is from a later release of Parity Kit. Upgrade to read it.`,
      );
    }
    const { hash, ...content } = entry ?? {};
    const isChained = entry && hash === hashJson(content) &&
      entry.previous === (entries.at(-1)?.hash ?? null);
    if (!isChained || !LEDGER_ENTRY_SCHEMA.safeParse(entry).success) {
      throw new ParityError(
        "ledger_damaged",
        `${where}: the ledger has been edited or damaged here. Restore it from version control.`,
      );
    }
    entries.push(entry);
  }
  return entries;
}

/** Waits until no other process is using the ledger, and opens it. */
export async function openLedger(path: string): Promise<OpenLedger> {
  await using cleanup = new AsyncDisposableStack();
  cleanup.use(await lockFile(join(dirname(path), ".ledger.lock"), { wait: true }));
  const entries = await readLedger(path);
  const held = cleanup.move();
  const [start] = entries;
  const salt = start?.type === "start" ? start.salt : crypto.getRandomValues(new Int32Array(1))[0];

  const add = (event: LedgerEvent, date: string): void => {
    const version: LedgerEntry["version"] = SINCE_VERSION_2.includes(event.type) ? 2 : 1;
    const content = { version, date, ...event, previous: entries.at(-1)?.hash ?? null };
    entries.push({ ...content, hash: hashJson(content) });
  };
  return {
    entries,
    salt,
    async append(event, date) {
      if (entries.length === 0) add({ type: "start", salt }, date);
      add(event, date);
      // Writing the whole file anew means that a crash cannot leave half a line.
      await writeWhole(path, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

function parsed(line: string): LedgerEntry | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}
