import { count, dollars, integer, series, UNKNOWN } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { rollup } from "../../core/order.ts";
import { FRESH_DAYS, isBuiltIn, type ModelPrice, type Rate, rateAt } from "../../models/price.ts";
import type { PriceUse } from "../../trials/cost/price_trials.ts";
import { type CellView, sentences, type TableView, tableView } from "../wording.ts";

/** A price in a few characters: `$1.25 / $10.00`, or `$0.01 a call`. */
export function priceText(
  { input, output, perCall }: Pick<ModelPrice, "input" | "output" | "perCall">,
): string {
  const rate = (value: Rate): string => dollars(rateAt(value, 0));
  if (input === 0 && output === 0) return `${dollars(perCall)} a call`;
  return `${rate(input)} / ${rate(output)}${perCall > 0 ? ` + ${dollars(perCall)} a call` : ""}`;
}

/** A volume in a few words: `1,000 calls of 900 input tokens and 300 output tokens`. */
export function volumeText(
  volume: Record<"calls" | "inputTokens" | "cachedTokens" | "outputTokens", number>,
): string {
  const perCall = (tokens: number): string => integer(tokens / volume.calls);
  return `${count(volume.calls, "call")} of ${perCall(volume.inputTokens)} input tokens` +
    (volume.cachedTokens > 0 ? ` (${perCall(volume.cachedTokens)} cached)` : "") +
    ` and ${perCall(volume.outputTokens)} output tokens`;
}

/** The day on which a price was checked, marked if that is too long ago. */
function dateCell(date: string, expired: boolean): CellView {
  return expired ? { text: `${date}, expired`, tone: "open" } : date;
}

/** Names the models whose figures rest on old prices, and the way to give new ones. */
export function expiryFinding(expired: readonly { model: string }[]): string[] {
  return sentences(
    expired.length > 0 &&
      `The figures for ${series(expired.map(({ model }) => model), 3)} rest on prices that are ` +
        `over ${FRESH_DAYS} days old. Give today's with ${option("priceFile", "FILE")}.`,
  );
}

/** The days on which these models' prices were checked. */
export function checkedTables(
  rows: readonly { model: string; priceDate: string; expired: boolean }[],
): TableView[] {
  const days = rollup(rows, (row) => `${row.priceDate} ${row.expired}`, (same) => same);
  return tableView("When the prices were checked", days, {
    Checked: ([{ priceDate, expired }]) => dateCell(priceDate, expired),
    Models: (same) => series(same.map(({ model }) => model)),
  }, { isDetail: true });
}

/** Which price each system was given. */
export function pricesUsedTables(uses: readonly PriceUse[]): TableView[] {
  return tableView("Prices used, per million tokens in / out", uses, {
    System: (use) => use.system,
    "Priced as": ({ price }) => !price ? { text: "no price", tone: "open" } : price.id,
    Price: ({ price, charged }) =>
      price
        ? (charged.length > 0 ? charged : [{}]).map((rates) => priceText({ ...price, ...rates }))
          .join("; ")
        : UNKNOWN,
    "Calls priced": (use) =>
      `${integer(use.priced)} of ${integer(use.priced + use.recorded + use.unpriced)}`,
    Checked: ({ price, expired }) =>
      price && isBuiltIn(price)
        ? `${price.date}, ${price.source}`
        : price
        ? dateCell(price.date, expired!)
        : UNKNOWN,
  });
}
