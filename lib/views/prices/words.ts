import type { PriceScanResult, PriceScanRow } from "../../choose/prices/price_scan.ts";
import type { SourceScanResult } from "../../choose/prices/source_scan.ts";
import { count, dollars, integer } from "../../core/format.ts";
import { rollup } from "../../core/order.ts";
import { FRESH_DAYS } from "../../models/price.ts";
import { costChange, leftOutNotes } from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";
import { checkedTables, expiryFinding, priceText, volumeText } from "./prices_used.ts";
import { wordSourceScan } from "./source_words.ts";

/** A longer list than this is led by each provider's cheapest. */
const SHORT_LIST = 20;

/** A quick scan of prices, for one model or for a codebase, in words. */
export function wordPriceScan(result: PriceScanResult | SourceScanResult): Wording {
  if (!("currentCost" in result)) return wordSourceScan(result);
  const { rows, denominators: volume, settings: { current }, currentCost } = result;
  const expired = rows.filter((row) => row.expired);
  const listed = current === null
    ? `${count(rows.length, "model")} by price, from ${dollars(rows[0]?.cost ?? null)}`
    : `${count(rows.length, "model")} would be cheaper than ${current} for the same calls`;
  return {
    title: "Prices",
    subject: current === null
      ? `Prices of ${count(rows.length, "model")}`
      : `Prices: cheaper than ${current}`,
    headline: rows.length === 0
      ? `No listed model would be cheaper than ${current ?? "any other"} for the same calls.`
      : `${listed}: quality ` +
        `unverified${expired.length === rows.length ? ", and the prices have expired" : ""}.`,
    tone: rows.length === 0 ? "plain" : "open",
    findings: sentences(
      `The volume is ${volumeText(volume)} on average` +
        (current === null ? "." : `, which costs ${dollars(currentCost)} with ${current}.`),
      rows.length > 0 &&
        "No model was run. To learn which are good enough, run some on your cases and " +
          "`parity rank` them.",
      ...expiryFinding(expired),
    ),
    tables: priceTables(result),
    notes: [
      ...sentences(
        "Another model may count tokens differently, think for longer or hit its cache less, and " +
          "a listed model may have been retired.",
        volume.tooSmall > 0 &&
          `Left out: ${count(volume.tooSmall, "model")} whose context window is under ` +
            `${integer(volume.longestInput)} tokens.`,
      ),
      ...leftOutNotes(volume),
    ],
    method: [
      "The same calls are priced with every model in the table, the model in use " +
      "included, with each one's rates for long prompts and for cache reads and writes. " +
      `Listed prices of zero are left out. A comparison expires ${FRESH_DAYS} days after the ` +
      "older of its two prices was checked.",
    ],
  };
}

function priceTables({ rows, settings: { current } }: PriceScanResult): TableView[] {
  const names = {
    Model: (row: PriceScanRow) => row.model,
    Provider: (row: PriceScanRow) => row.provider,
  };
  const cost = {
    Cost: (row: PriceScanRow) => dollars(row.cost),
    Change: current !== null &&
      (({ saving }: PriceScanRow) => costChange(saving === null ? null : 1 - saving)),
  };
  const cheapest = rollup(rows, (row) => row.provider, (own) => ({ ...own[0], of: own.length }));
  const isLong = rows.length > SHORT_LIST && cheapest.length > 1;
  return [
    ...tableView("Each provider's cheapest, quality unverified", isLong ? cheapest : [], {
      ...names,
      "Cheapest of": (row) => integer(row.of),
      ...cost,
    }),
    ...tableView("Cheapest first, quality unverified", rows, {
      ...names,
      "Per million in / out": priceText,
      ...cost,
    }),
    ...checkedTables(rows),
  ];
}
