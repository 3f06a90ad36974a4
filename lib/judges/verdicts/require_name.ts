import { listOf, ParityError, quote } from "../../core/error.ts";
import { findName, suggest } from "../../core/suggest.ts";

/** The judge or system that a flag means: the one spelled so, or else differing only in case. */
export function requireName(
  names: readonly string[],
  typed: string,
  flag: string,
  noun: "judge" | "system" | "name",
): string {
  const found = findName(names, typed);
  if (found !== undefined) return found;
  throw new ParityError(
    "unknown_name",
    `${flag} names ${quote(typed)}, but no verdict has that ${noun}.` +
      `${suggest(`${typed}`, names)} The ${noun}s are: ${listOf(names)}.`,
    { typed },
  );
}
