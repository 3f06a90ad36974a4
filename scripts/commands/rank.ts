import { rank } from "../../lib/choose/rank/rank.ts";
import { wordRank } from "../../lib/views/rank/words.ts";
import { CHOICE_OUTPUT_FLAGS, deliver } from "../cli/choose_output.ts";
import { defineCommand } from "../cli/command.ts";
import { CANDIDATE_FLAGS, readCandidates } from "../cli/field_flags.ts";

export default defineCommand({
  usage: "rank FILE...",
  about: "Compares every candidate with the incumbent, allowing for how many there are. " +
    "Recommends the cheapest that is shown to be within the margin and cheaper, and that " +
    "breaks no check, or else says to keep the incumbent.",
  examples: [
    "parity rank trials.csv --incumbent large --out rank.html",
    "parity rank --verdicts verdicts.csv --incumbent large --per-call large=0.01,small=0.001",
  ],
  arguments: [0, Infinity],
  flags: { ...CANDIDATE_FLAGS, ...CHOICE_OUTPUT_FLAGS },
  async run(files, flags) {
    const trials = await readCandidates(files, flags);
    await deliver(rank(trials, { ...flags, candidates: flags.candidate }), wordRank, flags, files);
  },
});
