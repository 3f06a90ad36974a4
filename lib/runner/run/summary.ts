import { count } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { rollup } from "../../core/order.ts";
import { orNull } from "../../core/result.ts";
import { type ExcludedCheck, type RunRow, totalCost } from "../../results/runner.ts";
import { mean, quantileInPlace } from "../../stats/descriptive.ts";
import { failureSummary } from "../calls/call.ts";
import { clipped } from "../calls/secrets.ts";
import { isConversation } from "../conversations/with_conversations.ts";
import type { Case } from "../plan/cases.ts";
import type { System } from "../systems/system.ts";
import { modelCost, type Trial } from "./trial.ts";

/** One system's row. */
export async function summarizeSystem(
  system: System,
  all: readonly Trial[],
  showScores: boolean,
): Promise<RunRow> {
  const trials = all.filter((trial) => trial.system === system);
  const scores = trials.flatMap(({ grade }) => grade?.score ?? []);
  const answers = trials.map(({ attempts }) => attempts.at(-1)!).filter(({ failure }) => !failure);
  const latencies = Float64Array.from(answers.flatMap(({ latencyMs }) => latencyMs ?? []));
  return {
    system: system.name,
    trials: trials.length,
    scored: scores.length,
    excluded: trials.length - scores.length,
    outputFailures: showScores
      ? answers.filter(({ reply }) => reply!.status !== "ok").length
      : null,
    meanScore: showScores ? orNull(mean(scores)) : null,
    retries: trials.reduce((total, { attempts }) => total + attempts.length - 1, 0),
    cost: totalCost(trials.map(modelCost)),
    costCap: await costCap(system, [...new Set(trials.map(({ item }) => item))]),
    medianLatencyMs: orNull(quantileInPlace(latencies, 0.5)),
    models: [...new Set(answers.flatMap(({ reply }) => reply!.model ?? []))].sort(),
  };
}

/** The most that a trial can cost: that of the longest request, or of the dearest conversation. */
async function costCap(system: System, cases: readonly Case[]): Promise<number | null> {
  const { talks = [], requests = [] } = Object.groupBy(
    cases,
    (item) => isConversation(item) ? "talks" : "requests",
  );
  const longest = requests.sort((a, b) => b.input.length - a.input.length).slice(0, 1);
  let most: number | null = null;
  for (const item of [...longest, ...talks]) {
    const ceiling = await system.ceiling?.(item);
    if (ceiling === undefined) return null;
    most = Math.max(most ?? 0, ceiling);
  }
  return most;
}

/** The checks that were left out, by reason. */
export function excludedChecks(trials: readonly Trial[]): ExcludedCheck[] {
  const all = trials.flatMap(({ item, grade }) =>
    Object.entries(grade?.excluded ?? {}).map(([check, reason]) => ({ check, reason, id: item.id }))
  );
  return rollup(all, ({ check, reason }) => `${check} ${reason}`, (members) => (
    {
      check: members[0].check,
      reason: members[0].reason,
      cases: [...new Set(members.map((m) => m.id))],
    }
  ));
}

/** What went wrong around the answers: one line for each system and kind of trouble. An error's own
 * words may echo the request, so they stay in the journal unless `evidence` is set.
 */
export function troubleWarnings(
  trials: readonly Trial[],
  { evidence }: { evidence?: boolean },
): Notice[] {
  const troubles = trials.flatMap(({ system: { name }, attempts, grade }) => {
    const { failure, reply } = attempts.at(-1)!;
    const notes = [...new Set(reply?.notes)].map((note) => ({ name, what: note, detail: "" }));
    const detail = failure ? evidence ? failure.message : failureSummary(failure) : grade?.problem;
    if (detail === undefined) return notes;
    return [...notes, { name, what: `left out as ${failure?.status ?? "ungraded"}`, detail }];
  });
  return rollup(troubles, ({ name, what }) => `${name} ${what}`, (members) => {
    const [{ name, what, detail }] = members;
    const example = detail ? ` (${clipped(detail, 200)})` : "";
    return notice(
      "troubled_trials",
      `${count(members.length, "trial")} of ${name}: ${what}${example}.`,
      { name },
    );
  });
}
