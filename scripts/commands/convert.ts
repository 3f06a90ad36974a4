import { series } from "../../lib/core/format.ts";
import { csvPieces } from "../../lib/formats/tables/to_csv.ts";
import { privateColumns } from "../../lib/trials/schema/privacy.ts";
import { toTrialFrame } from "../../lib/trials/check/trial_frame.ts";
import { TRIAL_SCHEMA } from "../../lib/trials/schema/trial_schema.ts";
import { defineCommand } from "../cli/command.ts";
import { toggle } from "../cli/flags.ts";
import { printJson, stream, warn } from "../cli/output.ts";
import { READ_FLAGS, readTrialFiles } from "../cli/trial_flags.ts";

/** The same for every file, whatever its own order. The user's own columns follow. */
const COLUMN_ORDER = [
  ...["case_id", "system", "variant", "trial", "attempt", "score", "status"],
  ...Object.keys(TRIAL_SCHEMA.columns),
];

/** An agent's transcripts can be most of a log, so they are built only to be printed. */
const ALL_BUT_TRANSCRIPT = [/^(?!transcript$)/];

export default defineCommand({
  usage: "convert FILE...",
  about:
    "Prints the trial table as CSV, as the kit reads it: one row per attempt, in our column names.",
  examples: [
    "parity convert large=old.jsonl small=new.jsonl --column case_id=ticket > trials.csv",
    "parity convert logs/ --scorer match > trials.csv",
  ],
  arguments: [1, Infinity],
  flags: {
    ...READ_FLAGS,
    lowerIsBetter: toggle("Scores are errors or losses"),
    evidence: toggle("Include private text: inputs, outputs, reasons, transcripts and free text"),
  },
  async run(files, flags) {
    const trials = await readTrialFiles(
      files,
      flags,
      flags.evidence ? undefined : ALL_BUT_TRANSCRIPT,
    );
    const hidden = flags.evidence ? [] : privateColumns(trials);
    const columns = [...new Set([...COLUMN_ORDER, ...trials.columnNames()])]
      .filter((name) => trials.columnNames().includes(name) && !hidden.includes(name));
    toTrialFrame(trials).warnings.forEach(warn);
    const partition = toTrialFrame(trials).caseColumns.get("partition");
    if (partition && [...partition].includes("holdout")) {
      warn("The table includes holdout rows. Reading their scores would spend the holdout.");
    }
    if (hidden.length > 0) {
      const names = series([...hidden, "any transcript"], 12);
      warn(`Left out as private text: ${names}. --evidence keeps it.`);
    }
    if (flags.json) printJson(trials.select(columns).objects());
    else stream(csvPieces(trials, columns));
  },
});
