import type { PriceScanResult } from "../../choose/prices/price_scan.ts";
import { count, dollars, integer } from "../../core/format.ts";
import { FRESH_DAYS } from "../../models/price.ts";
import { costChange, leftOutNotes } from "../scores.ts";
import { sentences, tableView, type Wording } from "../wording.ts";
import { dateCell, priceText } from "./prices_used.ts";

/** A quick scan of prices, in words. */
export function wordPriceScan(result: PriceScanResult): Wording {
  const { rows, denominators: volume, settings: { current }, currentCost } = result;
  const expired = rows.filter((row) => row.expired).length;
  const perCall = (tokens: number): string => integer(tokens / volume.calls);
  const listed = current === null
    ? `${count(rows.length, "model")} by price, from ${dollars(rows[0]?.cost ?? null)}`
    : `${count(rows.length, "model")} would cost less than ${current} at the same volume`;
  return {
    title: "Prices",
    headline: rows.length === 0
      ? `No listed model would cost less than ${current ?? "any other"} at the same volume.`
      : `${listed}: quality ` +
        `unverified${expired === rows.length ? ", and the prices have expired" : ""}.`,
    tone: rows.length === 0 ? "plain" : "open",
    findings: sentences(
      `The volume is ${count(volume.calls, "call")} of ${perCall(volume.inputTokens)} ` +
        "input tokens" +
        (volume.cachedTokens > 0 ? ` (${perCall(volume.cachedTokens)} cached)` : "") +
        ` and ${perCall(volume.outputTokens)} output tokens on average` +
        (current === null ? "." : `, which costs ${dollars(currentCost)} with ${current}.`),
      rows.length > 0 &&
        "No model was run. To learn which are good enough, run some on your cases and " +
          "`parity rank` them.",
    ),
    tables: tableView("Cheapest first, quality unverified", rows, {
      Model: (row) => row.model,
      Provider: (row) => row.provider,
      "Per million in / out": priceText,
      Cost: (row) => dollars(row.cost),
      Change: current !== null && (({ saving }) => costChange(saving === null ? null : 1 - saving)),
      Checked: (row) => dateCell(row.priceDate, row.expired),
    }),
    notes: [
      ...sentences(
        "Another model may count tokens differently, think for longer or hit its cache less, and " +
          "a listed model may have been retired.",
        `A comparison expires ${FRESH_DAYS} days after the older of its two prices was checked.`,
        volume.tooSmall > 0 &&
          `Left out: ${count(volume.tooSmall, "model")} whose context window is under ` +
            `${integer(volume.longestInput)} tokens.`,
      ),
      ...leftOutNotes(volume),
    ],
    method: [
      "The same calls are priced with every model in the table, the model in use " +
      "included, with each one's rates for long prompts and for cache reads and writes. " +
      "Listed prices of zero are left out.",
    ],
  };
}
