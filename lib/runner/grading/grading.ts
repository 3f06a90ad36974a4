import { ParityError, quote } from "../../core/error.ts";
import { hashJson } from "../../io/hash.ts";
import { isSameModel } from "../../models/identity.ts";
import { totalCost } from "../../results/runner.ts";
import { sum } from "../../stats/descriptive.ts";
import type { Status } from "../../trials/schema/status.ts";
import { ALL_TOOLS } from "../../trials/schema/trial_schema.ts";
import { Halt, type Reply } from "../calls/call.ts";
import type { Caller } from "../calls/caller.ts";
import { isConversation } from "../conversations/with_conversations.ts";
import type { Case } from "../plan/cases.ts";
import { isToolCheck } from "../plan/check_schema.ts";
import type { Plan } from "../plan/plan.ts";
import type { Model } from "../systems/model/model.ts";
import type { System } from "../systems/system.ts";
import { type Check, loadCheck, notEvaluated } from "./check.ts";
import { requireKnownTargets } from "./corrections.ts";
import { checkedTools, requireOfferedTools } from "./offered_tools.ts";
import type { Mark } from "./rubric.ts";

/** Goes up whenever a built-in check, or what graders are told, changes its meaning. */
const SCORER_VERSION = 1;

/** What the checks made of one answer. */
export interface Grade {
  status: Status;
  score: number | null;
  /** Every check that could be evaluated passed. */
  accepted: boolean | null;
  /** By the name of the check. One that was not evaluated is absent. */
  passes: Record<string, boolean>;
  /** Why each check passed, failed or could not tell. Private, since it may quote the answer. */
  reasons: Map<string, string | undefined>;
  /** Why each check that should have been evaluated was not. */
  excluded: Record<string, string>;
  adverseFound: boolean | null;
  /** By the name of the blocking gate; `null` where a check that feeds it was not evaluated. */
  events: Record<string, number | null>;
  cost: number | null;
  /** Why it is ungraded. */
  problem?: string;
}

/** The tool checks that an attempt broke before it failed. */
export type Breaches = Pick<Grade, "passes" | "reasons" | "events">;

/** A run file's checks. */
export interface Grading {
  checks: readonly Check[];
  graders: readonly Model[];
  /** Of what is asked of an answer: the checks, their corrections and how they add up. */
  criteriaHash: string;
  /** Of what applies them: the built-in code, the user's code and the graders' settings. */
  scorerHash: string;
  /** The tools that the checks look at. */
  tools: readonly string[];
  /** A check that an `earlier` attempt of the trial broke stays failed. */
  grade(caller: Caller, item: Case, reply: Reply, earlier?: readonly Breaches[]): Promise<Grade>;
  /** An attempt that failed has no answer to grade, but the calls that it made were made. */
  breaches(caller: Caller, item: Case, reply: Reply): Promise<Breaches>;
}

/** Whether any check that counts towards the score can be evaluated on this case. */
export function canScore({ checks }: Grading, item: Case): boolean {
  return checks.some((check) =>
    check.spec.weight !== 0 && applies(check, item) && !check.obstacle(item)
  );
}

function applies({ spec }: Check, { fields }: Case): boolean {
  return spec.type !== "adverse" || fields.adverse === "true";
}

/** Loads the checks, and refuses any of these systems that would be its own only grader. */
export async function loadGrading(plan: Plan, systems: readonly System[]): Promise<Grading> {
  const { checks: specs, corrections, score } = plan.spec;
  const checks: Check[] = [];
  for (const [name, spec] of Object.entries(specs)) checks.push(await loadCheck(name, spec, plan));
  requireKnownTargets(plan);
  requireOfferedTools(plan);
  for (const { name, spec: { model } } of systems) {
    const problem = selfGrading(checks, model, `System ${quote(name)}`);
    if (problem) throw new ParityError("invalid_settings", problem);
  }
  const criteria = checks.map((
    { name, spec: { graders: _, function: _code, ...spec }, identity },
  ) => [name, { ...spec, schema: Object(identity).schema }]);
  return {
    checks,
    graders: checks.flatMap(({ graders }) => graders),
    criteriaHash: hashJson({ checks: Object.fromEntries(criteria), corrections, score }),
    scorerHash: hashJson([
      SCORER_VERSION,
      Object.fromEntries(checks.map(({ name, identity }) => [name, identity])),
    ]),
    tools: checks.some(({ spec }) => spec.type === "logged_tools")
      ? [ALL_TOOLS]
      : [...new Set(checks.flatMap(({ spec }) => checkedTools(spec, plan.allCases)))].sort(),
    async breaches(caller, item, reply) {
      // A retried step comes without the steps before it, and without its place in the log.
      const isLoneStep = !reply.steps && isConversation(item);
      const marks = new Map<Check, Mark>();
      for (const check of checks) {
        if (!isToolCheck(check.spec) || check.obstacle(item)) continue;
        if (isLoneStep && ["tool_order", "logged_tools"].includes(check.spec.type)) continue;
        const mark = await check.mark(caller, item, reply);
        if (mark.isBreach) marks.set(check, mark);
      }
      const { passes, events } = summed(marks, reply, score);
      return { passes, events, reasons: reasonsIn(marks) };
    },
    async grade(caller, item, reply, earlier = []) {
      const problem = selfGrading(checks, reply.model, "An answer");
      if (problem) throw new Halt("blocked", problem);
      const marks = new Map<Check, Mark>();
      const excluded = {} as Grade["excluded"];
      for (const check of checks) {
        if (!applies(check, item)) continue;
        const obstacle = check.obstacle(item);
        const now = obstacle
          ? notEvaluated(obstacle)
          : await applyCheck(check, caller, item, reply);
        const before = earlier.find(({ reasons }) => reasons.has(check.name));
        // The event stands in the earlier attempt's row.
        const mark = before && now.pass !== false
          ? {
            pass: false,
            isHarmless: true,
            reason: `In an attempt that failed: ${before.reasons.get(check.name)}`,
          }
          : now;
        if (mark.pass === null) {
          excluded[check.name] = mark.obstacle ?? "the function could not tell";
        }
        marks.set(check, mark);
      }
      return { ...summed(marks, reply, score), excluded, reasons: reasonsIn(marks) };
    },
  };
}

/** A failed output passes nothing, but what there is of it can still hold a blocking event. */
async function applyCheck(check: Check, caller: Caller, item: Case, reply: Reply): Promise<Mark> {
  const { spec } = check;
  if (reply.status === "ok" || (spec.blocking && spec.type !== "adverse")) {
    return await check.mark(caller, item, reply);
  }
  const mark = isToolCheck(spec) ? await check.mark(caller, item, reply) : undefined;
  return mark?.isBreach ? mark : { pass: false, reason: `The output is ${reply.status}.` };
}

function reasonsIn(marks: ReadonlyMap<Check, Mark>): Grade["reasons"] {
  return new Map([...marks].map(([{ name }, { reason, problem }]) => [name, reason ?? problem]));
}

function summed(
  marks: ReadonlyMap<Check, Mark>,
  reply: Reply,
  mode: "all" | "mean",
): Omit<Grade, "excluded" | "reasons"> {
  const events: Grade["events"] = { ...reply.events };
  for (const [{ spec: { blocking } }, mark] of marks) {
    if (!blocking) continue;
    const pass = mark.isHarmless || mark.pass;
    const before = Object.hasOwn(events, blocking) ? events[blocking] : 0;
    // An event that was seen counts, even if another check of the same gate could not look.
    events[blocking] = pass === false ? (before ?? 0) + 1 : pass ? before : before || null;
  }
  const judged = [...marks].flatMap(([{ name, spec }, { pass }]) =>
    typeof pass === "boolean" ? [{ name, pass, weight: spec.weight ?? 1 }] : []
  );
  const findings = [...marks].filter(([{ spec }]) => spec.type === "adverse").map(([, m]) =>
    m.pass
  );
  const facts = {
    passes: Object.fromEntries(judged.map(({ name, pass }) => [name, pass])),
    adverseFound: findings.includes(false)
      ? false
      : findings.length > 0 && findings.every(Boolean) || null,
    events,
    cost: totalCost([...marks.values()].map(({ cost = 0 }) => cost)),
  };
  if (reply.status !== "ok") return { ...facts, status: reply.status, score: 0, accepted: false };

  const scored = judged.filter(({ weight }) => weight > 0);
  // Code that trips over a bad answer must not get it left out, once another check has failed it.
  const isLost = mode === "all" && scored.some(({ pass }) => !pass);
  const broken = [...marks].find(([{ spec }, { problem }]) =>
    problem && !(isLost && spec.type !== "rubric")
  );
  const problem = broken?.[1].problem ??
    (scored.length === 0 ? "no check could be evaluated" : undefined);
  if (problem) return { ...facts, status: "ungraded", score: null, accepted: null, problem };
  const accepted = scored.every(({ pass }) => pass);
  const share = sum(scored.map(({ pass, weight }) => pass ? weight : 0)) /
    sum(scored.map(({ weight }) => weight));
  return { ...facts, status: "ok", score: mode === "all" ? Number(accepted) : share, accepted };
}

/** A model's own votes must never be enough to pass it. */
function selfGrading(
  checks: readonly Check[],
  model: string | undefined,
  who: string,
): string | undefined {
  const isOwn = ({ name }: Model): boolean => isSameModel(name, model!, { anySnapshot: true });
  const check = model &&
    checks.find(({ graders }) => 2 * graders.filter(isOwn).length > graders.length);
  if (!check) return undefined;
  return `${who} comes from ${model}, which would be its own only grader on check ` +
    `${quote(check.name)}. Add another model to the graders.`;
}
