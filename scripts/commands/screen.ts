import { screen } from "../../lib/runner/screen/screen.ts";
import { wordScreen } from "../../lib/views/runner/screen.ts";
import { CALL_FLAGS, calling } from "../cli/calling.ts";
import { defineCommand } from "../cli/command.ts";
import { list, number, text } from "../cli/flags.ts";

export default defineCommand({
  usage: "screen RUN_FILE",
  about: "Finds the best candidate cheaply on development cases. It shortlists by price, tries " +
    "all on a few cases, keeps those that can still meet the objective, tries their " +
    "reasoning efforts and finishes the best. Prompts from `parity draft --prompt` take part, " +
    "and the winner is written as a patch. Exits with 1 if no candidate meets the objective.",
  examples: ["parity screen run.yaml", "parity screen run.yaml --max-cost 0.002 --budget 10"],
  arguments: [1, 1],
  flags: {
    margin: number("SCORE", "Find the cheapest within this of the incumbent (the default: 0.05)"),
    maxCost: number("DOLLARS", "Find the best that costs at most this a call"),
    saving: number("SHARE", "Find the best that costs this share less than the incumbent"),
    incumbent: text("NAME", "The system in use (default: the run file's, or its first)"),
    systems: list("NAMES", "Only these candidates"),
    seed: text("SEED", "Orders the cases (default: the run file's)"),
    ...CALL_FLAGS,
  },
  async run([file], flags) {
    const { result, code } = await calling(
      (live) => screen(file, { ...flags, ...live }),
      wordScreen,
      flags,
    );
    return code === 0 && result.best === null && !flags.dryRun ? 1 : code;
  },
});
