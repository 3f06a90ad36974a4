import { runHistory } from "../../lib/history/history.ts";
import { readReports } from "../../lib/server/report_folder.ts";
import { wordHistory } from "../../lib/views/history/words.ts";
import { defineCommand } from "../cli/command.ts";
import { number, text } from "../cli/flags.ts";
import { print } from "../cli/output.ts";
import { reportIfAsked } from "../cli/write_report.ts";

export default defineCommand({
  usage: "history DIR",
  about: "Lists the reports in a folder as runs, newest data first, each with its answer, " +
    "quality and cost. `parity serve` shows the same with charts.",
  examples: ["parity history reports", "parity history reports --per-page 100 --out history.html"],
  arguments: [1, 1],
  flags: {
    page: number("N", "Which page (default 1)"),
    perPage: number("N", "Runs on a page (default 10)"),
    out: text("FILE", "Also write a report: an HTML page, or .json for its data"),
  },
  async run([folder], flags) {
    const { page, perPage } = flags;
    const history = runHistory(await readReports(folder), { page, perPage });
    await reportIfAsked(history, flags);
    const wording = wordHistory(history);
    // The runs are in pages already, so a page is printed whole.
    const tables = wording.tables.filter(({ isDetail }) => flags.details || !isDetail);
    print(history, () => ({ ...wording, tables }), { ...flags, details: true });
    if (flags.out !== undefined) console.error(`Wrote ${flags.out}`);
  },
});
