import { dollars, integer, UNKNOWN } from "../../core/format.ts";
import { isBuiltIn, type ModelPrice, type Rate, rateAt } from "../../models/price.ts";
import type { PriceUse } from "../../trials/cost/price_trials.ts";
import { type CellView, type TableView, tableView } from "../wording.ts";

/** A price in a few characters: `$1.25 / $10.00`, or `$0.01 a call`. */
export function priceText(
  { input, output, perCall }: Pick<ModelPrice, "input" | "output" | "perCall">,
): string {
  const rate = (value: Rate): string => dollars(rateAt(value, 0));
  if (input === 0 && output === 0) return `${dollars(perCall)} a call`;
  return `${rate(input)} / ${rate(output)}${perCall > 0 ? ` + ${dollars(perCall)} a call` : ""}`;
}

/** The day on which a price was checked, marked if that is too long ago. */
export function dateCell(date: string, expired: boolean): CellView {
  return expired ? { text: `${date}, expired`, tone: "open" } : date;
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
    Rows: (use) => `${integer(use.priced)} of ${integer(use.priced + use.recorded + use.unpriced)}`,
    Checked: ({ price, expired }) =>
      price && isBuiltIn(price)
        ? `${price.date}, ${price.source}`
        : price
        ? dateCell(price.date, expired!)
        : UNKNOWN,
  });
}
