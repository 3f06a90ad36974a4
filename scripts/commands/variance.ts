import { pairedVariance } from "../../lib/analysis/variance/paired_variance.ts";
import { SCORE_COLUMNS } from "../../lib/trials/schema/needed_columns.ts";
import { wordVariance } from "../../lib/views/variance/words.ts";
import { PAIR_FLAGS, VARIANCE_FLAGS } from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import { print } from "../cli/output.ts";
import { readTrialFiles } from "../cli/trial_flags.ts";

export default defineCommand({
  usage: "variance FILE...",
  about: "How noisy is the paired difference? Gives its SD and its parts (family, case, wording, " +
    "trial), per bank. Where partitions are known, it uses development cases only.",
  examples: ["parity variance development.csv --incumbent large --candidate small"],
  arguments: [1, Infinity],
  flags: { ...PAIR_FLAGS, ...VARIANCE_FLAGS },
  async run(files, flags) {
    const trials = await readTrialFiles(files, flags, SCORE_COLUMNS);
    print(pairedVariance(trials, flags), wordVariance, flags);
  },
});
