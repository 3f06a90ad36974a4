import { type FrontEnd, spell } from "../core/notice.ts";
import type { Answer, Tone } from "../results/report.ts";

/** One cell of a table. */
export type CellView = string | { text: string; tone: Tone };

/** A table as people read it: every number is already text. */
export interface TableView {
  caption: string;
  header: string[];
  rows: CellView[][];
  /** For an auditor. A page shows it on request. */
  isDetail?: boolean;
}

/**
 * A result in words: the answer, then the evidence, then the method. Each kind of result is worded
 * once, and the terminal, notebooks and reports all show that.
 */
export interface Wording {
  title: string;
  /** The title of a report that it leads, which names the systems. Default: `title`. */
  subject?: string;
  /** As a later section of a report it is for a statistician, and is folded away. */
  isDetail?: boolean;
  /** The answer in one plain sentence. */
  headline: string;
  tone: Tone;
  /** What a reader should know next, a sentence or two each. */
  findings: string[];
  tables: TableView[];
  /** Caveats, and what the data cannot support. */
  notes: string[];
  /** How the figures were calculated. A report gathers these in its last section. */
  method: string[];
  /** Commands to paste into a shell next. */
  commands?: string[];
}

/** Header to cell. `false` leaves the column out. */
export type ColumnViews<Row> = Record<string, false | ((row: Row) => CellView)>;

/** A table of rows, or no table if there are none, ready to spread into `tables`. */
export function tableView<Row>(
  caption: string,
  rows: readonly Row[],
  columns: ColumnViews<Row>,
  options: Pick<TableView, "isDetail"> = {},
): TableView[] {
  const shown = Object.entries(columns).flatMap(([name, cell]) => cell ? [{ name, cell }] : []);
  return rows.length === 0 ? [] : [{
    caption,
    header: shown.map(({ name }) => name),
    rows: rows.map((row) => shown.map(({ cell }) => cell(row))),
    ...options,
  }];
}

/** The sentences whose conditions hold: write each as `condition && "sentence"`. */
export function sentences(...candidates: (string | false | null | undefined | 0)[]): string[] {
  return candidates.filter((text): text is string => Boolean(text));
}

/** A cell's text, with the symbol that says its tone without colour. */
export function cellText(cell: CellView): string {
  if (typeof cell === "string") return cell;
  return { good: "✓ ", bad: "✗ ", open: "? ", plain: "" }[cell.tone] + cell.text;
}

/** Which columns hold numbers, and so line up on the right. The first never does. */
export function numericColumns({ header, rows }: TableView): boolean[] {
  const isNumeric = (cell: CellView): boolean =>
    /^([-+<>≥$\s]*\d[\d.,%×$+\s/–-]*((to|of|ms|s|min)\b[\d.,%×$+\s-]*)?|–|unknown|)$/
      .test(cellText(cell));
  return header.map((_, i) => i > 0 && rows.every((row) => isNumeric(row[i])));
}

/** The wording with each option that it names spelled for a front end. */
export function spellWording(wording: Wording, frontEnd: FrontEnd): Wording {
  const spelled = (text: string): string => spell(text, frontEnd);
  return {
    ...wording,
    headline: spelled(wording.headline),
    findings: wording.findings.map(spelled),
    notes: wording.notes.map(spelled),
  };
}

/** A report's first screen as a wording, for a terminal. */
export function answerWording(
  { title, headline, tone, summary, findings = [], next }: Answer,
): Wording {
  const told = sentences(summary, ...findings, next && `Next: ${next}`);
  return { title, headline, tone, findings: told, tables: [], notes: [], method: [] };
}
