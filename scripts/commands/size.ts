import { missRateBound } from "../../lib/analysis/size/miss_rate.ts";
import { sizeHoldout } from "../../lib/analysis/size/size_holdout.ts";
import { pairedVariance } from "../../lib/analysis/variance/paired_variance.ts";
import { ANSWER_COLUMNS } from "../../lib/trials/answers.ts";
import { SCORE_COLUMNS } from "../../lib/trials/schema/needed_columns.ts";
import { wordMissRate, wordSize } from "../../lib/views/size/words.ts";
import { PAIR_FLAGS, SIZE_FLAGS, VARIANCE_FLAGS } from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import { number } from "../cli/flags.ts";
import { print } from "../cli/output.ts";
import { readTrialFiles } from "../cli/trial_flags.ts";

export default defineCommand({
  usage: "size [FILE...]",
  about: "How large a holdout is needed? Sizes each bank from development results, or from an SD.",
  examples: [
    "parity size development.csv --incumbent large --candidate small --margin 0.05",
    "parity size --sd 15 --margin 5 --range 0,100",
    "parity size --adverse 25",
  ],
  arguments: [0, Infinity],
  flags: {
    sd: number("N", "The SD of paired differences, in place of files"),
    rows: number("N", "With --sd: how many such rows must all pass (default 1)"),
    ...SIZE_FLAGS,
    ...PAIR_FLAGS,
    ...VARIANCE_FLAGS,
  },
  async run(files, flags) {
    const asksForMissRate = (flags.adverse ?? flags.missBound) !== undefined;
    if (files.length === 0 && flags.sd === undefined && asksForMissRate) {
      return print(missRateBound(flags), wordMissRate, flags);
    }
    const variance = files.length === 0 ? undefined : pairedVariance(
      await readTrialFiles(files, flags, [...SCORE_COLUMNS, ...ANSWER_COLUMNS]),
      flags,
    );
    print(sizeHoldout({ ...flags, variance }), wordSize, flags);
  },
});
