import { agrees } from "../core/agrees.ts";
import { count, series } from "../core/format.ts";
import { decide, type Decision } from "../gate/decide.ts";
import type { Receipt, Signature } from "../gate/records.ts";
import type { Check, Verification } from "../gate/study_results.ts";
import { ARMS, type ByArm } from "../trials/arms.ts";
import type { ClockOptions } from "./freeze.ts";
import { checkSignatures } from "./signatures.ts";
import { isIntact, parseReceipt } from "./stored.ts";
import { studyChecks } from "./verify_study.ts";

/** Options for `verify`. */
export interface VerifyOptions extends ClockOptions {
  /** The study's folder. Default: the one above the receipt's, if that is a study. */
  study?: string;
  /** The model id that each arm runs today, where the contract is not at hand or not kept up. */
  models?: Partial<ByArm<string>>;
}

/** A later release may word these otherwise. Verification shows its own, from the replay. */
const PROSE = ["summary", "next", "reason"];

/**
 * Checks a receipt's hashes, signatures and expiry, and makes its decision again from its own data.
 * That needs no private file. Where the study is at hand, its files and ledger are checked too.
 */
export async function verify(path: string, options: VerifyOptions = {}): Promise<Verification> {
  const date = (options.now ?? new Date()).toISOString().slice(0, 10);
  const receipt = await parseReceipt(path);
  const intact = isIntact(receipt);
  const replayed = intact ? replay(receipt) : undefined;
  const signatures = replayed ? await checkSignatures(path, receipt) : [];
  const rows: Check[] = [
    intact
      ? {
        check: "content",
        result: "ok",
        detail: `The receipt matches its id, ${receipt.id.slice(0, 12)}.`,
      }
      : {
        check: "content",
        result: "failed",
        detail: "The receipt has been edited: its content does not match its hashes.",
      },
    ...intact ? [replayCheck(receipt, replayed)] : [],
    ...replayed
      ? [
        ...await studyChecks(path, receipt, options.study),
        ...modelChecks(receipt, options),
        signatureCheck(signatures),
        expiryCheck(replayed, date),
      ]
      : [],
  ];
  const has = (result: Check["result"]): boolean => rows.some((row) => row.result === result);
  const status =
    has("expired") && !rows.some((row) => row.result === "failed" && row.check !== "frozen files")
      ? "expired"
      : has("failed")
      ? "failed"
      : signatures.length > 0
      ? "signed"
      : "unsigned";
  return {
    kind: "verification",
    verified: status === "signed" || status === "unsigned",
    status,
    verdict: replayed?.verdict ?? null,
    outcome: replayed?.outcome ?? null,
    claim: replayed?.claim ?? null,
    signatures,
    settings: { date },
    denominators: { checks: rows.length },
    rows,
    warnings: [],
  };
}

/** The decision that the receipt's own data give; `undefined` unless it is the stored one. */
function replay(receipt: Receipt): Decision | undefined {
  try {
    const decision = decide(receipt.preregistration.contract, receipt.evidence, receipt.facts);
    const { verdict, outcome, rules, parity, otherBanks, cost, composition, expires } = receipt;
    return agrees(
        { verdict, outcome, rules, parity, otherBanks, cost, composition, expires },
        decision,
        PROSE,
      )
      ? decision
      : undefined;
  } catch {
    return undefined; // hashes made to fit malformed evidence
  }
}

function replayCheck({ evidence }: Receipt, replayed: Decision | undefined): Check {
  if (!replayed) {
    return {
      check: "verdict",
      result: "failed",
      detail: "The receipt's own data do not give the decision that it states.",
    };
  }
  const detail = `Recomputed from ${
    count(evidence.cases.id.length, "case")
  }: ${replayed.verdict}, ${replayed.outcome}.`;
  return { check: "verdict", result: "ok", detail };
}

function modelChecks(
  { preregistration: { contract } }: Receipt,
  { models }: VerifyOptions,
): Check[] {
  return ARMS.flatMap((arm): Check[] => {
    const [frozen, now] = [contract.systems[arm].model, models?.[arm]];
    if (now === undefined) return [];
    return now === frozen
      ? [{ check: `${arm} model`, result: "ok", detail: `It is still ${frozen}.` }]
      : [{
        check: `${arm} model`,
        result: "expired",
        detail: `The ${arm} is now ${now}, and the receipt is for ${frozen}.`,
      }];
  });
}

function signatureCheck(signatures: readonly Signature[]): Check {
  const check = "signatures";
  if (signatures.length === 0) {
    return { check, result: "not_checked", detail: "Unsigned: the contract names no signers." };
  }
  const told = ({ name, role }: Signature): string => `${name} (${role.replace("_", " ")})`;
  const faults = signatures.filter(({ state }) => state !== "valid");
  return faults.length === 0
    ? { check, result: "ok", detail: `Signed by ${series(signatures.map(told))}.` }
    : {
      check,
      result: "failed",
      detail: faults.map((fault) => `The signature of ${told(fault)} is ${fault.state}.`).join(" "),
    };
}

function expiryCheck({ expires }: Decision, today: string): Check {
  return today <= expires
    ? { check: "expiry", result: "ok", detail: `It holds until ${expires}.` }
    : { check: "expiry", result: "expired", detail: `It held until ${expires}.` };
}
