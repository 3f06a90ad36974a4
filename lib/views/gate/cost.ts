import type { ReceiptCost } from "../../results/receipt.ts";
import { wordCost } from "../cost/words.ts";
import { spellWording, type Wording } from "../wording.ts";

/** What a receipt's trials cost. Only the receipt's own first screen says what is saved. */
export function wordReceiptCost(result: ReceiptCost): Wording {
  const wording = spellWording(wordCost(result), "contract");
  return {
    ...wording,
    headline: "What each system spent on these cases, for the record. Only the answer above " +
      "says whether a saving is claimed.",
    tone: "plain",
    findings: [],
    tables: wordCost({ ...result, ratios: [] }).tables,
    notes: [
      ...result.caveats,
      ...wording.notes,
      "This section comes from the trials, which the receipt does not hold, so parity verify " +
      "cannot check it.",
    ],
  };
}
