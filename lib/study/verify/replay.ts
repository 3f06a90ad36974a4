import { count } from "../../core/format.ts";
import { claimCaveats, wordClaim } from "../../gate/claim.ts";
import { decide, type Decision, METHOD } from "../../gate/decide.ts";
import type { Receipt } from "../../gate/records.ts";
import type { VerificationCheck } from "../../results/study.ts";
import { sum } from "../../stats/descriptive.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { looksLikeShares } from "../../trials/pairing/scoring_flaw.ts";

/** A stored decision, made again. `decision` is today's, unless the receipt is false or too new. */
export interface Replay {
  check: VerificationCheck;
  decision?: Decision;
  cannotTell: string[];
}

/** What no method changes, because it is only counted and averaged. */
const OBSERVED = ["name", "margin", "incumbentMean", "candidateMean", "difference"] as const;

/**
 * Decides again from a receipt's own evidence. Under today's method everything must match, the
 * words of the claim included. Under an earlier one the outcome must stand.
 */
export function replay(receipt: Receipt): Replay {
  const method = receipt.method ?? 1;
  const told = (
    result: VerificationCheck["result"],
    detail: string,
    decision?: Decision,
  ): Replay => ({
    check: { check: "verdict", result, detail },
    decision,
    cannotTell: decision && method < METHOD ? unrecorded(receipt) : [],
  });
  if (method > METHOD) {
    return told(
      "upgrade",
      `It was decided under method ${method}, and this release has method ${METHOD}. ` +
        "Upgrade Parity Kit to check its verdict.",
    );
  }
  const decision = decideAgain(receipt);
  if (
    !decision || decision.outcome === "continue" ||
    !(method === METHOD ? matches(receipt, decision) : isConsistent(receipt, decision))
  ) {
    return told("failed", "The receipt's own data do not give the decision that it states.");
  }
  const cases = count(receipt.evidence.cases.id.length, "case");
  if (method === METHOD) {
    return told(
      "ok",
      `Recomputed from ${cases}, the outcome is the same: ${inWords(decision)}.`,
      decision,
    );
  }
  const then = `Decided under method ${method} as ${inWords(receipt)}.`;
  if (receipt.outcome !== "hold" && hasShares(receipt)) {
    return told(
      "superseded",
      `${then} Method ${METHOD} would refuse its scores, which look like shares of 1 on a ` +
        "wider range.",
    );
  }
  const stands = decision.outcome === receipt.outcome;
  const now = stands
    ? "the outcome stands"
    : `the outcome is ${inWords(decision)}, by the ${decision.decidedBy} rule`;
  return told(
    stands ? "ok" : "superseded",
    `${then} Recomputed from ${cases} under method ${METHOD}, ${now}.`,
    decision,
  );
}

function inWords({ outcome }: Decision): string {
  return outcome.replace("_", " ");
}

function decideAgain({ preregistration, evidence, facts }: Receipt): Decision | undefined {
  try {
    return decide(preregistration.contract, evidence, facts);
  } catch {
    return undefined; // hashes made to fit evidence whose parts do not fit each other
  }
}

/** A rule's `next` is advice, and no part of what was decided. */
function matches(receipt: Receipt, decision: Decision): boolean {
  return receipt.preregistration.method === METHOD && agrees(decision, receipt, ["next"]);
}

/**
 * An earlier method's bounds cannot be made again, but its means can, and its claim follows from
 * them.
 */
function isConsistent(receipt: Receipt, decision: Decision): boolean {
  const { preregistration: { contract, method }, evidence, facts } = receipt;
  const observed = (
    { parity, cost, expires }: Decision,
  ): unknown => [
    parity.map((row) => OBSERVED.map((key) => row[key])),
    cost?.ratio ?? null,
    expires,
  ];
  return method === receipt.method && agrees(observed(decision), observed(receipt)) &&
    receipt.claim ===
      wordClaim(contract, receipt, receipt, claimCaveats(contract, evidence, facts));
}

function hasShares({ preregistration: { contract }, evidence: { scores } }: Receipt): boolean {
  return looksLikeShares(
    contract.scoring.range,
    (arm, test) => scores![arm].score.some((score) => score !== null && test(score)),
  );
}

/** What method 2 weighs, and evidence from method 1 does not record. */
function unrecorded({ evidence: { cases, counts, scores, otherModels } }: Receipt): string[] {
  const isPriced = Boolean(scores?.candidate.cost);
  return [
    new Set(cases.family).size === cases.id.length && "whether some cases were copies of one input",
    "whether a grader's failures were saved as scores",
    sum(counts.incumbent.excluded) > 0 && "how the incumbent's excluded trials would have scored",
    ARMS.some((arm) => otherModels?.[arm]?.length) && "which cases another model answered",
    isPriced && "the costliest single trial, so the ceiling rests on each case's mean",
    isPriced && "whether a cost of 0 was a price, and how much of a cost was grading",
  ].filter((text) => text !== false);
}

/**
 * Whether `actual` has everything that `expected` has, with numbers equal but for rounding. Keys in
 * `ignored` are passed over at any depth.
 */
export function agrees(
  expected: unknown,
  actual: unknown,
  ignored: readonly string[] = [],
): boolean {
  if (typeof expected === "number" && typeof actual === "number") {
    return Math.abs(expected - actual) <= 1e-9 * Math.max(1, Math.abs(expected));
  }
  if (typeof expected !== "object" || typeof actual !== "object" || !expected || !actual) {
    return expected === actual;
  }
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && expected.length === actual.length &&
      expected.every((item, i) => agrees(item, actual[i], ignored));
  }
  return Object.entries(expected).every(([key, item]) =>
    ignored.includes(key) || agrees(item, (actual as Record<string, unknown>)[key], ignored)
  );
}
