import { dirname, join } from "node:path";
import { ParityError } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { CHECKED } from "../../core/options.ts";
import { LABELS_FILE, readLabelLog } from "../../formats/labels/label_log.ts";
import { READ_OPTIONS, type ReadOptions, readTrials } from "../../formats/read_trials.ts";
import { readVerdicts } from "../../formats/read_verdicts.ts";
import { scoreOptions } from "../../gate/contract/contract.ts";
import { developmentArms } from "../../gate/evidence/development.ts";
import { statIfExists } from "../../io/files.ts";
import { labelLookup } from "../../judges/labels/with_labels.ts";
import { scoreTrials } from "../../trials/scoring/scored.ts";
import { withRunTerms } from "../run_terms.ts";
import { preregistrationPath } from "../stored.ts";
import {
  CONTRACT_FILE,
  pathIn,
  readDevelopmentTrials,
  readStudyCases,
  readWritten,
  studyFolder,
} from "../study.ts";
import {
  type ExploringOptions,
  queueTask,
  readQueue,
  trialsTask,
  verdictsTask,
} from "./exploring_tasks.ts";
import { holdoutTask } from "./holdout_task.ts";
import type { ReviewTask } from "./task.ts";

/** What to review. A study's contract settles all of it. */
export interface TaskOptions extends ExploringOptions, Omit<ReadOptions, "labels" | "candidate"> {
  /** The file of labels. Default: `labels.jsonl` beside the results. */
  labels?: string;
  /** Ask about these verdicts' unsettled cases. The results then only give the answers' text. */
  verdicts?: string | readonly string[];
}

/** The names of `TaskOptions`. */
export const TASK_OPTIONS: readonly string[] = [
  ...READ_OPTIONS,
  "question",
  "sample",
  "losses",
  "verdicts",
];

/** The task for a study and any results of its holdout, for result files, or for a review queue. */
export async function openTask(
  paths: readonly string[],
  options: TaskOptions,
): Promise<ReviewTask> {
  const [first, ...rest] = paths;
  if (first && (first.endsWith(CONTRACT_FILE) || await statIfExists(join(first, CONTRACT_FILE)))) {
    const settled = TASK_OPTIONS.find((name) =>
      name !== "onProgress" && Object(options)[name] !== undefined
    );
    if (settled) {
      throw new ParityError(
        "conflicting_options",
        `A study's contract says what is reviewed, so leave out ${option(settled)}.`,
      );
    }
    const folder = await studyFolder(first);
    if (await statIfExists(preregistrationPath(folder))) return await holdoutTask(folder, rest);
    if (rest.length === 0) return await developmentTask(folder);
    throw new ParityError(
      "not_frozen",
      `${folder} is not frozen, so it has no holdout results to label.`,
      { folder },
    );
  }

  const { labels, verdicts, question, sample, losses, ...reading } = options;
  const sources = [...paths, ...[verdicts ?? []].flat()];
  if (sources.length === 0) {
    throw new ParityError("missing_option", "Give results, a study or a queue to review.");
  }
  const beside = (name: string): string =>
    labels ?? join(dirname(sources[0].replace(/^[^=/\\]+=/, "")), name);
  const queue = paths.length === 1 && !verdicts && await readQueue(first);
  if (queue) return await queueFileTask(first, queue, labels);

  const { incumbent, candidate, by } = options;
  const named = Object.entries({ incumbent, candidate }).flatMap(([arm, name]) =>
    name ? [`--${arm}`, name] : []
  );
  const trials = first === undefined
    ? undefined
    : await readTrials(paths, { ...reading, [CHECKED]: true, unscored: true } as ReadOptions);
  if (verdicts) {
    const labelsPath = beside("verdict-labels.jsonl");
    const table = await readVerdicts(verdicts, { column: options.column });
    const next = ["verdicts", ...[verdicts].flat(), ...named, "--reviews", labelsPath];
    return { ...verdictsTask(table, { incumbent, candidate, sample, trials }), labelsPath, next };
  }
  const labelsPath = beside(LABELS_FILE);
  const next = losses
    ? []
    : ["compare", ...paths, ...named, ...by ? ["--by", by] : [], "--labels", labelsPath];
  return {
    ...trialsTask(trials!, { incumbent, candidate, by, question, sample, losses }),
    labelsPath,
    next,
  };
}

async function queueFileTask(
  path: string,
  rows: Record<string, string>[],
  labelsPath = path.replace(/\.csv$/i, ".jsonl"),
): Promise<ReviewTask> {
  const labelOf = labelLookup(await readLabelLog(labelsPath));
  return { ...queueTask(path, rows, labelOf), labelsPath, next: [] };
}

/** Before the freeze: the answers that calibrate its grader, if it has some, or else its development results. */
async function developmentTask(folder: string): Promise<ReviewTask> {
  const written = await readWritten(folder);
  const { contract } = written.contract.run
    ? await withRunTerms(written, join(folder, CONTRACT_FILE))
    : written;
  const study = { folder, contract };
  const { scoring, parity_gate: gate, graders: { model_rubric: rubric, human_review: review } } =
    contract;
  const common = { owner: review.owner, next: ["rehearse", folder] };

  const queue = !scoring.source && rubric?.reviews &&
    await readQueue(pathIn(study, rubric.reviews));
  if (queue) return { ...await queueFileTask(pathIn(study, rubric.reviews!), queue), ...common };
  if (!gate.development_results) {
    throw new ParityError(
      "nothing_to_do",
      `${folder} has no development results to label. Freeze it to label its holdout.`,
    );
  }
  const trials = await readDevelopmentTrials(study, (await readStudyCases(study)).table);
  const systems = developmentArms(contract, scoreTrials(trials, scoreOptions(contract)));
  return {
    ...trialsTask(trials, { ...systems, question: review.question ?? undefined }),
    ...common,
    labelsPath: pathIn(study, gate.development_labels ?? LABELS_FILE),
  };
}
