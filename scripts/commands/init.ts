import { ParityError } from "../../lib/core/error.ts";
import { flagName } from "../../lib/core/notice.ts";
import { isTraces } from "../../lib/formats/traces/read_traces.ts";
import { columnForBanks } from "../../lib/study/init/from_results.ts";
import { initStudy, type TraceInitOptions } from "../../lib/study/init/init.ts";
import { wordInit } from "../../lib/views/study/init.ts";
import { COST_FLAGS, PAIR_FLAGS } from "../cli/analysis_flags.ts";
import { defineCommand, type ExitCode } from "../cli/command.ts";
import { type Flag, number, toggle } from "../cli/flags.ts";
import { print, printJson, say, warn } from "../cli/output.ts";
import { progressBar } from "../cli/progress.ts";
import { readTrialFiles } from "../cli/trial_flags.ts";

const { by: _by, alpha: _alpha, margin, ...RESULT_FLAGS } = { ...PAIR_FLAGS, ...COST_FLAGS };

const TRACE_FLAGS = {
  sample: number("N", "Of traces: the conversations to take at random (default 500)"),
  seed: number("N", "Of traces: for the sample and the split (default 1)"),
  retainDays: number("DAYS", "Of traces: how long a case may be kept (default 90)"),
  noRedact: toggle("Of traces: keep emails, phone and card numbers and secrets"),
};

const from: Flag<string[]> = {
  placeholder: "FILE...",
  help: "Production traces, to sample as the cases; or results, as the development set",
  read: (files) => files,
};

export default defineCommand({
  usage: "init STUDY",
  about:
    "Makes a study's folder: a commented contract, tables and a notebook. From traces it also " +
    "writes a run file, with production as the incumbent. Without --from, the tables are a " +
    "synthetic sample that runs from rehearsal to receipt.",
  examples: [
    "parity init my-study",
    "parity init my-study --from traces/*.jsonl",
    "parity init my-study --from old.csv new.csv",
  ],
  arguments: [1, Infinity],
  flags: { from, margin, ...TRACE_FLAGS, ...RESULT_FLAGS },
  async run([folder, ...more], flags) {
    if (more.length > 0 && !flags.from) {
      throw new ParityError(
        "usage",
        "Usage: parity init STUDY. Files to start from follow --from.",
      );
    }
    const paths = flags.from && [...flags.from, ...more];
    if (paths && await isTraces(paths)) {
      refuseFlags(flags, RESULT_FLAGS, "results, and these files are traces");
      return await initFromTraces(folder, { ...flags, traces: paths });
    }
    refuseFlags(flags, TRACE_FLAGS, "traces, and --from names none");
    const results = paths && await readTrialFiles(paths, flags);
    const files = await initStudy(folder, { ...flags, from: results });
    const banksAs = results && columnForBanks(results);
    if (banksAs) {
      warn(
        `No bank is named core, so the contract reads your banks as ${banksAs} and tests all ` +
          "cases together. To test some by themselves, list them under parity_gate.rows.",
      );
    }
    if (flags.json) return printJson({ study: folder, files });
    say(
      flags.from
        ? `Made ${folder}, with your results as its development set. Fill in the blanks of ` +
          "contract.yaml, set its margin and floor, and add new cases to cases.csv with no " +
          "partition. Then:"
        : `Made ${folder}, with synthetic sample tables. Try it as it is, then put in your own:`,
    );
    const steps = flags.from
      ? [`split ${folder} --calibration 0`, `rehearse ${folder}`, `freeze ${folder}`]
      : [`rehearse ${folder}`, `freeze ${folder}`, `gate ${folder} ${folder}/holdout.csv`];
    console.log(`\n${steps.map((step) => `  parity ${step}`).join("\n")}`);
  },
});

async function initFromTraces(
  folder: string,
  flags: TraceInitOptions & { json?: boolean; details?: boolean },
): Promise<ExitCode> {
  const bar = progressBar();
  const onProgress = (fraction: number): void => bar.update(fraction, "Reading traces");
  const result = await initStudy(folder, { ...flags, onProgress }).finally(bar.done);
  print(result, wordInit, flags);
  return result.files.length > 0 ? 0 : 2;
}

function refuseFlags(given: object, unusable: object, why: string): void {
  const name = Object.keys(unusable).find((key) => key in given);
  if (name === undefined) return;
  throw new ParityError("conflicting_options", `${flagName(name)} is for ${why}.`, { name });
}
