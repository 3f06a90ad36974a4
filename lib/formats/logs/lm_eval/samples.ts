import { z } from "zod";
import { listOf, ParityError } from "../../../core/error.ts";
import { count, integer } from "../../../core/format.ts";
import { option } from "../../../core/notice.ts";
import { hashJson } from "../../../io/hash.ts";
import { CASE_COLUMNS } from "../../../trials/schema/trial_schema.ts";
import { parseTranscript, transcriptCell } from "../../../trials/transcript.ts";
import { isObject } from "../../json/lines.ts";
import type { LogFacts, LogReader, RowReader, Target } from "../../target.ts";
import {
  asText,
  checkCells,
  choose,
  type LogRow,
  metadataColumns,
  optionalColumn,
  questionColumns,
  warnAboutLog,
  writeRows,
} from "../log_rows.ts";
import { ANY, ID, maybe, shaped, TEXT } from "../shapes.ts";
import { type LmEvalRun, readRunFacts } from "./run.ts";

/** Every other key of a row is a metric. */
const ROW = z.looseObject({
  doc_id: ID,
  doc: ANY,
  target: ANY,
  arguments: ANY,
  resps: ANY,
  filtered_resps: ANY,
  filter: TEXT,
  metrics: maybe(z.array(z.string())),
  doc_hash: TEXT,
  prompt_hash: TEXT,
  target_hash: TEXT,
});

type Row = z.output<typeof ROW>;

/** Metrics whose rows hold one number each, but as an input to a formula over the corpus. */
const CORPUS_METRIC = /perplexity|^bits_per_byte$|^bypass$/;

/** One document under one filter. */
interface Sample {
  id: string | number;
  filter?: string;
  values: Map<string, unknown>;
  promptHash?: string;
  columns: LogRow;
}

export default {
  isRow: (row) => "doc_id" in row && "filtered_resps" in row,
  open: lmEvalReader,
} satisfies LogReader as LogReader;

/** Reads the rows of a `--log_samples` file. */
function lmEvalReader(target: Target): RowReader {
  const samples: Sample[] = [];
  return {
    add(value) {
      const where = `${target.path}, row ${samples.length + 1}`;
      const row = shaped(value, ROW, { where, harness: "lm-evaluation-harness" });
      const metrics = row.metrics ?? Object.keys(row).filter((key) => !(key in ROW.shape));
      const doc = isObject(row.doc) ? row.doc : {};
      const ofCase = Object.fromEntries(CASE_COLUMNS.map((name) => [name, doc[name]]));
      samples.push({
        id: row.doc_id,
        filter: row.filter,
        values: new Map(metrics.map((name) => [name, row[name]])),
        promptHash: row.prompt_hash,
        columns: {
          ...metadataColumns(ofCase, target),
          case_hash: (row.doc_hash ?? hashJson(row.doc ?? null)).slice(0, 16),
          input: asText(row.doc),
          expected: asText(row.target),
          output: asText(unwrapped(row.filtered_resps)),
          ...optionalColumn(target, "grader_reason", () => filterReason(row)),
          ...optionalColumn(target, "transcript", () => chatTranscript(row)),
          ...questionColumns(doc, "doc"),
        },
      });
    },
    end: async () => writeSamples(samples, await readRunFacts(target.path), target),
  };
}

function writeSamples(all: Sample[], run: LmEvalRun, target: Target): LogFacts {
  const { task, model, folder, documents = 0 } = run;
  // The same answers appear once per filter, so filters are never repeats.
  const filters = filterNames(all, run);
  const filter = choose("filter", [...new Set(filters)], target);
  const samples = all.filter((_, i) => filters[i] === filter);
  const metric = chooseMetric(samples, run, target);
  if (run.lowerIsBetter.includes(metric) && !target.options.lowerIsBetter) {
    throw new ParityError(
      "wrong_direction",
      `${target.path}: the harness counts a lower ${listOf([metric])} as better, so a worse ` +
        `system would look the better one. Add ${option("lowerIsBetter")}.`,
      { path: target.path },
    );
  }
  const checks = passFailMetrics(samples, run).filter((name) => name !== metric);
  const idOf = ({ id }: Sample): string => task === undefined ? `${id}` : `${task}/${id}`;
  writeRows(
    samples.map((sample) => {
      const value = sample.values.get(metric);
      const isScored = isScore(value) && value !== "NaN" && value !== null && value !== undefined;
      return {
        case_id: idOf(sample),
        system: model ?? folder,
        trial: 1,
        score: isScored ? Number(value) : null,
        status: isScored ? "ok" : "ungraded",
        task,
        model_used: model,
        ...sample.columns,
        ...checkCells(
          checks.map((name) => ({ name, passed: passOrFail(sample.values.get(name)) })),
        ),
      };
    }),
    target,
  );

  if (samples.length < documents) {
    warnAboutLog(
      target,
      "unfinished_run",
      `it holds ${integer(samples.length)} of the run's ${count(documents, "document")}, ` +
        "so means differ from the harness's.",
    );
  }
  return {
    takes: ["filter", "metric"],
    scoredBy: `metric ${metric} with filter ${filter}`,
    prompts: new Map(samples.flatMap((s) => s.promptHash ? [[idOf(s), s.promptHash]] : [])),
  };
}

/**
 * Each row's filter. Older versions name none, and list all the documents for one filter after
 * another. The results file has their names; without it, they are 1, 2 and so on.
 */
function filterNames(samples: readonly Sample[], { filters = [] }: LmEvalRun): string[] {
  const times = new Map<Sample["id"], number>();
  const places = samples.map(({ id }) => times.set(id, (times.get(id) ?? 0) + 1).get(id)!);
  const most = places.reduce((a, b) => Math.max(a, b), 1);
  return samples.map(({ filter }, i) =>
    filter ??
      (filters.length === most ? filters[places[i] - 1] : most > 1 ? `${places[i]}` : "none")
  );
}

function chooseMetric(samples: readonly Sample[], run: LmEvalRun, target: Target): string {
  const names = metricNames(samples);
  const means = meanMetrics(samples, run);
  const asked = target.options.metric ?? "";
  if (means.length > 0 && (means.includes(asked) || !names.includes(asked))) {
    return choose("metric", means, target);
  }
  throw new ParityError(
    "not_pairable",
    `${target.path}: ${listOf(means.length > 0 ? [asked] : names) || "the task"} gives no score ` +
      "per document: the harness works it out over the whole corpus, so it cannot be paired. " +
      (means.length > 0
        ? `Choose with ${option("metric")} from: ${listOf(means)}.`
        : "Leave this task out."),
    { path: target.path },
  );
}

function metricNames(samples: readonly Sample[]): string[] {
  return [...new Set(samples.flatMap(({ values }) => [...values.keys()]))];
}

/** The metrics that give each document a score. */
function meanMetrics(samples: readonly Sample[], { notMeans }: LmEvalRun): string[] {
  return metricNames(samples).filter((name) =>
    !notMeans.includes(name) && !CORPUS_METRIC.test(name) &&
    samples.every(({ values }) => isScore(values.get(name)))
  );
}

function passFailMetrics(samples: readonly Sample[], run: LmEvalRun): string[] {
  return meanMetrics(samples, run).filter((name) =>
    !run.lowerIsBetter.includes(name) &&
    samples.every(({ values }) =>
      typeof values.get(name) !== "number" || passOrFail(values.get(name)) !== undefined
    )
  );
}

function passOrFail(value: unknown): boolean | undefined {
  return value === 1 || value === true ? true : value === 0 || value === false ? false : undefined;
}

/** What the model wrote, before any filter. A task that ranks choices has no such text. */
function rawAnswer({ resps }: Row): string | undefined {
  const answer = unwrapped(unwrapped(resps));
  return typeof answer === "string" ? answer : undefined;
}

/** The score is of what the filter took from the answer, which may not be what the model meant. */
function filterReason(row: Row): string | undefined {
  const answer = rawAnswer(row);
  const taken = asText(unwrapped(row.filtered_resps));
  if (answer === undefined || answer.trim() === taken?.trim()) return undefined;
  return `The filter took ${JSON.stringify(taken)} from this answer:\n\n${answer}`;
}

/** For a chat API, the harness logs the prompt as messages, with any examples as earlier turns. */
function chatTranscript(row: Row): string | undefined {
  const answer = rawAnswer(row);
  const prompt = unwrapped(Object(row.arguments).gen_args_0?.arg_0);
  const turns = typeof prompt === "string" ? parseTranscript(prompt) : null;
  if (!turns || answer === undefined) return undefined;
  return transcriptCell([...turns, { role: "assistant", content: answer }]);
}

/** A number or a flag, or none at all. */
function isScore(value: unknown): boolean {
  return (value ?? "NaN") === "NaN" || typeof value === "number" || typeof value === "boolean";
}

function unwrapped(value: unknown): unknown {
  return Array.isArray(value) && value.length === 1 ? value[0] : value;
}
