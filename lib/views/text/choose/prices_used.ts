import { dollars, integer, UNKNOWN } from "../../../core/format.ts";
import { type ModelPrice, type Rate, rateAt } from "../../../trials/token_prices.ts";
import type { PriceUse } from "../../../trials/token_prices_trials.ts";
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
    "Priced as": ({ price, match }) =>
      !price
        ? { text: "no price", tone: "open" }
        : match === "loose"
        ? { text: `${price.id} (loose)`, tone: "open" }
        : price.id,
    Price: ({ price }) => price ? priceText(price) : UNKNOWN,
    Rows: (use) => `${integer(use.priced)} of ${integer(use.priced + use.recorded + use.unpriced)}`,
    Checked: ({ price, expired }) => price ? dateCell(price.date, expired!) : UNKNOWN,
  });
}
