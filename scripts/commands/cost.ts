import { acceptedTaskCost } from "../../lib/analysis/accepted_task_cost.ts";
import { COST_COLUMNS, SCORE_COLUMNS } from "../../lib/trials/trial_schema.ts";
import { wordCost } from "../../lib/views/text/analyse/cost.ts";
import { COST_FLAGS, PAIR_FLAGS } from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import { print } from "../cli/output.ts";
import { readTrialFiles } from "../cli/trial_flags.ts";

export default defineCommand({
  usage: "cost FILE...",
  about:
    "What does an accepted task cost? All spend, failures, retries and review included, over " +
    "the accepted tasks, by bank and system, with the paired ratio. Unknown cost stays unknown.",
  examples: ["parity cost trials.csv --incumbent large --candidate small --review-rate 40"],
  arguments: [1, Infinity],
  flags: { ...COST_FLAGS, ...PAIR_FLAGS },
  async run(files, flags) {
    const trials = await readTrialFiles(files, flags, [...SCORE_COLUMNS, ...COST_COLUMNS]);
    print(acceptedTaskCost(trials, flags), wordCost, flags);
  },
});
