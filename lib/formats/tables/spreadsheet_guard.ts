/** Text that a spreadsheet would run as a formula, after any guards that it already has. */
const LIVE = /^'*[=+\-@\t\r]/;

/** Puts an apostrophe before text that a spreadsheet would run, so that it stays text. */
export function guarded(text: string): string {
  return LIVE.test(text) ? `'${text}` : text;
}

/** Undoes `guarded`, so that an exported id reads back as the same id. */
export function unguarded(text: string): string {
  return text.startsWith("'") && LIVE.test(text) ? text.slice(1) : text;
}
