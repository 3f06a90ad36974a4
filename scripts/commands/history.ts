import { runHistory } from "../../lib/history/history.ts";
import { readReports } from "../../lib/server/report_folder.ts";
import { wordHistory } from "../../lib/views/history/words.ts";
import { CHOICE_OUTPUT_FLAGS, deliver } from "../cli/choose_output.ts";
import { defineCommand } from "../cli/command.ts";
import { number } from "../cli/flags.ts";

export default defineCommand({
  usage: "history DIR",
  about: "Lists the reports in a folder as runs, newest data first, each with its answer, " +
    "quality and cost. `parity serve` shows the same with charts.",
  examples: ["parity history reports", "parity history reports --per-page 100 --out history.html"],
  arguments: [1, 1],
  flags: {
    page: number("N", "Which page (default 1)"),
    perPage: number("N", "Runs on a page (default 10)"),
    ...CHOICE_OUTPUT_FLAGS,
  },
  async run([folder], flags) {
    const { page, perPage } = flags;
    const history = runHistory(await readReports(folder), { page, perPage });
    await deliver(history, wordHistory, flags);
  },
});
