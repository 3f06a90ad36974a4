import { withSettingsFrom } from "../../lib/core/error.ts";
import { columnsFor, systemNames } from "../../lib/gate/contract/contract.ts";
import { lastTrialAt } from "../../lib/results/run_facts.ts";
import { monitor } from "../../lib/study/monitor.ts";
import { readReceipt } from "../../lib/study/stored.ts";
import { readOptions } from "../../lib/study/study.ts";
import { wordMonitor } from "../../lib/views/monitor/words.ts";
import { defineCommand } from "../cli/command.ts";
import { number, text, toggle } from "../cli/flags.ts";
import { print } from "../cli/output.ts";
import { READ_FLAGS, readTrialFiles } from "../cli/trial_flags.ts";
import { reportIfAsked } from "../cli/write_report.ts";

export default defineCommand({
  usage: "monitor RECEIPT FILE...",
  about: "The production test: an anytime-valid verdict on production traffic, under the " +
    "receipt's margin and gates, with strictly lower cost unless its benefit was another. " +
    "Rerun it on a growing log as often as you like. Exits with 0 only for a pass.",
  examples: [
    "parity monitor my-study/receipts/ID.json shadow.csv --out production.html",
  ],
  arguments: [2, Infinity],
  flags: {
    live: toggle("The log is a randomised split of live traffic, not shadow traffic"),
    costCap: number("DOLLARS", "The most that one task can cost (default: the receipt's ceiling)"),
    labels: READ_FLAGS.labels,
    out: text("FILE", "Also write a report, which draws the narrowing bounds"),
  },
  async run([path, ...files], flags) {
    const receipt = await readReceipt(path);
    const { contract } = receipt.preregistration;
    const columns = [...columnsFor(contract), "timestamp"];
    const trials = await withSettingsFrom(
      "contract",
      () =>
        readTrialFiles(files, {
          ...readOptions(contract),
          ...flags.labels && { labels: flags.labels, ...systemNames(contract) },
        }, columns),
    );
    const result = monitor(receipt, trials, flags);
    if (flags.out) await reportIfAsked({ ...result, ranAt: lastTrialAt(trials) }, flags, files);
    print(result, wordMonitor, flags);
    return result.verdict === "pass" ? 0 : 1;
  },
});
