import type { Tone } from "../../results/report.ts";
import type { Verification, VerificationCheck } from "../../results/study.ts";
import { sentences, tableView, type Wording } from "../wording.ts";

const CHECK_TONES: Record<VerificationCheck["result"], Tone> = {
  ok: "good",
  failed: "bad",
  expired: "bad",
  superseded: "bad",
  upgrade: "open",
  not_checked: "plain",
};

/** A verification in words. */
export function wordVerification(result: Verification): Wording {
  const fault = result.rows.find((row) => row.result === result.status);
  const decision = `its outcome is ${result.outcome} (verdict ${result.verdict})`;
  return {
    title: "Verification",
    headline: {
      signed: `Verified and signed: ${decision}.`,
      unsigned: `Verified, unsigned: ${decision}.`,
      expired: `Expired. ${fault?.detail}`,
      superseded: `No longer holds. ${fault?.detail}`,
      upgrade: `Not checked in full. ${fault?.detail}`,
      failed: `Does not verify. ${fault?.detail}`,
    }[result.status],
    tone: result.verified ? "good" : "bad",
    findings: sentences(
      (result.verified || result.status === "superseded") && result.claim &&
        (result.cannotTell.length > 0 ? `By today's rules: ${result.claim}` : result.claim),
      result.cannotTell.length > 0 &&
        `The receipt is from method ${result.method}, whose evidence cannot tell: ` +
          `${result.cannotTell.join("; ")}.`,
    ),
    tables: tableView("Checks", result.rows, {
      Check: (row) => row.check,
      Result: (row) => ({ text: row.result.replace("_", " "), tone: CHECK_TONES[row.result] }),
      Detail: (row) => row.detail,
    }),
    notes: sentences(
      result.status === "unsigned" &&
        "Anyone can write an unsigned receipt: this shows that it is consistent, not who made it.",
      result.status === "signed" &&
        "The keys come from the receipt's own contract. Confirm them with the signers by " +
          "another route.",
    ),
    method: [],
  };
}
