import { compare } from "../../lib/analysis/compare/compare.ts";
import type { Requirement } from "../../lib/analysis/compare/regressions.ts";
import { acceptedTaskCost, type CostResult } from "../../lib/analysis/cost/accepted_task_cost.ts";
import { lossPatterns, PATTERN_COLUMNS } from "../../lib/analysis/patterns/loss_patterns.ts";
import { noticeText, warned } from "../../lib/core/notice.ts";
import type { Table } from "../../lib/table/table.ts";
import { COST_COLUMNS, SCORE_COLUMNS } from "../../lib/trials/schema/needed_columns.ts";
import { scoreTrials } from "../../lib/trials/scoring/scored.ts";
import { wordDecision } from "../../lib/views/compare/words.ts";
import { markdownText } from "../../lib/views/terminal/markdown.ts";
import { spellWording, type Wording } from "../../lib/views/wording.ts";
import {
  blockingColumns,
  COST_FLAGS,
  LOSS_FLAGS,
  PAIR_FLAGS,
  TRAFFIC_FLAGS,
} from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import { type Flag, text, toggle } from "../cli/flags.ts";
import { print, warn } from "../cli/output.ts";
import { PRICE_FLAGS, readPricedTrials } from "../cli/price_flags.ts";
import { readTrialFiles } from "../cli/trial_flags.ts";

export default defineCommand({
  usage: "compare FILE...",
  about: "Is the candidate as good as the incumbent, within a margin, and what does it cost? " +
    "Says what the lost cases share. One system alone gets its means, pass^k and cost. Write " +
    "NAME=FILE to name a file's system.",
  examples: [
    "parity compare old.csv new.csv",
    "parity compare trials.csv --incumbent large --candidate small --margin 0.03 --by condition",
    "parity compare main.csv branch.csv --require not_worse --markdown",
  ],
  arguments: [1, Infinity],
  flags: {
    require: text(
      "WHAT",
      "Exit with 1 on a regression (not_worse), or unless every bank passes (non_inferior)",
    ) as Flag<Requirement["name"]>,
    markdown: toggle("Print Markdown for a pull request"),
    ...LOSS_FLAGS,
    ...TRAFFIC_FLAGS,
    ...PAIR_FLAGS,
    ...COST_FLAGS,
    ...PRICE_FLAGS,
  },
  async run(files, flags) {
    const columns = [...SCORE_COLUMNS, ...PATTERN_COLUMNS, ...blockingColumns(flags)];
    const withCost = async (): Promise<{ trials: Table; cost?: CostResult }> => {
      const { trials } = await readPricedTrials(files, flags, [...columns, ...COST_COLUMNS]);
      return { trials, cost: acceptedTaskCost(trials, flags) };
    };
    // A cost that cannot be read is unknown, and says nothing against the scores.
    const { trials, cost } = await withCost().catch(async (error) => {
      if (!["invalid_cell", "conflicting_values", "ambiguous_input"].includes(error.code)) {
        throw error;
      }
      const trials = await readTrialFiles(files, flags, columns);
      scoreTrials(trials, flags);
      warn(`The cost is unknown. ${noticeText(error)}`);
      return { trials, cost: undefined };
    });
    const isAlone = scoreTrials(trials, flags).systems.length === 1 && files.length === 1;
    const asksForTwo = flags.require !== undefined || (flags.incumbent && flags.candidate);
    if (isAlone && !asksForTwo && cost) {
      const { printOneSystem } = await import("../cli/one_system.ts");
      const timed = await readPricedTrials(files, flags, [
        ...columns,
        ...COST_COLUMNS,
        "latency_ms",
      ]);
      return printOneSystem(timed.trials, flags);
    }
    const comparison = compare(trials, flags);
    const patterns = lossPatterns(trials, flags);
    const word = (): Wording => wordDecision(comparison, { cost, patterns });
    const warnings = warned([...comparison.notices, ...cost?.notices ?? []]);
    if (flags.markdown && !flags.json) {
      warnings.notices.forEach(warn);
      console.log(markdownText(spellWording(word(), "terminal")));
    } else print({ ...comparison, patterns, cost: cost ?? null, ...warnings }, word, flags);
    return comparison.requirement?.holds === false ? 1 : 0;
  },
});
