import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { readText, statIfExists } from "../../../io/files.ts";
import { parseJson } from "../../json/lines.ts";
import { AMOUNT, maybe, shaped, TEXT } from "../shapes.ts";
import { samplesName } from "./file_names.ts";

const byName = <Schema extends z.ZodType>(schema: Schema) => maybe(z.record(z.string(), schema));

const RESULTS = z.object({
  model_name: TEXT,
  "n-samples": byName(z.object({ effective: AMOUNT })),
  higher_is_better: byName(byName(z.unknown())),
  configs: byName(z.object({
    filter_list: maybe(z.array(z.object({ name: z.string() }))).catch(undefined),
    metric_list: maybe(z.array(z.object({
      metric: z.unknown().optional(),
      aggregation: z.unknown().optional(),
    }))),
  })),
});

/** What the rows of a samples file do not say. */
export interface LmEvalRun {
  task?: string;
  /** From the results file; `undefined` if there is none. */
  model?: string;
  /** The harness names a run's folder after its model. */
  folder: string;
  /** How many documents were evaluated. */
  documents?: number;
  /** The task's filters, in the order in which the harness applies them. */
  filters?: string[];
  lowerIsBetter: string[];
  /** Metrics that the task works out over the whole corpus. */
  notMeans: string[];
}

/** Reads the name of a samples file, and the results file of the same run beside it. */
export async function readRunFacts(path: string): Promise<LmEvalRun> {
  const { task, run } = samplesName(path) ?? {};
  const folder = basename(dirname(resolve(path)));
  const file = join(dirname(path), `results_${run}.json`);
  if (!task || !await statIfExists(file)) return { task, folder, lowerIsBetter: [], notMeans: [] };
  const results = shaped(parseJson(await readText(file)), RESULTS, {
    where: file,
    harness: "lm-evaluation-harness",
  });
  return {
    task,
    model: results.model_name || undefined,
    folder,
    documents: results["n-samples"]?.[task]?.effective,
    filters: results.configs?.[task]?.filter_list?.map(({ name }) => name),
    lowerIsBetter: Object.entries(results.higher_is_better?.[task] ?? {})
      .filter(([, isHigher]) => isHigher === false).map(([metric]) => metric),
    notMeans: (results.configs?.[task]?.metric_list ?? [])
      .filter(({ aggregation = "mean" }) => !/^(nan)?mean$/.test(`${aggregation}`))
      .map(({ metric }) => `${metric}`),
  };
}
