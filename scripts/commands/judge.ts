import { judge } from "../../lib/runner/judge/judge.ts";
import { wordJudge } from "../../lib/views/runner/judge.ts";
import { CALL_FLAGS, calling, LIMIT_FLAG } from "../cli/calling.ts";
import { defineCommand } from "../cli/command.ts";
import { list, text, toggle } from "../cli/flags.ts";

export default defineCommand({
  usage: "judge RUN_FILE",
  about: "Shows the incumbent's and a candidate's answers, unnamed and in both orders, to two " +
    "judges from different providers, and to a third when they disagree. Writes a verdict table. " +
    "It uses the answers that `parity run` has, and fetches the rest.",
  examples: ["parity judge run.yaml --candidate small --budget 2"],
  arguments: [1, 1],
  flags: {
    ...CALL_FLAGS,
    incumbent: text("NAME", "The system in use (default: the run file's, or its first)"),
    candidate: list("NAMES", "The systems to set against it (default: all the others)"),
    ...LIMIT_FLAG,
    evidence: toggle("Put requests, answers and the judges' reasons in the verdict table"),
  },
  run: async ([file], flags) =>
    (await calling((live) => judge(file, { ...flags, ...live }), wordJudge, flags)).code,
});
