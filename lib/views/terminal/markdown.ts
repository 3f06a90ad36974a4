import { cellText, numericColumns, type TableView, type Wording } from "../wording.ts";

const MOST_ROWS = 30;

/**
 * A wording as short Markdown for a pull request: the answer, and the tables that are no detail.
 */
export function markdownText({ title, headline, findings, tables, notes }: Wording): string {
  const bullets = (texts: string[]): string => texts.map((text) => `- ${literal(text)}`).join("\n");
  return [
    `### ${literal(title)}`,
    `**${literal(headline)}**`,
    bullets(findings),
    ...tables.filter((table) => !table.isDetail).map(markdownTable),
    bullets(notes),
  ].filter(Boolean).join("\n\n");
}

function markdownTable(table: TableView): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const hidden = table.rows.length - MOST_ROWS;
  return [
    `${literal(table.caption)}:\n`,
    line(table.header.map(literal)),
    line(numericColumns(table).map((isNumeric) => isNumeric ? "--:" : "---")),
    ...table.rows.slice(0, MOST_ROWS).map((row) => line(row.map(cellText).map(literal))),
    ...hidden > 0 ? [`\nAnd ${hidden} more.`] : [],
  ].join("\n");
}

/** Text that stays text: no markup, no HTML, no maths, and no mention that would notify someone. */
function literal(text: string): string {
  return text
    .replace(/\p{Cc}/gu, " ")
    .replace(/[\\`*[\]|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replaceAll("@", "@&#8203;");
}
