import { compare } from "../../lib/analysis/compare/compare.ts";
import { COST_COLUMNS, SCORE_COLUMNS } from "../../lib/trials/schema/needed_columns.ts";
import { scoreTrials } from "../../lib/trials/scoring/scored.ts";
import { wordCompare } from "../../lib/views/compare/words.ts";
import { markdownText } from "../../lib/views/terminal/markdown.ts";
import { spellWording } from "../../lib/views/wording.ts";
import { COST_FLAGS, PAIR_FLAGS } from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import { toggle } from "../cli/flags.ts";
import { print, warn } from "../cli/output.ts";
import { readTrialFiles } from "../cli/trial_flags.ts";

export default defineCommand({
  usage: "compare FILE...",
  about: "Is the candidate as good as the incumbent, within a margin? Gives the paired " +
    "difference with its bounds, per bank. One system alone gets its means, pass^k and " +
    "cost. Write NAME=FILE to name a file's system.",
  examples: [
    "parity compare old.csv new.csv",
    "parity compare trials.csv --incumbent large --candidate small --margin 0.03 --by condition",
  ],
  arguments: [1, Infinity],
  flags: { ...PAIR_FLAGS, ...COST_FLAGS, markdown: toggle("Print Markdown for a pull request") },
  async run(files, flags) {
    const trials = await readTrialFiles(files, flags, SCORE_COLUMNS);
    const namesBothArms = flags.incumbent !== undefined && flags.candidate !== undefined;
    if (scoreTrials(trials, flags).systems.length === 1 && !namesBothArms && files.length === 1) {
      const { printOneSystem } = await import("../cli/one_system.ts");
      const withCosts = await readTrialFiles(files, flags, [...SCORE_COLUMNS, ...COST_COLUMNS]);
      return printOneSystem(withCosts, flags);
    }
    const result = compare(trials, flags);
    if (!flags.markdown || flags.json) return print(result, wordCompare, flags);
    result.notices.forEach(warn);
    console.log(markdownText(spellWording(wordCompare(result), "terminal")));
  },
});
