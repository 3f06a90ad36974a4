import { dirname, join } from "node:path";
import { z } from "zod";
import { ParityError } from "../../../core/error.ts";
import { hashJson } from "../../../io/hash.ts";
import { normalizeUsage, totalUsage, usageCells } from "../../../models/usage.ts";
import type { Status } from "../../../trials/schema/status.ts";
import { toTurns } from "../../../trials/transcript.ts";
import { isObject } from "../../json/lines.ts";
import type { LogReader, RowReader, Target } from "../../target.ts";
import { namesIn, readJsonIfExists } from "../files_beside.ts";
import { type Grade, type GradedTrial, writeGraded } from "../graded_trials.ts";
import { asText, conversationColumns, lastAnswer, type LogRow } from "../log_rows.ts";
import { AMOUNT, ANY, FLAG, ID, listOfShape, maybe, shaped, TEXT } from "../shapes.ts";
import { declaredStatus, endedIn, warnAboutErrors } from "../statuses.ts";

const USAGE = maybe(z.record(z.string(), z.unknown())).catch(undefined);
const JUDGED = { met: FLAG, justification: TEXT };

const MESSAGE = z.looseObject({
  role: TEXT,
  id: TEXT,
  cost: AMOUNT,
  usage: USAGE,
  raw_data: maybe(z.object({ usage: USAGE })).catch(undefined),
  tool_messages: maybe(z.array(z.looseObject({ id: TEXT }))),
});

const REWARD = z.object({
  reward: AMOUNT,
  reward_breakdown: maybe(z.record(z.string(), AMOUNT)),
  db_check: maybe(z.object({ db_match: FLAG })),
  env_assertions: listOfShape(
    z.object({ met: FLAG, env_assertion: z.object({ func_name: TEXT, message: TEXT }) }),
  ),
  action_checks: listOfShape(
    z.object({ action_match: FLAG, action: z.object({ name: TEXT, arguments: ANY }) }),
  ),
  nl_assertions: listOfShape(z.object(JUDGED)),
  communicate_checks: listOfShape(z.object(JUDGED)),
  info: maybe(z.object({ note: TEXT })).catch(undefined),
});

const SIMULATION = z.object({
  task_id: ID,
  trial: AMOUNT,
  termination_reason: TEXT,
  agent_cost: AMOUNT,
  reward_info: maybe(REWARD),
  messages: listOfShape(MESSAGE),
});
type Simulation = z.output<typeof SIMULATION>;

const RUN = z.object({
  info: z.object({
    agent_info: z.object({ llm: TEXT }),
    user_info: maybe(z.object({ llm: TEXT })),
    environment_info: maybe(z.object({ domain_name: TEXT })),
  }),
  tasks: listOfShape(z.object({ id: ID, user_scenario: ANY, evaluation_criteria: ANY })),
});

/** The endings that are not the agent's doing, or may not be. tau2 gives each a reward of 0. */
const BROKEN = ["infrastructure_error", "unexpected_error", "user_error"];
const OUT_OF_BUDGET = ["max_steps", "timeout", "context_window_exceeded"];

const HARNESS = "tau2";

export default {
  isDocument: ({ info }) => isObject(info) && isObject(info.agent_info) && "user_info" in info,
  isRow: (row) => "task_id" in row && "reward_info" in row && "termination_reason" in row,
  rowLists: /^simulations$/,
  open: tau2Reader,
} satisfies LogReader as LogReader;

/** Reads a results file and, where it keeps its simulations in a folder beside it, those. */
function tau2Reader(target: Target): RowReader {
  const { path } = target;
  const trials: GradedTrial[] = [];
  const errors: string[] = [];
  const add = (value: unknown, where: string): void => {
    const simulation = shaped(value, SIMULATION, { where, harness: HARNESS });
    const ending = simulation.termination_reason ?? "";
    const declared = declaredStatus(ending, target);
    const usual: Status = BROKEN.includes(ending) ? "provider_error" : "ok";
    // tau2 leaves these out of its own means too.
    if (!declared && usual !== "ok" && ending !== "infrastructure_error") errors.push(ending);
    trials.push({
      ...!declared && OUT_OF_BUDGET.includes(ending) && { failure: "truncated" },
      ...endedIn(declared ?? usual),
      row: simulationColumns(simulation, target),
      grades: rewardGrades(simulation.reward_info),
    });
  };
  return {
    add: (value) => add(value, `${path}, simulation ${trials.length + 1}`),
    async end(document) {
      const folder = join(dirname(path), "simulations");
      const names = trials.length === 0 ? await namesIn(folder) : [];
      for (const name of names.filter((name) => name.endsWith(".json"))) {
        add(await readJsonIfExists(join(folder, name)), join(folder, name));
      }
      if (trials.length === 0) {
        const text = `${path} has no simulations, and no folder of them is beside it.`;
        throw new ParityError("no_rows", text, { path });
      }
      const run = document === undefined
        ? undefined
        : shaped(document, RUN, { where: path, harness: HARNESS });
      const tasks = new Map(run?.tasks.map((task) => [`${task.id}`, task]));
      for (const { row } of trials) {
        const { user_scenario, evaluation_criteria } = tasks.get(`${row.case_id}`) ?? {};
        const instructions = asText(Object(user_scenario).instructions);
        Object.assign(row, {
          system: run?.info.agent_info.llm,
          // An id is only a place in a list of tasks, which differs between domains and versions.
          case_hash: instructions && hashJson(Object(user_scenario).instructions).slice(0, 16),
          input: instructions,
          expected: asText(evaluation_criteria),
          // Another simulated user makes the same tasks easier or harder.
          scorer_hash: run?.info.user_info?.llm,
        });
      }
      warnAboutErrors(errors, HARNESS, target);
      const facts = writeGraded(trials, target, { headline: "reward" });
      return { ...facts, task: run?.info.environment_info?.domain_name };
    },
  };
}

/** `user_cost` is the simulated user's, and `duration` includes its time. */
function simulationColumns(
  { task_id, trial = 0, agent_cost, messages }: Simulation,
  target: Target,
): LogRow {
  const turns = toTurns(
    messages.flatMap((message) => message.tool_messages ?? [message])
      .map((message) => ({ ...message, tool_call_id: message.id })),
  );
  // The agent's greeting is fixed text, and no call.
  const calls = messages.filter(({ role, usage, cost }, i) =>
    role === "assistant" && (i > 0 || usage || cost)
  );
  // tau2 writes a cost of 0 for a call that it cannot price.
  const isPriced = calls.every(({ cost, usage }) => cost !== 0 || !usage);
  return {
    case_id: task_id,
    trial: trial + 1,
    cost_usd: (isPriced && agent_cost) || undefined,
    ...usageCells(
      totalUsage(
        calls.map(({ raw_data, usage }) => normalizeUsage(raw_data?.usage ?? usage ?? {})),
      ),
    ),
    output: lastAnswer(turns),
    ...conversationColumns(turns, target),
  };
}

/** The reward, and each of the parts whose product it is. */
function rewardGrades(info: Simulation["reward_info"]): Grade[] {
  if (!info) return [];
  const unmet = (checks: readonly { met?: boolean; justification?: string }[]): unknown[] =>
    checks.filter(({ met }) => !met).map(({ justification }) => justification);
  const reasons: Record<string, unknown[]> = {
    DB: info.db_check?.db_match === false ? ["The database did not end as expected."] : [],
    ENV_ASSERTION: info.env_assertions.filter(({ met }) => !met)
      .map(({ env_assertion: { message, func_name } }) => message ?? `${func_name} failed.`),
    ACTION: info.action_checks.filter(({ action_match }) => !action_match)
      .map(({ action }) => `No call matched ${action.name}(${asText(action.arguments) ?? ""}).`),
    NL_ASSERTION: unmet(info.nl_assertions),
    COMMUNICATE: unmet(info.communicate_checks),
  };
  const joined = (texts: unknown[] = []): string | undefined =>
    texts.filter(Boolean).join("\n") || undefined;
  const all = info.reward === 1 ? [] : Object.values(reasons).flat();
  return [
    { name: "reward", score: info.reward, reason: joined([info.info?.note, ...all]) },
    ...Object.entries(info.reward_breakdown ?? {})
      .map(([name, score]) => ({ name, score, reason: joined(reasons[name]) })),
  ];
}
