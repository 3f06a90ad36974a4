import { caseTableOf } from "../trials/case_frame.ts";
import type { MappingOptions } from "../trials/frame_builder.ts";
import type { Table } from "../trials/table.ts";
import { CASE_SCHEMA } from "../trials/trial_schema.ts";
import { finishTrials, trialBuilder } from "../trials/trials_from.ts";
import { resolveInputs } from "./inputs.ts";
import { nameSystems, type ReadInput } from "./name_systems.ts";
import { readFrame, readInto } from "./read_file.ts";

/** Options for `readTrials`. */
export interface ReadOptions extends MappingOptions {
  /** A case table, or its file, to join on. */
  cases?: string | Table;
}

/**
 * Reads and checks trials from one file or several. Write `NAME=FILE` to name a file's system. Of
 * two files with one system each, the first is the incumbent.
 *
 * ```ts
 * import { readTrials } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * console.log(trials.filter((d: { bank: string }) => d.bank === "edge").numRows());
 * ```
 */
export async function readTrials(
  paths: string | readonly string[],
  options: ReadOptions = {},
): Promise<Table> {
  const builder = trialBuilder(options);
  const inputs: ReadInput[] = [];
  for (const input of await resolveInputs(paths)) {
    const start = builder.length;
    await readInto(builder, input.path);
    inputs.push({ ...input, start, end: builder.length });
  }
  const frame = builder.finish();
  const systemsByInput = nameSystems(frame, inputs, builder.headers);
  const cases = typeof options.cases === "string"
    ? await readCases(options.cases, options)
    : options.cases;
  return finishTrials(frame, builder, { ...options, cases, systemsByInput });
}

/** Reads and checks a case table. */
export async function readCases(
  path: string,
  { column, only }: Pick<MappingOptions, "column" | "only"> = {},
): Promise<Table> {
  const { frame, warnings } = await readFrame([path], CASE_SCHEMA, { column, only });
  return caseTableOf(frame, warnings);
}
