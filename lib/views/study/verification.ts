import { option } from "../../core/notice.ts";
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
  const { inWords, status } = result;
  const faults = result.rows.filter((row) => row.result === status);
  const isViewAlone = faults.length > 0 &&
    faults.every(({ check }) => /^(page|report)$/.test(check));
  const fault = faults[0]?.detail;
  const byToday = result.cannotTell.length > 0 ? "By today's rules" : "The receipt in it says";
  return {
    title: "Verification",
    headline: {
      signed: `Verified and signed. ${inWords?.headline}`,
      unsigned: `Verified, unsigned. ${inWords?.headline}`,
      expired: `Expired. ${fault}`,
      superseded: `No longer holds. ${fault}`,
      upgrade: `Not checked in full. ${fault}`,
      failed: `Does not verify. ${fault}`,
    }[status],
    tone: !result.verified ? "bad" : result.outcome === "promote" ? "good" : "plain",
    findings: sentences(
      (isViewAlone || status === "superseded") && inWords && `${byToday}: “${inWords.headline}”`,
      ...result.verified || status === "superseded" ? inWords?.claims ?? [] : [],
      isViewAlone && `For a fresh page of that receipt, add ${option("out", "FOLDER")}.`,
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
