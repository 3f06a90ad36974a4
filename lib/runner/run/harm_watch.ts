import type { Admission } from "../../study/admit_run.ts";
import { byArm } from "../../trials/pairing/arms.ts";
import { pairArms } from "../../trials/pairing/pairs.ts";
import { caseId, scoreTrials } from "../../trials/scoring/scored.ts";
import { trialsFrom } from "../../trials/trials_from.ts";
import { Halt } from "../calls/call.ts";
import type { RunScope } from "./scope.ts";
import type { Trial, Unit } from "./trial.ts";

/**
 * Feeds the anytime-valid test one family at a time, in the order of the shuffle and never in that
 * of completion, where slow failures would all come last. Stops the run once it shows harm.
 */
export function harmWatch(
  units: readonly Unit[],
  candidate: string,
  { showsHarm }: Pick<Admission, "showsHarm">,
): RunScope["watch"] {
  const families = [...Map.groupBy(units.keys(), (i) => units[i].item.family).values()];
  const ended = new Map<number, Trial | undefined>();
  let next = 0;
  let turn = Promise.resolve();
  return (caller, index, trial) => {
    ended.set(index, trial);
    return turn = turn.then(async () => {
      while (!caller.halted && families[next]?.every((i) => ended.has(i))) {
        const trials = families[next++].flatMap((i) => ended.get(i) ?? []);
        if (!await showsHarm(caseDifferences(trials, candidate))) continue;
        const message =
          `After ${next} families the candidate is shown to be worse than the margin ` +
          "allows. That is final, and the gate will say fail.";
        caller.halt(new Halt("harm", message));
      }
    });
  };
}

/** Each case's difference, as the gate will pair it. A gap is no evidence of harm, so it is NaN. */
function caseDifferences(trials: readonly Trial[], candidate: string): Map<string, number> {
  const rows = trials.map(({ system, item, trial, grade }) => ({
    case_id: item.id,
    variant: item.variant,
    trial,
    system: system.name === candidate ? "candidate" : "incumbent",
    score: grade?.score ?? null,
    status: grade?.score == null ? "ungraded" : "ok",
  }));
  const wordings = Map.groupBy(trials, ({ item }) => item).values();
  if (!wordings.some((some) => new Set(some.map(({ system }) => system)).size > 1)) {
    return new Map();
  }
  const scored = scoreTrials(trialsFrom(rows));
  const { difference, groups } = pairArms(scored, byArm((arm) => arm));
  return new Map(Array.from(groups[0].cases, (c) => [caseId(scored, c), difference[c]]));
}
