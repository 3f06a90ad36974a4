import { draft } from "../../lib/runner/draft/draft.ts";
import { wordDraft } from "../../lib/views/runner/draft.ts";
import { CALL_FLAGS, calling, LIMIT_FLAG } from "../cli/calling.ts";
import { defineCommand } from "../cli/command.ts";
import { text } from "../cli/flags.ts";

export default defineCommand({
  usage: "draft RUN_FILE",
  about: "Has a model propose criteria, cases and wordings from the incumbent's prompt, your " +
    "golden cases and past calls. They go into a drafts file, marked as model-written, and each " +
    "counts only once a person has put their name to it. Your own criteria are never changed. " +
    "With --prompt it proposes changes to a candidate's prompt from the cases that it lost, for " +
    "`parity screen` to measure on other cases.",
  examples: ["parity draft run.yaml --limit 20 --budget 1", "parity draft run.yaml --prompt small"],
  arguments: [1, 1],
  flags: {
    prompt: text("CANDIDATE", "Propose prompts for this system, from its development losses"),
    ...CALL_FLAGS,
    ...LIMIT_FLAG,
  },
  run: async ([file], flags) =>
    (await calling((live) => draft(file, { ...flags, ...live }), wordDraft, flags)).code,
});
