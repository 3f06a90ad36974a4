import { readTrials } from "../../lib/formats/read_trials.ts";
import type { Range } from "../../lib/trials/cells.ts";
import { columnName } from "../../lib/trials/header.ts";
import type { Table } from "../../lib/trials/table.ts";
import { type Flag, type FlagValues, numbers, pairs, text } from "./flags.ts";

/** How files of trials are read. */
export const READ_FLAGS = {
  range: numbers(
    "LOW,HIGH",
    "The lowest and highest possible score (default 0,1)",
  ) as unknown as Flag<Range>,
  cases: text("FILE", "A case table to join on: family, bank, partition and so on"),
  column: pairs("OURS=THEIRS", "Rename a column, such as case_id=question; may be repeated"),
  status: pairs("THEIRS=OURS", "Say what a status means, such as parse_error=schema_invalid"),
};

/** Reads a command's files. With `only`, just those columns and the one that `--by` names. */
export function readTrialFiles(
  files: string[],
  flags: FlagValues<typeof READ_FLAGS> & { by?: string },
  only?: readonly string[],
): Promise<Table> {
  return readTrials(files, { ...flags, only: only && [...only, columnName(flags.by ?? "")] });
}
