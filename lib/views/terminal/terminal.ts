import { styleText } from "node:util";
import { count } from "../../core/format.ts";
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

/** A wording as text for a terminal or a log. */
export function terminalText(wording: Wording, options: TerminalOptions = {}): string {
  const { width = 100, color = false } = options;
  const paint = (styles: Style[], text: string): string =>
    color && styles.length > 0 ? styleText(styles, text, { validateStream: false }) : text;
  const bullets = (texts: string[]): string =>
    texts.map((text) => `• ${wrap(text, width - 2).join("\n  ")}`).join("\n");
  return [
    paint(["bold", ...TONE_STYLES[wording.tone]], wrap(wording.headline, width).join("\n")),
    bullets(wording.findings),
    ...wording.tables.map((table) => tableText(table, width, paint)),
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
    if (line !== "" && line.length + 1 + word.length > width) lines.push(word);
    else lines[lines.length - 1] = line === "" ? word : `${line} ${word}`;
  }
  return lines;
}

function tableText(
  table: TableView,
  width: number,
  paint: (styles: Style[], text: string) => string,
): string {
  const rows = table.rows.slice(0, MOST_ROWS);
  const isNumeric = numericColumns({ ...table, rows });
  const textOf = (cell: CellView): string => printable(cellText(cell));
  const widths = table.header.map((name, i) =>
    Math.min(WIDEST_CELL, Math.max(name.length, ...rows.map((row) => textOf(row[i]).length)))
  );
  // A last column of sentences takes what room is left, and wraps within it.
  const last = widths.length - 1;
  const indent = widths.slice(0, last).reduce((total, w) => total + w + 2, 2);
  if (widths[last] === WIDEST_CELL) widths[last] = Math.max(WIDEST_CELL, width - indent);

  const fit = (cell: CellView, i: number): string => {
    const text = textOf(cell);
    if (i === last && !isNumeric[i]) return wrap(text, widths[i]).join(`\n${" ".repeat(indent)}`);
    const cut = text.length > widths[i]
      ? `${text.slice(0, 22)}…${text.slice(23 - widths[i])}`
      : text;
    return isNumeric[i] ? cut.padStart(widths[i]) : cut.padEnd(widths[i]);
  };
  const line = (cells: CellView[]): string =>
    "  " + cells
      .map((cell, i) => paint(typeof cell === "string" ? [] : TONE_STYLES[cell.tone], fit(cell, i)))
      .join("  ").trimEnd();
  const hidden = table.rows.length - rows.length;
  return [
    paint(["bold"], printable(table.caption)),
    paint(["dim"], line(table.header)),
    ...rows.map(line),
    ...hidden > 0 ? [paint(["dim"], `  … and ${count(hidden, "more row")}; --json has all`)] : [],
  ].join("\n");
}
