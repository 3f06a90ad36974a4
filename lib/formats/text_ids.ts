import { Labels } from "../trials/columns.ts";
import { type Frame, labelsOf } from "../trials/frame.ts";
import { columnName } from "../trials/header.ts";
import type { FileOptions } from "./target.ts";

/** Headers that hold a case's own words, or a field of them. */
const TEXT_HEADER =
  /^(doc|vars)\.|(^|[._])(inputs?|questions?|prompt|query|text|description|expected)($|\.|_text$)/;

/** Words rather than a key: spaces, a script that needs none, or more than any key's length. */
const PROSE = /[\s\p{Lo}]|.{65}/u;

/**
 * Ids reach every report, so where the user takes the question for the id, its hash stands in.
 * Returns the ids as they were, if any has changed.
 */
export async function hashTextIds(
  frame: Frame,
  { column = {} }: Pick<FileOptions, "column">,
): Promise<Labels | undefined> {
  const theirs = Object.entries(column).find(([ours]) => columnName(ours) === "case_id")?.[1];
  const ids = labelsOf(frame, "case_id");
  if (!ids || !TEXT_HEADER.test(columnName(theirs ?? ""))) return;
  const { sha256 } = await import("./hash.ts");
  const hashed = ids.values.map((id) => PROSE.test(`${id}`) ? sha256(`${id}`).slice(0, 16) : id);
  if (hashed.every((id, code) => id === ids.values[code])) return;
  frame.columns.set("case_id", new Labels("case_id", ids.codes, hashed));
  return new Labels("input", ids.codes, ids.values);
}
