import { basename } from "node:path";

const RUN = String.raw`(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?)`;
const SAMPLES = new RegExp(String.raw`^samples_(.+)_${RUN}\.jsonl?(?:\.gz)?$`);
const RESULTS = new RegExp(String.raw`^results_${RUN}\.json$`);

/** The task and the run's timestamp, if the file is named as the harness names its samples. */
export function samplesName(path: string): { task: string; run: string } | undefined {
  const [, task, run] = basename(path).match(SAMPLES) ?? [];
  return task === undefined ? undefined : { task, run };
}

/** The run's timestamp, if the file is named as the harness names its totals. */
export function runOfResults(path: string): string | undefined {
  return basename(path).match(RESULTS)?.[1];
}
