import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { count } from "../../core/format.ts";
import { type Notice, notice, option } from "../../core/notice.ts";
import { readFrame } from "../../formats/read_file.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import { statIfExists, writeWhole } from "../../io/files.ts";
import { hashJson } from "../../io/hash.ts";
import { reviewQueue } from "../../judges/review/review_queue.ts";
import { verdictsFrom } from "../../judges/verdicts/verdicts_from.ts";
import { graderName, RUN_OUTPUT } from "../../study/run_terms.ts";
import { pathIn, type Study } from "../../study/study.ts";
import { textRows } from "../../table/frame.ts";
import { shortPath } from "../../views/runner/next_step.ts";
import type { Redactor } from "../calls/secrets.ts";
import type { Check } from "../grading/check.ts";
import { type CorrectedCheck, correctedCheck } from "../grading/corrections.ts";
import type { Grading } from "../grading/grading.ts";
import type { Plan } from "../plan/plan.ts";
import { evidenceCells } from "../run/evidence.ts";
import type { Trial } from "../run/trial.ts";

type Row = Record<string, string | null | undefined>;
type RubricCheck = Check & CorrectedCheck;

/** The judge of rows that today's rubrics and graders did not grade, so that they do not count. */
const EARLIER = "earlier grader";

/**
 * Writes the verdict table that calibrates a run's model grader: a row for each system's first
 * answer to each calibration case, which is accepted if it passed every rubric. With `evidence` it
 * also writes the blind queue of the same answers. A label belongs to one answer under one set of
 * criteria, and stays in its file whatever is run later. Returns what people should do, if
 * anything.
 */
export async function writeCalibration(
  folder: string,
  trials: readonly Trial[],
  { plan, grading, evidence }: { plan: Plan; grading: Grading; evidence?: Redactor },
): Promise<Notice | false> {
  const rubrics = rubricChecks(plan, grading);
  const graded = trials.filter((trial) =>
    trial.item.fields.partition === "calibration" && trial.trial === 1 &&
    appliedTo(trial, rubrics).length > 0
  );
  const answers = Map.groupBy(graded, ({ item, system }) => JSON.stringify([item.id, system.name]))
    .values().map(([first]) => first).toArray();
  if (answers.length === 0) return false;

  const graderHash = hashGrader(plan, rubrics);
  const judge = graderName(grading.graders.map(({ name }) => name));
  const rows = answers.map((trial) => verdictRow(trial, rubrics, judge));
  const queue = reviewQueue(verdictsFrom(rows), { sample: rows.length });
  const idOf = new Map(queue.key.map(({ variant, review_id }) => [variant, review_id]));
  const latest = rows.map((row): Row => (
    { ...row, answer: "latest", review_id: idOf.get(row.variant!), grader_hash: graderHash }
  ));
  const tablePath = join(folder, RUN_OUTPUT.calibration);
  // No row is dropped: a copy of the queue may be with a reviewer.
  const table = await mergeInto(tablePath, latest, (row) => (
    { ...row, answer: "earlier", judge: row.grader_hash === graderHash ? row.judge : EARLIER }
  ));

  const queuePath = join(folder, RUN_OUTPUT.reviews);
  const trialOf = new Map(latest.map(({ review_id }, i) => [review_id, answers[i]]));
  const reviews = !evidence ? await readRows(queuePath) : await mergeInto(
    queuePath,
    queue.rows.map(({ human, ...row }): Row => {
      const trial = trialOf.get(row.review_id)!;
      return { ...row, human, ...reviewerText(trial, rubrics, { grading, redact: evidence }) };
    }),
    (row) => isLabelled(row) ? row : undefined,
  );

  const labelled = new Set([...table, ...reviews].filter(isLabelled).map((row) => row.review_id));
  if (table.some((row) => row.judge === judge && labelled.has(row.review_id))) return false;
  const path = shortPath(evidence ? queuePath : tablePath);
  return notice(
    "labels_wanted",
    "A model's grades count at the gate only once people have checked them. Have people write " +
      `accept or reject under human in ${path}, which has ${count(rows.length, "answer")}.` +
      (evidence ? "" : ` ${option("evidence")} adds a copy with their text and no verdicts.`),
    { path, answers: rows.length },
  );
}

/** The fault of a calibration that `run` wrote under other rubrics or graders than today's. */
export async function calibrationFaults(
  study: Study,
  plan: Plan,
  grading: Grading,
): Promise<string[]> {
  const file = study.contract.graders.model_rubric?.calibration;
  if (!file?.endsWith(".csv") || grading.graders.length === 0) return [];
  const graderHash = hashGrader(plan, rubricChecks(plan, grading));
  const isStale = (await readRows(pathIn(study, file))).some((row) =>
    row.judge !== EARLIER && (row.grader_hash ?? graderHash) !== graderHash
  );
  return !isStale ? [] : [
    `the rubrics or graders have changed since ${file} was written: give ` +
    `${study.contract.run} to parity run again`,
  ];
}

function rubricChecks(plan: Plan, { checks }: Grading): RubricCheck[] {
  return checks.filter(({ graders }) => graders.length > 0)
    .map((check) => ({ ...check, ...correctedCheck(check.name, check.spec, plan) }));
}

/** Of all that a grader's verdict rests on, besides the answer. */
function hashGrader({ spec: { corrections } }: Plan, rubrics: readonly RubricCheck[]): string {
  const settings = rubrics.map(({ name, identity, spec: { rubric, version, field, negate } }) => {
    const own = corrections.filter(({ check }) => check === name);
    return { identity, rubric, version, field, negate, corrections: own };
  });
  return `g${hashJson(settings).slice(0, 12)}`;
}

/** The rubrics that a grader applied. None sees a failed output, or one that a person ruled on. */
function appliedTo(
  { item, attempts, grade }: Trial,
  rubrics: readonly RubricCheck[],
): RubricCheck[] {
  if (grade?.status !== "ok") return [];
  const text = attempts.at(-1)!.reply!.text.trim();
  return rubrics.filter(({ name, correctionsOf }) =>
    Object.hasOwn(grade.passes, name) &&
    !correctionsOf(item).some(({ output }) => output?.trim() === text)
  );
}

/** What an answer must meet to be accepted: a line for each rubric. */
function criteria(trial: Trial, rubrics: readonly RubricCheck[]): string {
  return appliedTo(trial, rubrics).map(({ spec: { field, negate }, valueOf, correctionsOf }) =>
    [
      field && `In the field ${field}:`,
      negate && "This must not hold:",
      valueOf(trial.item),
      ...correctionsOf(trial.item).map(({ rule }) => rule),
    ].filter(Boolean).join(" ")
  ).join("\n");
}

function verdictRow(trial: Trial, rubrics: readonly RubricCheck[], judge: string): Row {
  const { item, system, grade } = trial;
  const { text, toolsCalled, ownTurns } = trial.attempts.at(-1)!.reply!;
  const request = { id: item.id, input: item.input, expected: item.fields.expected };
  const answer = { system: system.name, text, toolsCalled, ownTurns };
  const passes = appliedTo(trial, rubrics).every(({ name }) => grade!.passes[name]);
  return {
    case_id: item.id,
    partition: "calibration",
    candidate: system.name,
    // Another answer to the same case is another item, so it never inherits a label.
    variant: `a${hashJson([request, answer, criteria(trial, rubrics)]).slice(0, 12)}`,
    human: null,
    judge,
    verdict: passes ? "accept" : "reject",
  };
}

/** What the grader saw, and nothing of what it said. */
function reviewerText(
  trial: Trial,
  rubrics: readonly RubricCheck[],
  context: { grading: Grading; redact: Redactor },
): Row {
  const reply = trial.attempts.at(-1)!.reply!;
  const cells = evidenceCells({ item: trial.item, reply }, context);
  return {
    accept_if: criteria(trial, rubrics),
    input: cells.input,
    expected: cells.expected,
    answer: cells.output,
    transcript: reply.toolsCalled?.length || reply.steps?.[1] ? cells.transcript : undefined,
  };
}

/**
 * Writes these rows with the labels and notes that the file has for them, and after them what
 * `keep` makes of its other rows. A file that would say the same is left as it is.
 */
async function mergeInto(
  path: string,
  rows: readonly Row[],
  keep: (row: Row) => Row | undefined,
): Promise<Row[]> {
  const old = await readRows(path);
  const byId = Map.groupBy(old, ({ review_id }) => review_id);
  const ids = new Set(rows.map(({ review_id }) => review_id));
  const merged: Row[] = [
    ...rows.flatMap((row) =>
      (byId.get(row.review_id) ?? [{}]).map((own): Row => (
        { ...row, ...own, ...row, human: own.human ?? null }
      ))
    ),
    ...old.filter(({ review_id }) => !ids.has(review_id)).map(keep).filter((row) =>
      row !== undefined
    ),
  ];
  const cells = (of: readonly Row[]): Set<object> =>
    new Set(of.map((row) => Object.fromEntries(Object.entries(row).filter(([, cell]) => cell))));
  if (!isDeepStrictEqual(cells(old), cells(merged))) await writeWhole(path, toCsv(merged));
  return merged;
}

function isLabelled(row: Row): boolean {
  return Object.keys(row).some((name) => /^human(_|$)/.test(name) && row[name]);
}

async function readRows(path: string): Promise<Row[]> {
  if (!await statIfExists(path)) return [];
  const { frame } = await readFrame([path], { noun: "label", required: [], columns: {} });
  return textRows(frame);
}
