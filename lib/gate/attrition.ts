import { integer } from "../core/format.ts";
import type { Contract } from "./contract/contract.ts";
import type { CaseFacts } from "./evidence/evidence.ts";
import { caseGroups } from "./contract/parity_rows.ts";

/** After the freeze, a row may lose this share of its cases, or else one. */
const MOST_LOST = 0.1;

/** The parity rows, banks and adverse cases that quarantine or exposure has cut too far since the freeze. */
export function attritionFaults(contract: Contract, frozen: CaseFacts, now: CaseFacts): string[] {
  const sizesOf = (cases: CaseFacts): Map<string, number> => {
    const { rows, banks } = caseGroups(contract, cases);
    const groups = [...banks, ...rows.map(({ group }) => group)];
    return new Map(groups.map(({ name, cases }) => [name, cases.length])).set(
      "adverse",
      cases.adverse.filter(Boolean).length,
    );
  };
  const left = sizesOf(now);
  return [...sizesOf(frozen)].flatMap(([name, size]) => {
    const lost = size - (left.get(name) ?? 0);
    return lost <= Math.max(1, MOST_LOST * size) ? [] : [
      `${integer(lost)} of the ${
        integer(size)
      } ${name} cases have left since the freeze, and past a tenth ` +
      "it is another holdout: mend the cases file, and freeze that",
    ];
  });
}
