import { readCases, review, toCsv } from "../../lib/mod.ts";
import { readQueue } from "../../lib/study/review/exploring_tasks.ts";
import { casesOf, study, trialsOf } from "./study.ts";

/** The ids in each stage of a frozen study, from the first. */
export async function stagesOf(made) {
  const rows = (await readCases(made.path("stages.csv"))).objects();
  return [...Map.groupBy(rows, ({ stage }) => Number(stage))].sort(([a], [b]) => a - b)
    .map(([, own]) => own.map(({ case_id }) => case_id));
}

/** The cases of a study's first stages. */
export async function casesThrough(made, stages) {
  const ids = new Set((await stagesOf(made)).slice(0, stages).flat());
  return made.cases.filter(({ case_id }) => ids.has(case_id));
}

/** A frozen study in four stages, whose `look(k, change)` gives the gate the first k. */
export async function stagedStudy({ contract = {}, cases = casesOf("c", 200) } = {}) {
  const parity_gate = { stages: 4, ...contract.parity_gate };
  const made = await study({ cases, contract: { ...contract, parity_gate } });
  const frozen = await made.freeze();
  const look = async (stages, change) =>
    made.gate(undefined, trialsOf(await casesThrough(made, stages), change));
  return { ...made, frozen, look };
}

/** A change for `trialsOf` that gives answers and no scores: `right`, unless `answer` says otherwise. */
export const answering = (answer = () => false) => (trial, item) => ({
  score: undefined,
  input: `question ${trial.case_id}`,
  output: answer(trial, item) || "right",
});

/** Has a reviewer who knows the key label all that is left, through a queue. Returns its rows. */
export async function labelAll(dir, paths, { reviewer = "first", label = byKey, ...options } = {}) {
  const queue = dir.path(`queue-${crypto.randomUUID()}.csv`);
  if (!(await review(paths, { ...options, queue, reviewer })).queue) return [];
  const rows = (await readQueue(queue)).map((row) => ({ ...row, human: label(row) }));
  await Deno.writeTextFile(queue, toCsv(rows));
  await review(paths, { ...options, reviews: queue });
  return rows;
}

export function byKey({ answer, answer_1, answer_2 }) {
  if (answer) return answer.startsWith("right") ? "accept" : "reject";
  const [first, second] = [answer_1, answer_2].map((text) => text.startsWith("right"));
  return first === second ? "tie" : first ? "1" : "2";
}
