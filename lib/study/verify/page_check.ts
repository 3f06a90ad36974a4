import { canonicalJson } from "../../io/hash.ts";
import type { VerificationCheck } from "../../results/study.ts";
import { isCopyOf } from "../../views/html/served.ts";
import { receiptPage, receiptReport } from "../gate/receipt_views.ts";
import type { ReceiptFile } from "../stored.ts";
import { checkSignatures } from "./signatures.ts";

/**
 * Draws the page or report again from the receipt that it carries. All of it must match, since a
 * style or one more element can change what a reader sees as surely as a word can.
 */
export function pageCheck(file: ReceiptFile): VerificationCheck {
  const check = file.page === undefined ? "report" : "page";
  if (isAsDrawn(file)) {
    const hasCost = file.report!.results.some(({ kind }) => kind === "cost");
    const but = hasCost ? " Its cost section comes from the trials, and is not checked." : "";
    return { check, result: "ok", detail: `The ${check} shows what its receipt says.${but}` };
  }
  return {
    check,
    result: "failed",
    detail: `The ${check} is not as its receipt gives it: it was edited, or another release of ` +
      "Parity Kit wrote it. Do not go by what it shows.",
  };
}

function isAsDrawn(file: ReceiptFile): boolean {
  try {
    const data = receiptReport(file, checkSignatures(file));
    return file.page === undefined
      ? canonicalJson(data) === canonicalJson(file.report)
      : isCopyOf(file.page, receiptPage(data));
  } catch {
    return false; // a cost section that cannot be drawn
  }
}
