import { type ReadOptions, readTrials } from "../../lib/formats/read_trials.ts";
import type { Range } from "../../lib/table/cells.ts";
import type { DecimalMark } from "../../lib/table/decimal_marks.ts";
import type { ColumnChoice } from "../../lib/table/build/frame_builder.ts";
import { columnName } from "../../lib/table/header.ts";
import type { Table } from "../../lib/table/table.ts";
import { type Flag, list, numbers, pairs, text } from "./flags.ts";
import { progressBar } from "./progress.ts";

/** How files of trials are read. */
export const READ_FLAGS = {
  range: numbers(
    "LOW,HIGH",
    "The lowest and highest possible score (default 0,1)",
  ) as unknown as Flag<Range>,
  cases: text("FILE", "A case table to join on: family, bank, partition and so on"),
  column: pairs(
    "OURS=THEIRS",
    "Rename a column, such as case_id=ticket; may be repeated. Where files differ: score=A,B",
  ),
  status: pairs("THEIRS=OURS", "Say what a status means, such as parse_error=schema_invalid"),
  scoreWord: pairs("WORD=SCORE", "Say what a score word is worth, such as good=pass,partly=0.5"),
  scorer: text(
    "NAME",
    "The scorer, metric or grader to use, in a tool's results that have several",
  ),
  filter: text("NAME", "The filter to use, in an lm-eval log that has several"),
  metric: text(
    "NAME",
    "The metric of an lm-eval log or of a table with a row for each, or a promptfoo named score",
  ),
  labels: list("FILE", "People's labels from parity review, as the scores"),
  sheet: text("NAME", "The sheet of a workbook, or the list of a JSON file, that holds the trials"),
  wide: list("A,B", "The systems of a table with a column of scores for each"),
  decimal: text("MARK", "point or comma: settles numbers such as 1,234") as Flag<DecimalMark>,
};

/** Reads a command's files. With `only`, just those columns and the one that `--by` names. */
export async function readTrialFiles(
  files: string[],
  flags: ReadOptions & { by?: string; require?: string },
  only?: ColumnChoice,
): Promise<Table> {
  const bar = progressBar();
  try {
    const columns = only && [...only, columnName(flags.by ?? "")];
    const mayBeIdentical = flags.require !== undefined;
    return await readTrials(files, {
      ...flags,
      mayBeIdentical,
      only: columns,
      onProgress: bar.update,
    });
  } finally {
    bar.done();
  }
}
