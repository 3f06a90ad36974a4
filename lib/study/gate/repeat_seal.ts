import { sha256 } from "../../io/hash.ts";
import { type Contract, eventGates } from "../../gate/contract/contract.ts";
import type { Evidence } from "../../gate/evidence/evidence.ts";
import type { RepeatSeal } from "../../gate/records.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { systemRows } from "../../trials/scoring/scored.ts";
import { isExcluded, statusName } from "../../trials/schema/status.ts";

/** A stored seal depends on this list and its order. */
const SEALED_COLUMNS = [
  ...["variant", "trial", "score", "accepted", "adverse_found", "human_review"],
  ...["cost_model", "cost_tool", "cost_retrieval", "cost_grader", "cost_retry", "cost_review"],
  ...["cost_usd", "review_minutes", "recovered", "latency_ms", "model_used"],
];

/** Seals the scored trials of an invalid run, so that its repeat can replace only the gaps. */
export function sealScoredTrials(
  contract: Contract,
  pairs: Pairs,
  { cases, counts }: Evidence,
): RepeatSeal {
  const hasGap = (c: number): boolean =>
    ARMS.some((arm) => counts[arm].excluded[c] + counts[arm].missing[c] > 0);
  return seal(contract, pairs, new Set(cases.id.filter((_, c) => hasGap(c))));
}

/** Whether these results hold every sealed trial unchanged. */
export function keepsSealedTrials(contract: Contract, pairs: Pairs, sealed: RepeatSeal): boolean {
  const now = seal(contract, pairs, new Set(Object.keys(sealed.cases)));
  return now.whole === sealed.whole && Object.entries(sealed.cases).every(([id, digests]) => {
    const unmatched = [...now.cases[id]];
    return digests.every((digest) =>
      unmatched.includes(digest) && unmatched.splice(unmatched.indexOf(digest), 1)
    );
  });
}

function seal(
  contract: Contract,
  { scored, systems }: Pairs,
  withGaps: ReadonlySet<string>,
): RepeatSeal {
  const { frame } = scored;
  const columns = [...SEALED_COLUMNS, ...eventGates(contract).map(([gate]) => gate)].map((name) =>
    frame.columns.get(name)
  );
  const whole: string[] = [];
  const cases = new Map([...withGaps].map((id): [string, string[]] => [id, []]));
  for (const arm of ARMS) {
    for (const row of systemRows(scored, systems[arm])) {
      if (isExcluded(frame.status[row])) continue;
      const id = frame.cases.at(row) as string;
      const trial = JSON.stringify([
        id,
        arm,
        statusName(frame.status[row]),
        ...columns.map((column) => `${column?.at(row) ?? ""}`),
      ]);
      if (cases.has(id)) cases.get(id)!.push(sha256(trial).slice(0, 16));
      else whole.push(trial);
    }
  }
  return {
    whole: sha256(whole.sort().join("\n")),
    cases: Object.fromEntries([...cases].map(([id, digests]) => [id, digests.sort()])),
  };
}
