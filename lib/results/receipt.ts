import { type CaseRow, type CasesResult, REPORTED_CASES } from "../analysis/compare/case_rows.ts";
import { warned } from "../core/notice.ts";
import { smallest } from "../core/order.ts";
import { orNull, type Result } from "../core/result.ts";
import { sum } from "../stats/descriptive.ts";
import { type ByArm, byArm } from "../trials/pairing/arms.ts";
import type { Scale } from "../trials/scoring/scale.ts";
import { scaleIn, systemNames } from "../gate/contract/contract.ts";
import type { Decision } from "../gate/decide.ts";
import type { Quarantine } from "../gate/evidence/evidence.ts";
import type { Sizing } from "../gate/rehearse/holdout_size.ts";
import type { FrozenFile, Receipt, Signature } from "../gate/records.ts";
import type { RuleResult } from "../gate/rules/rule.ts";

/** What a decision was made under. */
export interface GateSettings extends Scale, ByArm<string> {
  evalId: string;
  decision: string;
  margin: number;
  alpha: number;
  /** Runs with the same ones can be joined in a history. */
  fingerprints: { cases: string; scorer: string | null; criteria: string | null };
}

/** A receipt as a result: its decision without the per-case evidence. `rows` are the rules. */
export interface GateResult extends
  Decision,
  Result<
    "gate",
    GateSettings,
    & { cases: number }
    & ByArm<Record<"scored" | "outputFailures" | "excluded" | "missing", number>>,
    Omit<RuleResult, "figures">
  > {
  repeatAllowed: boolean;
}

/** Who held what, and who signed. `rows` are the frozen files. */
export interface CustodyResult
  extends Result<"custody", Scale, { ledgerEntries: number }, FrozenFile> {
  receiptId: string;
  preregistrationHash: string;
  custodian: string | null;
  frozenAt: string;
  openedAt: string;
  expires: string;
  rerunTriggers: string[];
  sizing: Sizing;
  quarantined: Quarantine[];
  /** Empty when the contract names no signers. */
  signatures: Signature[];
}

/** The decision of a receipt, to show. */
export function gateResult(receipt: Receipt): GateResult {
  const { verdict, outcome, decidedBy, rules, parity, otherBanks, cost, composition, claim } =
    receipt;
  const {
    limitations,
    expires,
    rerunTriggers,
    repeatAllowed,
    evidence,
    preregistration: { contract, files },
  } = receipt;
  const scorer = files.filter(({ role }) => role === "frozen").map(({ sha256 }) =>
    sha256.slice(0, 16)
  ).join("");
  const totals = byArm((arm) => {
    const { scored, outputFailures, excluded, missing } = evidence.counts[arm];
    return {
      scored: sum(scored),
      outputFailures: sum(outputFailures),
      excluded: sum(excluded),
      missing: sum(missing),
    };
  });
  return {
    kind: "gate",
    ...{ verdict, outcome, decidedBy, claim, rules, parity, otherBanks, cost, composition },
    ...{ limitations, expires, rerunTriggers, repeatAllowed },
    settings: {
      evalId: contract.eval_id,
      decision: contract.decision,
      ...systemNames(contract),
      ...scaleIn(contract),
      margin: contract.parity_gate.margin,
      alpha: contract.parity_gate.alpha,
      fingerprints: {
        cases: receipt.datasetVersion,
        scorer: scorer || null,
        criteria: contract.graders.model_rubric?.prompt_hash ?? null,
      },
    },
    denominators: { cases: evidence.cases.id.length, ...totals },
    rows: rules.map(({ figures: _, ...rule }) => rule),
    ...warned(),
  };
}

/** The custody of a receipt, to show. */
export function custodyResult(receipt: Receipt, signatures: Signature[]): CustodyResult {
  const { preregistration: { contract, files, frozenAt, sizing }, facts } = receipt;
  return {
    kind: "custody",
    settings: scaleIn(contract),
    denominators: { ledgerEntries: receipt.ledger.entries },
    rows: files,
    receiptId: receipt.id,
    preregistrationHash: receipt.preregistrationHash,
    custodian: contract.evidence_custody.holdout_custodian,
    frozenAt,
    openedAt: facts.date,
    expires: receipt.expires,
    rerunTriggers: receipt.rerunTriggers,
    sizing,
    quarantined: facts.quarantined,
    signatures,
    ...warned(),
  };
}

/** A receipt's cases, largest losses first; none if its scores are withheld. */
export function receiptCases(
  { evidence: { cases, scores }, preregistration: { contract } }: Receipt,
): CasesResult[] {
  if (!scores) return [];
  const { incumbent: { score: incumbent }, candidate: { score: candidate } } = scores;
  const difference = (c: number): number => (candidate[c] ?? NaN) - (incumbent[c] ?? NaN);
  const rank = (c: number): number =>
    orNull(contract.scoring.lower_is_better ? -difference(c) : difference(c)) ?? Number.MAX_VALUE;
  const rows = smallest(cases.id.keys(), REPORTED_CASES, (a, b) => rank(a) - rank(b) || a - b).map((
    c,
  ): CaseRow => ({
    case_id: cases.id[c],
    name: cases.bank[c],
    family: cases.family[c],
    incumbent: incumbent[c],
    candidate: candidate[c],
    difference: orNull(difference(c)),
  }));
  const { alpha } = contract.parity_gate;
  return [{
    kind: "cases",
    settings: {
      ...systemNames(contract),
      ...scaleIn(contract),
      by: "bank",
      acceptAt: contract.scoring.accept_at,
      alpha,
      evidence: false,
    },
    denominators: { rows: cases.id.length, holdoutRows: 0, otherRows: 0, cases: cases.id.length },
    rows,
    ...warned(),
    isFromReceipt: true,
  }];
}
