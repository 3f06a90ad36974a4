/** A system's name in the earlier of two runs. */
export function nameBefore(system: string): string {
  return `${system} (before)`;
}

/** Its name in the later one. */
export function nameAfter(system: string): string {
  return `${system} (after)`;
}

/** Whether two names stand for one system, before and after. The later may keep its plain name. */
export function areTwoRuns(before: string, after: string): boolean {
  const system = before.slice(0, -nameBefore("").length);
  return before === nameBefore(system) && (after === system || after === nameAfter(system));
}
