import type { Warned } from "../../lib/core/notice.ts";
import type { AnyResult } from "../../lib/results/report.ts";
import type { Wording } from "../../lib/views/wording.ts";
import { text } from "./flags.ts";
import { print } from "./output.ts";
import { reportIfAsked } from "./write_report.ts";

/** The flags of a command that prints its result and can write it as a report. */
export const CHOICE_OUTPUT_FLAGS = {
  out: text("FILE", "Also write a report: an HTML page, or .json for its data"),
};

/** Writes the report, if one was asked for, and prints the result. `inputs` date the run. */
export async function deliver<Result extends AnyResult & Warned>(
  result: Result,
  word: (result: Result) => Wording,
  flags: { out?: string; details?: boolean; json?: boolean },
  inputs: readonly string[],
): Promise<void> {
  await reportIfAsked(result, flags, inputs);
  print(result, word, flags);
  if (flags.out !== undefined) console.error(`Wrote ${flags.out}`);
}
