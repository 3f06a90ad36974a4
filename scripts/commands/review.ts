import type { ReviewQuestion } from "../../lib/judges/labels/labels.ts";
import { reviewServer } from "../../lib/server/review/app.ts";
import { review } from "../../lib/study/review/review.ts";
import { wordReview } from "../../lib/views/review/words.ts";
import { PAIR_FLAGS } from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import { type Flag, list, number, text, toggle } from "../cli/flags.ts";
import { accessFor, listen, LISTEN_FLAGS } from "../cli/listen.ts";
import { print, warn } from "../cli/output.ts";

const { incumbent, candidate, range, cases, column, status, scorer, filter, metric, sheet } =
  PAIR_FLAGS;

export default defineCommand({
  usage: "review FILE... | STUDY [FILE...]",
  about: "Serves a page on which people label answers, blind to which system gave which. It asks " +
    "only about cases whose answers differ, and a random sample of the rest. The labels are " +
    "scores for compare --labels and for the gate, so no answer key is needed. It takes results " +
    "that have an output column, a study, or a review queue.",
  examples: [
    "parity review old.csv new.csv",
    "parity review my-study holdout.csv",
    "parity review trials.csv --verdicts verdicts.csv --sample 100",
    "parity review old.csv new.csv --queue review.csv",
  ],
  arguments: [0, Infinity],
  flags: {
    reviewer: text("NAME", "Who labels (default: the page asks)"),
    by: text("COLUMN", "Take a sample for each value of this column (default bank)"),
    question: text(
      "WHAT",
      "accept: is each answer acceptable? preference: which is better? (default accept)",
    ) as Flag<ReviewQuestion>,
    sample: number(
      "N",
      "Random cases for a bank's level (default 30), or to correct judges (default 0)",
    ),
    losses: toggle("Ask only about the cases that the candidate lost by the results' own scores"),
    verdicts: list("FILE", "Ask about the cases that these judges did not settle"),
    labels: text("FILE", "Where the labels go (default: labels.jsonl beside the results)"),
    progress: toggle(
      "Say how many labels are left, how reviewers agree and what they appealed; serve nothing",
    ),
    queue: text("FILE", "Write what is left to label as a CSV; serve nothing"),
    reviews: list("FILE", "Take in the labels of a filled-in CSV; serve nothing"),
    ...LISTEN_FLAGS,
    ...{ incumbent, candidate, range, cases, column, status, scorer, filter, metric, sheet },
  },
  async run(paths, { port, host, progress, reviewer, json, details, ...flags }) {
    if (progress || flags.queue || flags.reviews) {
      return print(await review(paths, { ...flags, reviewer }), wordReview, { json, details });
    }
    const access = accessFor({ host });
    const server = await reviewServer(paths, {
      ...flags,
      ...access,
      onAppeal: ({ case_id, reviewer, reason }) =>
        warn(`${reviewer} appeals that the key or rubric of ${case_id} is wrong. ${reason}`),
    });
    if (!json) print(await server.progress(), wordReview, { details });
    await listen(server.fetch, { ...access, port, json }, {
      told: (url) => `\nLabel at ${url}`,
      canDo: "read the cases and give labels",
      query: reviewer ? { reviewer } : {},
    });
  },
});
