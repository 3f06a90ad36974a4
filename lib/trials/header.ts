import { listOf, ParityError, quote } from "../core/error.ts";
import { LIMITS } from "../core/limits.ts";
import { fixedWord } from "./cells.ts";
import type { TableSchema } from "./schema.ts";

/** A header as the kit spells it: `Case ID` is `case_id`. */
export function columnName(header: string): string {
  return fixedWord(header);
}

/**
 * The kit's name for each header of one file: first by the user's renames (ours to theirs), then as
 * typed, then by the usual other names. A column that a rename pushes aside becomes `original_…`.
 */
export function resolveHeader(
  header: readonly string[],
  options: { schema: TableSchema; renames: ReadonlyMap<string, string>; source: string },
): string[] {
  const { schema, renames, source } = options;
  if (header.length > LIMITS.columns) {
    throw new ParityError(`${source} has over ${LIMITS.columns} columns, which is the limit.`);
  }
  const typed = header.map((text, i) => columnName(text) || `column_${i + 1}`);
  const repeated = typed.find((name, i) => typed.indexOf(name) !== i);
  if (repeated !== undefined) {
    throw new ParityError(`${source} has two columns named ${quote(repeated)}. Rename one.`);
  }

  const applied = [...renames].filter(([, theirs]) => typed.includes(theirs));
  const names = typed.map((name) =>
    applied.find(([, theirs]) => theirs === name)?.[0] ??
      (applied.some(([ours]) => ours === name) ? `original_${name}` : name)
  );

  for (const [ours, { aliases = [] }] of Object.entries(schema.columns)) {
    if (names.includes(ours)) continue;
    const found = names.filter((name, i) => name === typed[i] && aliases.includes(name));
    if (found.length > 1) {
      throw new ParityError(
        `${source} has no ${ours} column, and each of these could be it: ${listOf(found)}. ` +
          `Choose with --column ${ours}=${found[0]}.`,
      );
    }
    if (found.length === 1) names[names.indexOf(found[0])] = ours;
  }
  return names;
}

/** The error for a file without a column that it needs. */
export function missingColumn(source: string, name: string, found: readonly string[]): ParityError {
  return new ParityError(
    `${source} has no ${name} column. It has: ${listOf(found, 30)}. ` +
      `If one of them is it, say so with --column ${name}=THEIRS.`,
  );
}
