import { ledgerPath, readLedger } from "../ledger/file.ts";
import { entriesWithType } from "../ledger/state.ts";

/** The names of the files that a deletion can rewrite. */
export const TABLE_FILE = /\.(csv|tsv|jsonl|ndjson)$/i;

/** From a file's path and present hash to the hash that it had at some earlier time. */
export type EarlierHash = (path: string, hash: string) => string;

/**
 * For each deletion in the ledger of these cases, latest first, how files hashed before it. Any
 * other edit gives a hash that no deletion has, and that stays as it is.
 */
export async function hashesBeforeDeletions(casesPath: string): Promise<EarlierHash[]> {
  // A damaged ledger vouches for nothing, and whoever reads it next says that it is damaged.
  const ledger = await readLedger(await ledgerPath(casesPath)).catch(() => []);
  const steps = entriesWithType(ledger, "delete").reverse()
    .map(({ tables }) => new Map(tables.map(({ before, after }) => [after, before])));
  return steps.map((_, i) => (path, hash) =>
    TABLE_FILE.test(path)
      ? steps.slice(0, i + 1).reduce((later, step) => step.get(later) ?? later, hash)
      : hash
  );
}
