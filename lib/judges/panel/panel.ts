/**
 * Whether the third judge must be asked: the first two disagree, or one of them gave no verdict.
 * A verdict is any value that compares with `===`, and `null` is none.
 *
 * ```ts
 * import { needsThirdJudge } from "@parity-kit/parity";
 *
 * console.log(needsThirdJudge("better", "better")); // false
 * console.log(needsThirdJudge("better", null)); // true
 * ```
 */
export function needsThirdJudge<Verdict>(first: Verdict | null, second: Verdict | null): boolean {
  return panelVerdict([first, second]) === null;
}

/**
 * The verdict that more than half of the panel gave, or `null`: then the case goes to a person.
 * Pass one entry per member, with `null` for one that was not asked or gave none. Of three judges,
 * two that agree decide alone; when they differ, the third must side with one of them.
 *
 * ```ts
 * import { panelVerdict } from "@parity-kit/parity";
 *
 * console.log(panelVerdict(["better", "better", null])); // better
 * console.log(panelVerdict(["better", "worse", "worse"])); // worse
 * console.log(panelVerdict(["better", "worse", "same"])); // null
 * ```
 */
export function panelVerdict<Verdict>(verdicts: readonly (Verdict | null)[]): Verdict | null {
  for (const verdict of verdicts) {
    if (verdict === null) continue;
    let votes = 0;
    for (const other of verdicts) if (other === verdict) votes++;
    if (2 * votes > verdicts.length) return verdict;
  }
  return null;
}

/**
 * One judge's verdict over the orders in which it saw the answers: the one that it gave in every
 * order, else `null`. A verdict that changes with the order is no verdict, and never a tie.
 *
 * ```ts
 * import { steadyVerdict } from "@parity-kit/parity";
 *
 * console.log(steadyVerdict(["better", "better"])); // better
 * console.log(steadyVerdict(["better", "worse"])); // null
 * ```
 */
export function steadyVerdict<Verdict>(byOrder: readonly (Verdict | null)[]): Verdict | null {
  return byOrder.every((verdict) => verdict === byOrder[0]) ? byOrder[0] ?? null : null;
}
