import { ParityError } from "../../lib/core/error.ts";
import { run } from "../../lib/runner/run/run.ts";
import { wordRun } from "../../lib/views/runner/run.ts";
import { CALL_FLAGS, calling, LIMIT_FLAG } from "../cli/calling.ts";
import { defineCommand } from "../cli/command.ts";
import { list, number, text, toggle } from "../cli/flags.ts";

export default defineCommand({
  usage: "run [RUN_FILE]",
  about: "Replays cases, or a log of past chat calls, over the systems of a run file, grades the " +
    "answers and writes a trial table. Run it again to resume: no finished call is repeated. " +
    "Results that a later run replaces are kept under earlier/ in the output folder. " +
    "Holdout cases are left alone unless --study names a frozen study; one in stages is run until its gate decides. " +
    "data/runner/run.yaml is a " +
    "commented run file.",
  examples: [
    "parity run run.yaml --dry-run",
    "parity run run.yaml --budget 5",
    "parity run --study my-study",
  ],
  arguments: [0, 1],
  flags: {
    ...CALL_FLAGS,
    systems: list("NAMES", "Only these systems"),
    trials: number("N", "Trials of each wording (default: the run file's, or 1)"),
    ...LIMIT_FLAG,
    evidence: toggle("Put inputs, answers, reasons and transcripts in the trial table"),
    probe: toggle("Ask the development cases without their questions, to see if answers leak"),
    study: text(
      "FOLDER",
      "Run this frozen study's holdout, by default with its contract's run file",
    ),
    by: text("NAME", "With --study: who opens the holdout, for the ledger"),
    stopForHarm: toggle("With --study: stop once the candidate is shown to be worse"),
  },
  async run([given], flags) {
    const file = given ?? await runFileOf(flags.study);
    return (await calling((live) => run(file, { ...flags, ...live }), wordRun, flags)).code;
  },
});

async function runFileOf(study: string | undefined): Promise<string> {
  if (study === undefined) {
    throw new ParityError("usage", "Give a run file, or a frozen study with --study FOLDER.");
  }
  return await (await import("../../lib/runner/run/holdout.ts")).studyRunFile(study);
}
