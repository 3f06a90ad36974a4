import { styleText } from "node:util";
import { eastAsianWidth } from "get-east-asian-width";
import { integer } from "../../core/format.ts";
import type { Tone } from "../../results/report.ts";
import {
  cellText,
  type CellView,
  numericColumns,
  type TableView,
  type Wording,
} from "../wording.ts";

/** How the terminal shows text. */
export interface TerminalOptions {
  /** Default: 100 columns. */
  width?: number;
  color?: boolean;
  /** The most rows of a table. Default: 60. */
  rows?: number;
}

type Style = "bold" | "dim" | "green" | "red" | "yellow";
const TONE_STYLES: Record<Tone, Style[]> = {
  good: ["green"],
  bad: ["red"],
  open: ["yellow"],
  plain: [],
};
const MOST_ROWS = 60;
const WIDEST_CELL = 48;
/** A screen has about this many lines, of which the first table always gets a few. */
const SCREEN_LINES = 24;
const FEWEST_ROWS = 6;

/**
 * The answer, and as much of the evidence as fits on a screen: the first table, then further
 * tables and the notes, but no details. It says when there is more.
 */
export function screenText(wording: Wording, options: TerminalOptions = {}): string {
  const linesOf = (shown: Wording): number => terminalText(shown, options).split("\n").length;
  const [first, ...rest] = wording.tables.filter(({ isDetail }) => !isDetail);
  const answer = { ...wording, tables: [], notes: [] };
  const rows = Math.max(FEWEST_ROWS, SCREEN_LINES - linesOf(answer) - 6);
  let shown: Wording = { ...answer, tables: first ? [first] : [] };
  const addIfItFits = (more: Wording): void => {
    if (linesOf(more) <= SCREEN_LINES - 2) shown = more;
  };
  for (const table of rest) addIfItFits({ ...shown, tables: [...shown.tables, table] });
  // A note may be about a table that is not shown.
  if (shown.tables.length === wording.tables.length) {
    addIfItFits({ ...shown, notes: wording.notes });
  }
  const isWhole = shown.tables.length === wording.tables.length &&
    shown.notes.length === wording.notes.length && (first?.rows.length ?? 0) <= rows;
  const notes = isWhole ? shown.notes : [...shown.notes, "--details shows the rest."];
  return terminalText({ ...shown, notes }, { ...options, rows });
}

/** A wording as text for a terminal or a log. */
export function terminalText(wording: Wording, options: TerminalOptions = {}): string {
  const { width = 100, color = false, rows = MOST_ROWS } = options;
  const paint = (styles: Style[], text: string): string =>
    color && styles.length > 0 ? styleText(styles, text, { validateStream: false }) : text;
  const bullets = (texts: string[]): string =>
    texts.map((text) => `• ${wrap(text, width - 2).join("\n  ")}`).join("\n");
  return [
    paint(["bold", ...TONE_STYLES[wording.tone]], wrap(wording.headline, width).join("\n")),
    bullets(wording.findings),
    ...wording.tables.map((table) => tableText(table, { width, rows }, paint)),
    paint(["dim"], bullets(wording.notes)),
    // A command is never wrapped, so that it can be pasted.
    ["Next:", ...(wording.commands ?? []).map((command) => `  ${printable(command)}`)].join("\n"),
  ].filter((block) => block.includes(" ")).join("\n\n");
}

/** Text with no control characters, so that a user's label cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, " ");
}

/** Breaks text into lines at spaces. */
export function wrap(text: string, width: number): string[] {
  const lines = [""];
  for (const word of printable(text).split(" ")) {
    const line = lines.at(-1)!;
    if (line !== "" && widthOf(line) + 1 + widthOf(word) > width) lines.push(word);
    else lines[lines.length - 1] = line === "" ? word : `${line} ${word}`;
  }
  return lines;
}

function tableText(
  table: TableView,
  { width, rows: mostRows }: { width: number; rows: number },
  paint: (styles: Style[], text: string) => string,
): string {
  const rows = table.rows.slice(0, mostRows);
  const isNumeric = numericColumns({ ...table, rows });
  const textOf = (cell: CellView): string => printable(cellText(cell));
  const widths = table.header.map((name, i) =>
    Math.min(WIDEST_CELL, Math.max(widthOf(name), ...rows.map((row) => widthOf(textOf(row[i])))))
  );
  // A last column of sentences takes what room is left, and wraps within it.
  const last = widths.length - 1;
  const indent = widths.slice(0, last).reduce((total, w) => total + w + 2, 2);
  if (widths[last] === WIDEST_CELL) widths[last] = Math.max(WIDEST_CELL, width - indent);

  const fit = (cell: CellView, i: number): string => {
    const text = textOf(cell);
    if (i === last && !isNumeric[i]) return wrap(text, widths[i]).join(`\n${" ".repeat(indent)}`);
    const cut = shortened(text, widths[i]);
    const padding = " ".repeat(Math.max(0, widths[i] - widthOf(cut)));
    return isNumeric[i] ? padding + cut : cut + padding;
  };
  const line = (cells: CellView[]): string =>
    "  " + cells
      .map((cell, i) => paint(typeof cell === "string" ? [] : TONE_STYLES[cell.tone], fit(cell, i)))
      .join("  ").trimEnd();
  const where = mostRows < MOST_ROWS ? "" : "; --json has all";
  const hidden = table.rows.length - rows.length;
  return [
    paint(["bold"], printable(table.caption)),
    paint(["dim"], line(table.header)),
    ...rows.map(line),
    ...hidden > 0 ? [paint(["dim"], `  … and ${integer(hidden)} more${where}`)] : [],
  ].join("\n");
}

/** Text cut in the middle to fit so many columns. */
function shortened(text: string, width: number): string {
  const characters = [...text];
  let kept = Math.min(characters.length, width - 1);
  while (widthOf(text) > width) {
    const head = Math.floor(kept / 2);
    text = [...characters.slice(0, head), "…", ...characters.slice(head - kept--)].join("");
  }
  return text;
}

/** The columns that a terminal gives a text: two for each character of Chinese, say. */
function widthOf(text: string): number {
  let width = 0;
  for (const character of text.replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, "")) {
    width += eastAsianWidth(character.codePointAt(0)!);
  }
  return width;
}
