import { rollup } from "../../core/order.ts";
import type { Admission } from "../../custody/admit_run.ts";
import { mean } from "../../stats/descriptive.ts";
import { Halt } from "../calls/call.ts";
import type { Scope } from "./run.ts";
import type { Trial, Unit } from "./trial.ts";

/**
 * Feeds the anytime-valid test one family at a time, in the order of the shuffle and never in that of
 * completion, where slow failures would all come last. Stops the run once it shows harm.
 */
export function harmWatch(
  units: readonly Unit[],
  candidate: string,
  { showsHarm }: Pick<Admission, "showsHarm">,
): Scope["watch"] {
  const families = [...Map.groupBy(units.keys(), (i) => units[i].item.family).values()];
  const ended = new Map<number, Trial | undefined>();
  let [next, turn] = [0, Promise.resolve()];
  return (desk, index, trial) => {
    ended.set(index, trial);
    return turn = turn.then(async () => {
      while (!desk.halted && families[next]?.every((i) => ended.has(i))) {
        const trials = families[next++].flatMap((i) => ended.get(i) ?? []);
        if (!await showsHarm(differencesOf(trials, candidate))) continue;
        const message =
          `After ${next} families the candidate is shown to be worse than the margin ` +
          "allows. That is final, and the gate will say fail.";
        desk.halt(new Halt("harm", message));
      }
    });
  };
}

/** Per case: trials to wording, and the wordings that both arms scored to case. NaN if there is none. */
function differencesOf(trials: readonly Trial[], candidate: string): Map<string, number> {
  const armMean = (some: readonly Trial[], isCandidate: boolean): number =>
    mean(
      some.filter(({ system }) => (system.name === candidate) === isCandidate)
        .flatMap(({ grade }) => grade?.score ?? []),
    );
  return new Map(rollup(trials, ({ item }) => item.id, (ofCase, id): [string, number] => {
    const byWording = rollup(
      ofCase,
      ({ item }) => item,
      (some) => armMean(some, true) - armMean(some, false),
    );
    return [id, mean(byWording.filter(Number.isFinite))];
  }));
}
