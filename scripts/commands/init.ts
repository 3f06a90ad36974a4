import { columnForBanks } from "../../lib/study/init/from_results.ts";
import { initStudy } from "../../lib/study/init/init.ts";
import { COST_FLAGS, PAIR_FLAGS } from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import type { Flag } from "../cli/flags.ts";
import { printJson, say, warn } from "../cli/output.ts";
import { readTrialFiles } from "../cli/trial_flags.ts";

const { by: _by, alpha: _alpha, ...FROM_FLAGS } = PAIR_FLAGS;

const from: Flag<string[]> = {
  placeholder: "FILE",
  help: "Results that you have, as the development set; may be repeated",
  read: (files) => files,
};

export default defineCommand({
  usage: "init STUDY",
  about:
    "Makes a study's folder: a commented contract, tables and a notebook. Without --from, the " +
    "tables are a synthetic sample that runs from rehearsal to receipt.",
  examples: ["parity init my-study", "parity init my-study --from old.csv --from new.csv"],
  arguments: [1, 1],
  flags: { from, ...FROM_FLAGS, ...COST_FLAGS },
  async run([folder], flags) {
    const results = flags.from && await readTrialFiles(flags.from, flags);
    const files = await initStudy(folder, { ...flags, from: results });
    const banksAs = results && columnForBanks(results);
    if (banksAs) {
      warn(
        `No bank is named core, so the contract reads your banks as ${banksAs} and tests all ` +
          "cases together. To test some by themselves, list them under parity_gate.rows.",
      );
    }
    if (flags.json) return printJson({ study: folder, files });
    say(
      flags.from
        ? `Made ${folder}, with your results as its development set. Fill in the blanks of ` +
          "contract.yaml, set its margin and floor, and add new cases to cases.csv with no " +
          "partition. Then:"
        : `Made ${folder}, with synthetic sample tables. Try it as it is, then put in your own:`,
    );
    const steps = flags.from
      ? [`split ${folder} --calibration 0`, `rehearse ${folder}`, `freeze ${folder}`]
      : [`rehearse ${folder}`, `freeze ${folder}`, `gate ${folder} ${folder}/holdout.csv`];
    console.log(`\n${steps.map((step) => `  parity ${step}`).join("\n")}`);
  },
});
