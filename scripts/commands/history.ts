import { runHistory } from "../../lib/selection/history.ts";
import { readReports } from "../../lib/server/report_folder.ts";
import { wordHistory } from "../../lib/views/text/judges/history.ts";
import { defineCommand } from "../cli/command.ts";
import { number, text } from "../cli/flags.ts";
import { print } from "../cli/output.ts";
import { writeReport } from "../cli/write_report.ts";

export default defineCommand({
  usage: "history DIR",
  about: "Lists the reports in a folder as runs, newest first, with quality change, cost change " +
    "and outcome. `parity serve` shows the same with charts.",
  examples: ["parity history reports", "parity history reports --per-page 100 --out history.html"],
  arguments: [1, 1],
  flags: {
    page: number("N", "Which page (default 1)"),
    perPage: number("N", "Runs on a page (default 10)"),
    out: text("FILE", "Also write a report with the charts: a page, or .json for its data"),
  },
  async run([folder], flags) {
    const history = runHistory(await readReports(folder), flags);
    if (flags.out !== undefined) {
      const { reportData } = await import("../../lib/views/html/report_data.ts");
      await writeReport(flags.out, reportData([history]));
    }
    print(history, wordHistory, flags);
    if (flags.out !== undefined && !flags.json) console.log(`\nWrote ${flags.out}`);
  },
});
