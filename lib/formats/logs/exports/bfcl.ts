import { ParityError } from "../../../core/error.ts";
import type { LogReader } from "../../target.ts";

/** The Berkeley Function Calling Leaderboard's score files. As a table, every model scores 0. */
export default {
  isRow: (row) =>
    "correct_count" in row && "total_count" in row && "accuracy" in row &&
    Object.keys(row).length === 3,
  open({ path }) {
    throw new ParityError(
      "no_rows",
      `${path} has totals, and then at most the cases that failed, as BFCL saves its scores. ` +
        "Nothing names the cases that passed, so it cannot be paired. Give a table with a row " +
        "for every case.",
      { path, hasNoTable: true },
    );
  },
} satisfies LogReader as LogReader;
