import { inspectReader } from "./inspect/log.ts";
import { lmEvalReader } from "./lm_eval/samples.ts";
import { promptfooReader } from "./promptfoo/results.ts";

/** The reader of each harness's JSON. They load together, and only for a file that may need one. */
export const HARNESSES = {
  inspect: inspectReader,
  promptfoo: promptfooReader,
  lmEval: lmEvalReader,
} as const;
