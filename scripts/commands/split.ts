import { split } from "../../lib/study/split.ts";
import { wordSplit } from "../../lib/views/study/planning.ts";
import { defineCommand } from "../cli/command.ts";
import { number, toggle } from "../cli/flags.ts";
import { print, warn } from "../cli/output.ts";
import { READ_FLAGS } from "../cli/trial_flags.ts";

export default defineCommand({
  usage: "split STUDY|CASES",
  about: "Assigns whole families to development, calibration and holdout, stratified by bank and " +
    "condition, and writes the partition column into the cases file. A case that has a partition " +
    "never moves. Lists inputs that are alike across partitions, without showing them.",
  examples: ["parity split my-study", "parity split cases.csv --development 0.2 --calibration 0"],
  arguments: [1, 1],
  flags: {
    development: number("SHARE", "Of the families (default 0.3)"),
    calibration: number("SHARE", "Of the families (default 0.1); the holdout takes the rest"),
    seed: number("N", "Default 1"),
    column: READ_FLAGS.column,
    dryRun: toggle("Show the split, and write nothing"),
  },
  async run([path], flags) {
    print(await split(path, flags), wordSplit, flags);
    if (flags.dryRun) warn("This was a dry run: nothing was written.");
  },
});
