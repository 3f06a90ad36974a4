import { ParityError } from "../../lib/core/error.ts";
import { flagName } from "../../lib/core/notice.ts";
import { readVerdicts } from "../../lib/formats/read_verdicts.ts";
import { analyseVerdicts } from "../../lib/judges/analyse_verdicts.ts";
import { wordVerdicts } from "../../lib/views/verdicts/words.ts";
import { PAIR_FLAGS } from "../cli/analysis_flags.ts";
import { CHOICE_OUTPUT_FLAGS } from "../cli/choose_output.ts";
import { defineCommand } from "../cli/command.ts";
import { list, number, pairs, text, toggle } from "../cli/flags.ts";
import { print, say } from "../cli/output.ts";
import { reportIfAsked } from "../cli/write_report.ts";

const { alpha, by, cases, column } = PAIR_FLAGS;

export default defineCommand({
  usage: "verdicts FILE...",
  about: "Reads judges' verdicts (case_id, judge, verdict), resolves the panel, and measures " +
    'order flips, biases and agreement with people. Verdicts alone are only "as judged": human ' +
    "labels on a random sample correct them.",
  examples: [
    "parity verdicts verdicts.csv --out verdicts.html",
    "parity verdicts verdicts.csv --queue review.csv --sample 100 --evidence --trials trials.csv",
    "parity verdicts verdicts.csv --reviews review.csv",
  ],
  arguments: [1, Infinity],
  flags: {
    incumbent: text("NAME", "The system in use (default: the incumbent column, or side A)"),
    candidate: text("NAME", "The system that might replace it (default: all that were judged)"),
    panel: list("A,B,C", "The judges that decide: two and a third, or one alone (default: all)"),
    margin: number("N", "The net share of cases that may be worse (default 0.05)"),
    ...{ alpha, by, cases, column },
    provider: pairs("NAME=PROVIDER", "Who makes a judge or a system, where its name does not say"),
    randomLabels: toggle("The table's human labels are on cases that were picked at random"),
    reviews: list("FILE", "A review queue that people have filled in; may be repeated"),
    queue: text("FILE", "Write the unsettled cases as a CSV for people, with systems hidden"),
    sample: number("N", "Add this many random cases to the queue, to correct the judges"),
    evidence: toggle("Put the requests and answers in the queue"),
    trials: list("FILE", "The trials that hold those answers, if the verdicts do not"),
    ...CHOICE_OUTPUT_FLAGS,
    title: text("TEXT", "The report's title"),
  },
  async run(files, flags) {
    const stray = (["sample", "evidence", "trials"] as const).find((key) => key in flags);
    if (stray && flags.queue === undefined) {
      throw new ParityError(
        "missing_option",
        `${flagName(stray)} shapes the review queue. Add --queue FILE.`,
      );
    }
    const verdicts = await readVerdicts(files, flags);
    const result = analyseVerdicts(verdicts, flags);
    const queue = flags.queue === undefined
      ? undefined
      : await (await import("../cli/write_queue.ts")).writeQueue(flags.queue, verdicts, flags);
    await reportIfAsked(result, flags, files);
    print({ ...result, queue, report: flags.out }, wordVerdicts, flags);
    if (flags.json) return;
    for (const message of [queue?.message, flags.out && `Wrote ${flags.out}`]) {
      if (!message) continue;
      console.log();
      say(message);
    }
  },
});
