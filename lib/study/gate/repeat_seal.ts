import { type Contract, eventGates } from "../../gate/contract/contract.ts";
import type { Evidence } from "../../gate/evidence/evidence.ts";
import type { RepeatSeal } from "../../gate/records.ts";
import { sha256 } from "../../io/hash.ts";
import type { Column } from "../../table/columns.ts";
import { textAt } from "../../table/frame.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { isExcluded, statusName } from "../../trials/schema/status.ts";
import { systemRows } from "../../trials/scoring/scored.ts";

/** A stored seal depends on this list and its order. */
const SEALED_COLUMNS = [
  ...["variant", "trial", "score", "accepted", "adverse_found", "human_review"],
  ...["cost_model", "cost_tool", "cost_retrieval", "cost_grader", "cost_retry", "cost_review"],
  ...["cost_usd", "review_minutes", "recovered", "latency_ms", "model_used"],
];

/** What a seal covers. */
export interface SealedResults {
  pairs: Pairs;
  evidence: Evidence;
}

/** Seals the scored trials so far, so that a repeat or a later stage can replace only the gaps. */
export function sealScoredTrials(contract: Contract, results: SealedResults): RepeatSeal {
  const { cases, counts } = results.evidence;
  const hasGap = (c: number): boolean =>
    ARMS.some((arm) => counts[arm].excluded[c] + counts[arm].missing[c] > 0);
  return seal(contract, results, new Set(cases.id.filter((_, c) => hasGap(c))));
}

/** Whether these results hold every sealed trial unchanged. Cases of `later` stages were not sealed. */
export function keepsSealedTrials(
  contract: Contract,
  results: SealedResults,
  sealed: RepeatSeal,
  later?: ReadonlySet<string>,
): boolean {
  const now = seal(contract, results, new Set(Object.keys(sealed.cases)), later);
  return now.whole === sealed.whole && Object.entries(sealed.cases).every(([id, digests]) => {
    const unmatched = [...now.cases[id]];
    return digests.every((digest) =>
      unmatched.includes(digest) && unmatched.splice(unmatched.indexOf(digest), 1)
    );
  });
}

function seal(
  contract: Contract,
  { pairs: { scored, systems }, evidence }: SealedResults,
  withGaps: ReadonlySet<string>,
  later?: ReadonlySet<string>,
): RepeatSeal {
  const { frame } = scored;
  const columns = [...SEALED_COLUMNS, ...eventGates(contract).map(([gate]) => gate)].map((name) =>
    frame.columns.get(name)
  );
  const labels = evidence.scores?.labels;
  const verdictOf = new Map(
    labels?.panel?.verdict.map((verdict, c) => [evidence.cases.id[c], verdict]),
  );
  // An imputed score follows its sample, which may grow. The answer itself is sealed in its place.
  const isImputed = (column: Column | undefined, row: number): boolean =>
    labels !== undefined && ["score", "accepted"].includes(column?.name ?? "") &&
    frame.columns.get("imputed")?.at(row) === true;
  const whole: string[] = [];
  const cases = new Map([...withGaps].map((id): [string, string[]] => [id, []]));
  for (const arm of ARMS) {
    for (const row of systemRows(scored, systems[arm])) {
      if (isExcluded(frame.status[row])) continue;
      const id = frame.cases.at(row) as string;
      if (later?.has(id)) continue;
      const trial = JSON.stringify([
        id,
        arm,
        statusName(frame.status[row]),
        ...columns.map((column) => isImputed(column, row) ? "" : `${column?.at(row) ?? ""}`),
        ...labels
          ? [textAt(frame, "answer_id", row), withGaps.has(id) ? null : verdictOf.get(id)]
          : [],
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
