import { diffArrays } from "diff";

/** The characters of a text from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** What only the first of two texts has, and what only the second has. */
export interface Changes {
  removed: Span[];
  added: Span[];
}

/** A line's indentation, a character of a script without spaces, a word, or a sign. */
const WORDS = /\n[ \t]*|\p{Lo}\p{M}*|[\p{Lu}\p{Ll}\p{M}\p{N}_]+|\S(?:\u200d\S|\p{M}|\p{Sk})*/gu;
const LINES = /.+/g;
/** Longer texts are compared by line at once. */
const MOST_CHARACTERS_BY_WORD = 60_000;
/** The time of a diff grows with the square of its edits. Its timeout is in milliseconds. */
const EFFORT = { maxEditLength: 600, timeout: 30 };
/** Texts of this many words or lines that share less are unrelated, and marks would be noise. */
const LEAST_SHARED = { share: 0.35, fromTokens: 60 };

/** The changes by word or, if that takes too long, by line; `null` where too much has changed. */
export function findChanges(before: string, after: string): Changes | null {
  const isShort = before.length + after.length <= MOST_CHARACTERS_BY_WORD;
  return (isShort ? changesBy(WORDS, before, after) : null) ?? changesBy(LINES, before, after);
}

function changesBy(pattern: RegExp, before: string, after: string): Changes | null {
  const old = tokenize(before, pattern);
  const now = tokenize(after, pattern);
  const parts = diffArrays(old.tokens, now.tokens, EFFORT);
  if (!parts) return null;
  const changes: Changes = { removed: [], added: [] };
  let inOld = 0;
  let inNew = 0;
  let shared = 0;
  for (const { added, removed, count } of parts) {
    if (removed) changes.removed.push(old.span(inOld, count));
    else if (added) changes.added.push(now.span(inNew, count));
    else shared += count;
    if (!added) inOld += count;
    if (!removed) inNew += count;
  }
  const isLong = inOld + inNew >= LEAST_SHARED.fromTokens || pattern === LINES;
  return isLong && shared < LEAST_SHARED.share * Math.min(inOld, inNew) ? null : changes;
}

function tokenize(
  text: string,
  pattern: RegExp,
): { tokens: string[]; span(first: number, count: number): Span } {
  const matches = [...text.matchAll(pattern)];
  return {
    tokens: matches.map(([token]) => token),
    span(first, count) {
      const last = matches[first + count - 1];
      return { start: matches[first].index, end: last.index + last[0].length };
    },
  };
}
