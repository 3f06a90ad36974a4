import { ParityError } from "../../lib/core/error.ts";
import { readReceipt } from "../../lib/custody/stored.ts";
import { readOptions } from "../../lib/custody/study.ts";
import { eventGates } from "../../lib/gate/contract.ts";
import { monitor } from "../../lib/gate/monitor.ts";
import { COST_COLUMNS, SCORE_COLUMNS } from "../../lib/trials/trial_schema.ts";
import { wordMonitor } from "../../lib/views/text/decide/monitor.ts";
import { defineCommand } from "../cli/command.ts";
import { number, text, toggle } from "../cli/flags.ts";
import { print } from "../cli/output.ts";
import { readTrialFiles } from "../cli/trial_flags.ts";
import { reportIfAsked } from "../cli/write_report.ts";

export default defineCommand({
  usage: "monitor RECEIPT FILE...",
  about:
    "The production test: an anytime-valid verdict on production traffic, under the receipt's " +
    "margin, with strictly lower cost unless its benefit was another. Rerun it on a growing log " +
    "as often as you like. Exits with 0 only for a pass.",
  examples: [
    "parity monitor my-study/receipts/ID.json shadow.csv --cost-cap 0.5 --out production.html",
  ],
  arguments: [2, Infinity],
  flags: {
    live: toggle("The log is a randomised split of live traffic, not shadow traffic"),
    costCap: number("DOLLARS", "The most that one task can cost; choose it before you look"),
    out: text("FILE", "Also write a report, which draws the narrowing bounds"),
  },
  async run([path, ...files], flags) {
    const receipt = await readReceipt(path);
    if (new Date().toISOString().slice(0, 10) > receipt.expires) {
      throw new ParityError(
        `The receipt expired after ${receipt.expires}, so it earns no production test. Decide again.`,
      );
    }
    const { contract } = receipt.preregistration;
    const only = [
      ...SCORE_COLUMNS,
      ...COST_COLUMNS,
      "timestamp",
      ...eventGates(contract).map(([gate]) => gate),
    ];
    const trials = await readTrialFiles(files, readOptions(contract), only);
    const result = monitor(receipt, trials, flags);
    await reportIfAsked(result, flags);
    print(result, wordMonitor, flags);
    return result.verdict === "pass" ? 0 : 1;
  },
});
