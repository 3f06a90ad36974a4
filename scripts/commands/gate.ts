import { gate } from "../../lib/study/gate/gate.ts";
import { wordLook } from "../../lib/views/gate/look.ts";
import { wordGate } from "../../lib/views/gate/words.ts";
import { defineCommand } from "../cli/command.ts";
import { list } from "../cli/flags.ts";
import { print } from "../cli/output.ts";
import { progressBar } from "../cli/progress.ts";

export default defineCommand({
  usage: "gate STUDY [FILE...]",
  about: "Opens the holdout, once: applies the frozen rules to its results, and writes a " +
    "receipt, a report and a Markdown summary under STUDY/receipts. Every setting comes " +
    "from the contract, and the results by default from parity run --study. " +
    "A gate in stages takes the results of whole stages from the first on, and may say continue. " +
    "Exits with 0 for promote, 1 for any other outcome or an expired " +
    "receipt, and 3 for invalid evidence.",
  examples: ["parity gate my-study", "parity gate my-study holdout.csv"],
  arguments: [1, Infinity],
  flags: {
    verdicts: list("FILE", "The panel's verdicts, where scoring.source is panel"),
  },
  async run([study, ...files], flags) {
    const bar = progressBar();
    const results = files.length > 0 ? files : undefined;
    const options = { verdicts: flags.verdicts, onProgress: bar.update };
    const result = await gate(study, results, options).finally(bar.done);
    if (result.kind === "look") {
      print(result, wordLook, flags);
      return 1;
    }
    print(result, wordGate, flags);
    if (!flags.json) {
      console.log(
        `\nReceipt  ${result.receipt}\nReport   ${result.report}\nSummary  ${result.summary}`,
      );
    }
    if (result.verdict === "invalid") return 3;
    return result.outcome === "promote" && !result.isExpired ? 0 : 1;
  },
});
