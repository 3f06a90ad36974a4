import { z } from "zod";
import { canonicalJson, sha256 } from "../../../io/hash.ts";
import { finishStatus } from "../../../models/provider_errors.ts";
import { normalizeUsage, totalUsage, usageCells } from "../../../models/usage.ts";
import { toTurns } from "../../../trials/transcript.ts";
import { isObject } from "../../json/lines.ts";
import type { LogReader, RowReader, Target } from "../../target.ts";
import { ALL_PASS, type Grade, type GradedTrial, writeGraded } from "../graded_trials.ts";
import { asText, conversationColumns, lastAnswer, questionColumns } from "../log_rows.ts";
import { AMOUNT, ANY, FLAG, ID, listOfShape, maybe, shaped, TEXT } from "../shapes.ts";
import { endedIn, failedCallStatus } from "../statuses.ts";

/** One call: the model's, or a grader's. */
const SAMPLE = z.object({
  trajectory: listOfShape(z.unknown()),
  outputs: listOfShape(z.unknown()),
  finish_reason: TEXT,
  sampled_model_name: TEXT,
  token_usage: maybe(z.record(z.string(), z.unknown())),
  error: ANY,
});

const ITEM = z.object({
  run_id: TEXT,
  data_source_idx: ID,
  item: ANY,
  sample: maybe(SAMPLE),
  grades: maybe(z.record(z.string(), AMOUNT)),
  passes: maybe(z.record(z.string(), FLAG)),
  grader_samples: maybe(z.record(z.string(), maybe(SAMPLE).catch(undefined))),
});
type Item = z.output<typeof ITEM>;

/** OpenAI ends a grader's name with an id that is new in each eval. */
const GRADER_ID = /-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export default {
  isRow: (row) => "data_source_idx" in row && isObject(row.item),
  open: openAiEvalsReader,
} satisfies LogReader as LogReader;

/** Reads the items that the dashboard exports. */
function openAiEvalsReader(target: Target): RowReader {
  const items: Item[] = [];
  return {
    add(value) {
      const where = `${target.path}, row ${items.length + 1}`;
      items.push(shaped(value, ITEM, { where, harness: "OpenAI Evals" }));
    },
    end() {
      const systems = systemNames(items);
      const runs = Map.groupBy(items, ({ run_id }) => run_id);
      const graders = new Map([...runs].map(([run, own]) => [run, graderNames(own)]));
      const trials = items.map((item) =>
        itemTrial(
          item,
          { system: systems.get(item.run_id), graders: graders.get(item.run_id)! },
          target,
        )
      );
      const hasVerdicts = items.some(({ passes = {} }) => Object.keys(passes).length > 0);
      return writeGraded(trials, target, { headline: hasVerdicts ? ALL_PASS : undefined });
    },
  };
}

/** Each run's model or, where that does not tell a file's runs apart, its id. */
function systemNames(items: readonly Item[]): Map<string | undefined, string | undefined> {
  const modelOf = new Map<string | undefined, string | undefined>();
  for (const { run_id, sample } of items) {
    modelOf.set(run_id, modelOf.get(run_id) || sample?.sampled_model_name || undefined);
  }
  const models = new Set(modelOf.values().filter(Boolean));
  const isClear = modelOf.size === 1 || models.size === modelOf.size;
  return isClear ? modelOf : new Map(modelOf.keys().map((run) => [run, run]));
}

/** A run's graders, and the name of each without its id. A second of one name is `NAME 2`. */
function graderNames(items: readonly Item[]): Map<string, string> {
  const keys = new Set(
    items.flatMap(({ grades, passes }) => Object.keys({ ...grades, ...passes })),
  );
  return new Map(
    [...Map.groupBy(keys, (key) => key.replace(GRADER_ID, ""))].flatMap(([name, own]) =>
      own.map((key, i) => [key, i === 0 ? name : `${name} ${i + 1}`])
    ),
  );
}

function itemTrial(
  { data_source_idx, item, sample, grades, passes, grader_samples = {} }: Item,
  { system, graders }: { system?: string; graders: ReadonlyMap<string, string> },
  target: Target,
): GradedTrial {
  const answers = toTurns(sample?.outputs);
  const turns = toTurns([...sample?.trajectory ?? [], ...sample?.outputs ?? []]);
  const input = canonicalJson(item);
  const finish = finishStatus(sample?.finish_reason);
  const error = sample?.error ? failedCallStatus(asText(sample.error)!) : undefined;
  const graderUsage = usageCells(totalUsage(
    Object.values(grader_samples).flatMap((one) =>
      one?.token_usage ? normalizeUsage(one.token_usage) : []
    ),
  ));
  return {
    ...error || finish === "provider_error" ? endedIn(error ?? "provider_error") : {
      failure: finish,
      isBlank: !answers?.some(({ content, tool_calls }) => content.trim() || tool_calls),
    },
    grades: [...graders].map(([key, name]): Grade => {
      const { error, outputs } = grader_samples[key] ?? {};
      return error ? { name, score: null, reason: asText(error) } : {
        name,
        score: grades?.[key],
        passed: passes?.[key],
        reason: lastAnswer(toTurns(outputs)),
      };
    }),
    row: {
      // The index is only a place in a data set, so the item's hash confirms each pair.
      case_id: data_source_idx,
      system,
      case_hash: sha256(input).slice(0, 16),
      input,
      output: lastAnswer(answers),
      model_used: sample?.sampled_model_name,
      ...usageCells(sample?.token_usage && normalizeUsage(sample.token_usage)),
      grader_input_tokens: graderUsage.input_tokens,
      grader_output_tokens: graderUsage.output_tokens,
      ...conversationColumns(turns, target),
      ...questionColumns(item, "vars"),
    },
  };
}
