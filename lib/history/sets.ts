import { areNearlySame } from "../results/case_sample.ts";
import type { HistorySet } from "../results/history.ts";
import type { ReadRun } from "./saved_run.ts";

/**
 * Sorts runs, oldest first, into the sets that may be compared. A set's charts follow the row that
 * last lost, so that a gain on another cannot hide the loss.
 */
export function comparableSets(runs: readonly ReadRun[]): HistorySet[] {
  const sets: { run: number; read: ReadRun }[][] = [];
  runs.forEach((read, i) => {
    if (read.scoring === null) return;
    const alike = sets.filter(([first]) => first.read.scoring === read.scoring);
    // Against a set's first sample alone, so that small changes cannot add up.
    const own = alike.find((set) => set.some((other) => isSame(other.read, read))) ??
      alike.find((set) => {
        const first = set.find((other) => other.read.sample.length > 0);
        return first && areNearlySame(first.read.sample, read.sample);
      });
    if (own) own.push({ run: i + 1, read });
    else sets.push([{ run: i + 1, read }]);
  });
  return sets.map((members, i) => {
    const first = members[0].read;
    const { fingerprints } = first.run;
    const name = members.findLast(({ read }) => read.lostOn !== null)?.read.lostOn ??
      members.at(-1)!.read.run.name;
    return {
      set: i + 1,
      name,
      fingerprints,
      isConfirmed: fingerprints.scorer !== null && fingerprints.criteria !== null,
      runs: members.map(({ run, read }) => ({
        run,
        title: read.run.title,
        created: read.run.created,
        measures: read.measuresOn(name),
        casesDiffer: !isSame(first, read),
      })),
    };
  });
}

function isSame({ run: a }: ReadRun, { run: b }: ReadRun): boolean {
  return (["cases", "scorer", "criteria"] as const)
    .every((key) => a.fingerprints[key] === b.fingerprints[key]);
}
