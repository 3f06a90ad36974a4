/** A system's name in the earlier of two runs. */
export function nameBefore(system: string): string {
  return `${system} (before)`;
}

/** Its name in the later one. */
export function nameAfter(system: string): string {
  return `${system} (after)`;
}

/** The name that a system has in its own results, and in a price table. */
export function ownName(system: string): string {
  return system.replace(/ \((before|after)\)$/, "");
}

/** Whether two names stand for one system, before and after. */
export function areTwoRuns(before: string, after: string): boolean {
  return before === nameBefore(ownName(before)) && after === nameAfter(ownName(before));
}
