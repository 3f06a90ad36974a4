import { type Contract, eventGates } from "../../gate/contract/contract.ts";
import type { Evidence } from "../../gate/evidence/evidence.ts";
import type { RepeatSeal } from "../../gate/records.ts";
import { sha256 } from "../../io/hash.ts";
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

const FROM_LABELS = ["score", "accepted", "adverse_found", "human_review"];

/** What a seal covers. */
export interface SealedResults {
  pairs: Pairs;
  evidence: Evidence;
  /** Where people score: every settled label, by its id. */
  labels?: ReadonlyMap<string, string>;
}

/** Seals the scored trials so far, so that a repeat can replace only the gaps. */
export function sealScoredTrials(contract: Contract, results: SealedResults): RepeatSeal {
  return seal(contract, results, casesWithGaps(results.evidence));
}

/** Seals each case on its own, so that one whose text is deleted later can be passed over. */
export function sealEachCase(contract: Contract, results: SealedResults): RepeatSeal {
  return seal(contract, results, new Set(results.evidence.cases.id));
}

/** Whether these results hold every sealed trial unchanged, but for those of the `unsealed` cases. */
export function keepsSealedTrials(
  contract: Contract,
  results: SealedResults,
  sealed: RepeatSeal,
  unsealed?: ReadonlySet<string>,
): boolean {
  const now = seal(contract, results, new Set(Object.keys(sealed.cases)), unsealed);
  const keepsLabels = Object.entries(sealed.labels ?? {}).every(([key, word]) =>
    now.labels?.[key] === word || unsealed?.has(key.replace("verdict ", ""))
  );
  return keepsLabels && now.whole === sealed.whole &&
    Object.entries(sealed.cases).every(([id, digests]) => {
      if (unsealed?.has(id)) return true;
      const unmatched = [...now.cases[id]];
      return digests.every((digest) =>
        unmatched.includes(digest) && unmatched.splice(unmatched.indexOf(digest), 1)
      );
    });
}

function casesWithGaps({ cases, counts }: Evidence): Set<string> {
  const hasGap = (c: number): boolean =>
    ARMS.some((arm) => counts[arm].excluded[c] + counts[arm].missing[c] > 0);
  return new Set(cases.id.filter((_, c) => hasGap(c)));
}

function sealedLabels(
  labels: ReadonlyMap<string, string>,
  evidence: Evidence,
): Record<string, string> {
  const open = casesWithGaps(evidence);
  const verdicts = evidence.scores?.labels?.panel?.verdict ?? [];
  return Object.fromEntries([
    ...[...labels].filter(([, word]) => word !== "abstain"),
    ...verdicts.flatMap((verdict, c) =>
      open.has(evidence.cases.id[c]) ? [] : [[`verdict ${evidence.cases.id[c]}`, `${verdict}`]]
    ),
  ]);
}

function seal(
  contract: Contract,
  { pairs: { scored, systems }, evidence, labels }: SealedResults,
  withGaps: ReadonlySet<string>,
  unsealed?: ReadonlySet<string>,
): RepeatSeal {
  const { frame } = scored;
  // What labels fill in follows a sample, which a filled gap can change. Answers and labels do not.
  const names = labels
    ? ["answer_id", ...SEALED_COLUMNS.filter((name) => !FROM_LABELS.includes(name))]
    : SEALED_COLUMNS;
  const columns = [...names, ...eventGates(contract).map(([gate]) => gate)].map((name) =>
    frame.columns.get(name)
  );
  const whole: string[] = [];
  const cases = new Map([...withGaps].map((id): [string, string[]] => [id, []]));
  for (const arm of ARMS) {
    for (const row of systemRows(scored, systems[arm])) {
      if (isExcluded(frame.status[row])) continue;
      const id = frame.cases.at(row) as string;
      if (unsealed?.has(id)) continue;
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
    ...labels && { labels: sealedLabels(labels, evidence) },
  };
}
