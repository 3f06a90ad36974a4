import { listOf, ParityError, quote } from "../../core/error.ts";
import { notice, option, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { suggest } from "../../core/suggest.ts";
import { type Outcome, OUTCOMES } from "../../gate/rules/apply_rules.ts";
import { METHOD } from "../../gate/decide.ts";
import type { Receipt, Signature } from "../../gate/records.ts";
import { gateResult } from "../../results/receipt.ts";
import type { Verification, VerificationCheck } from "../../results/study.ts";
import { isSameModel } from "../../models/identity.ts";
import { ARMS, type ByArm } from "../../trials/pairing/arms.ts";
import { gateHeadline, whoSigned } from "../../views/gate/answer.ts";
import { claimSentences } from "../../views/gate/claims.ts";
import { hasExpired } from "../../views/gate/expiry.ts";
import type { ClockOptions } from "../freeze/freeze.ts";
import { replay } from "./replay.ts";
import { checkSignatures, signaturesBeside } from "./signatures.ts";
import { openReceipt } from "../stored.ts";
import { studyChecks } from "./study_checks.ts";

/** Options for `verify`. */
export interface VerifyOptions extends ClockOptions {
  /** The study's folder. Default: the one above the receipt's, if that is a study. */
  study?: string;
  /** The model id that each arm runs today, where the contract is not at hand or not kept up. */
  models?: Partial<ByArm<string>>;
  /** Fail unless the receipt has this outcome. */
  require?: Outcome;
}

/**
 * Checks a receipt's hashes, signatures and expiry, and makes its decision again from its own data.
 * That needs no private file. Give it the receipt, its page or that page's JSON: those must also
 * show what the receipt says. Where the study is at hand, its files and ledger are checked too.
 *
 * ```ts
 * import { freeze, gate, initStudy, split, verify } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * await freeze(study);
 * const { receipt } = await gate(study, `${study}/holdout.csv`);
 * if (!receipt) throw new Error("The gate needs another stage.");
 * console.log((await verify(receipt)).verified);
 * ```
 */
export async function verify(path: string, options: VerifyOptions = {}): Promise<Verification> {
  checkOptions("verify", options, ["now", "study", "models", "require"]);
  if (options.require !== undefined && !OUTCOMES.includes(options.require)) {
    const hint = suggest(`${options.require}`, OUTCOMES);
    const text = `${option("require")} is ${quote(options.require)}.${hint} The outcomes are: ` +
      `${listOf(OUTCOMES)}.`;
    throw new ParityError("invalid_option", text, { value: options.require });
  }
  const { now = new Date() } = options;
  const { fault, ...file } = await openReceipt(path);
  const { receipt } = file;
  const method = receipt.method ?? 1;
  const replayed = fault ? undefined : replay(receipt);
  const decision = replayed?.decision;
  const signatures = fault ? [] : checkSignatures(file, await signaturesBeside(path));
  const rows: VerificationCheck[] = !replayed
    ? [{ check: "content", result: "failed", detail: `The receipt ${fault}.` }]
    : [
      {
        check: "content",
        result: "ok",
        detail: `The receipt matches its id, ${receipt.id.slice(0, 12)}.`,
      },
      replayed.check,
      ...method > METHOD ? [] : [
        // Drawing a page loads Plot.
        ...file.report ? [(await import("./page_check.ts")).pageCheck(file)] : [],
        ...await studyChecks(path, receipt, options.study),
        ...modelChecks(receipt, options),
      ],
      signatureCheck(signatures),
      expiryCheck(receipt, now),
    ];
  const status = overallStatus(rows, signatures);
  const isValid = status === "signed" || status === "unsigned";
  const isOther = isValid && options.require !== undefined && decision!.outcome !== options.require;
  const today = decision && gateResult({ ...receipt, ...decision }, signatures);
  return {
    kind: "verification",
    method,
    cannotTell: replayed?.cannotTell ?? [],
    verified: isValid,
    ...options.require !== undefined && { meetsRequirement: isValid && !isOther },
    status,
    verdict: decision?.verdict ?? null,
    outcome: OUTCOMES.find((outcome) => outcome === decision?.outcome) ?? null,
    claim: decision?.claim ?? null,
    inWords: today ? { headline: gateHeadline(today), claims: claimSentences(today) } : null,
    signatures,
    settings: { date: now.toISOString().slice(0, 10) },
    denominators: { checks: rows.length },
    rows,
    ...warned(
      isOther
        ? [notice("other_outcome", `The outcome is ${decision!.outcome}, not ${options.require}.`)]
        : [],
    ),
  };
}

/**
 * A change of system expires a receipt, and changes its contract's file too: that is no forgery.
 */
function overallStatus(
  checks: readonly VerificationCheck[],
  signatures: readonly Signature[],
): Verification["status"] {
  const has = (result: VerificationCheck["result"]): boolean =>
    checks.some((check) => check.result === result);
  if (
    has("expired") &&
    !checks.some(({ check, result }) => result === "failed" && check !== "frozen files")
  ) return "expired";
  return (["failed", "upgrade", "superseded"] as const).find(has) ??
    (signatures.length > 0 ? "signed" : "unsigned");
}

function modelChecks(
  { preregistration: { contract } }: Receipt,
  { models }: VerifyOptions,
): VerificationCheck[] {
  return ARMS.flatMap((arm): VerificationCheck[] => {
    const frozen = contract.systems[arm].model;
    const now = models?.[arm];
    if (now === undefined) return [];
    return isSameModel(now, frozen)
      ? [{ check: `${arm} model`, result: "ok", detail: `It is still ${frozen}.` }]
      : [{
        check: `${arm} model`,
        result: "expired",
        detail: `The ${arm} is now ${now}, and the receipt is for ${frozen}.`,
      }];
  });
}

function signatureCheck(signatures: readonly Signature[]): VerificationCheck {
  const isSigned = signatures.every(({ state }) => state === "valid");
  const result = signatures.length === 0 ? "not_checked" : isSigned ? "ok" : "failed";
  return { check: "signatures", result, detail: whoSigned(signatures) };
}

function expiryCheck({ expires }: Receipt, now: Date): VerificationCheck {
  return hasExpired(expires, now)
    ? { check: "expiry", result: "expired", detail: `It held until ${expires}.` }
    : { check: "expiry", result: "ok", detail: `It holds until ${expires}.` };
}
