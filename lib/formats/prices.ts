import { listOf, ParityError, quote } from "../core/error.ts";
import { option } from "../core/notice.ts";
import { checkOptions, requireNumber } from "../core/options.ts";
import { suggest } from "../core/suggest.ts";
import type { ModelPrice, PriceMatch, Prices } from "../models/price.ts";
import { parseDay } from "../table/times.ts";
import type { OwnPrice } from "./prices_file.ts";

/** Options for `loadPrices`. */
export interface PriceOptions {
  /** A file of the user's own prices, which come before the built-in ones. */
  priceFile?: string;
  /** Dollars per call, by system or model. These come before the file's. */
  perCall?: Readonly<Record<string, number>>;
  /** Use the prices in force on this day, as YYYY-MM-DD. Default: today. */
  priceDate?: string;
  /** Whose models to list in `models`. Default: the makers, without resellers. */
  provider?: readonly string[];
}

/**
 * The price table: the user's own prices over the built-in ones. It reads nothing from the network.
 *
 * ```ts
 * import { callCost, loadPrices } from "@parity-kit/parity";
 *
 * const prices = await loadPrices({ perCall: { "in-house": 0.002 } });
 * console.log(callCost(prices, "gpt-5-mini", { inputTokens: 1000, outputTokens: 200 }));
 * ```
 */
export async function loadPrices(options: PriceOptions = {}): Promise<Prices> {
  checkOptions("loadPrices", options, ["priceFile", "perCall", "priceDate", "provider"]);
  const day = requireDay(options.priceDate ?? new Date().toISOString().slice(0, 10));
  const { builtInPrices } = await import("../models/built_in_prices.ts");
  const builtIn = await builtInPrices(day, options.provider);
  const entries = await ownPrices(options, day);
  const providers = [...builtIn.providers, ...entries.map((own) => own.fields.provider ?? "user")];
  const stranger = options.provider?.find((name) => !providers.includes(name));
  if (stranger !== undefined) {
    throw new ParityError(
      "invalid_option",
      `${option("provider")} is ${quote(stranger)}.${suggest(stranger, providers)} The ` +
        `providers are: ${listOf([...new Set(providers)])}.`,
      { stranger },
    );
  }

  const own = new Map<string, PriceMatch>();
  const find = (name: string): PriceMatch | null => {
    const mine = own.get(name.trim().toLowerCase());
    if (mine) return mine;
    const listed = builtIn.find(name.trim());
    const replaced = listed && own.get(listed.price.id.toLowerCase());
    return replaced ? { ...replaced, match: listed.match } : listed;
  };
  // Whole prices first, so that `same_as` can name one that stands later in the file.
  const isAlias = (entry: OwnPrice): number => Number(entry.sameAs !== undefined);
  for (const entry of entries.toSorted((a, b) => isAlias(a) - isAlias(b))) {
    own.set(entry.name.toLowerCase(), resolve(entry, find, options.priceFile));
  }

  const mine = [...own.values()].filter(({ match }) => match === "exact").map(({ price }) => price)
    .filter((price) => options.provider?.includes(price.provider) ?? true);
  const others = builtIn.models.filter(({ id }) => !own.has(id.toLowerCase()));
  return { day, find, models: [...mine, ...others] };
}

async function ownPrices(
  { priceFile, perCall = {} }: PriceOptions,
  day: string,
): Promise<OwnPrice[]> {
  const flat = Object.entries(perCall).map(([name, dollars]) => {
    requireNumber(`The price per call of ${quote(name)}`, dollars, { least: 0 });
    return { name, fields: { source: "a price per call", date: day, perCall: dollars } };
  });
  if (priceFile === undefined) return flat;
  const { readPriceFile } = await import("./prices_file.ts");
  const filed = await readPriceFile(priceFile);
  const given = new Set(flat.map(({ name }) => name.toLowerCase()));
  return [...filed.filter(({ name }) => !given.has(name.toLowerCase())), ...flat];
}

function resolve({ name, sameAs, fields }: OwnPrice, find: Prices["find"], file = ""): PriceMatch {
  if (sameAs === undefined) {
    const free = { id: name, provider: "user", input: 0, output: 0, perCall: 0 };
    return { price: { ...free, ...fields } as ModelPrice, match: "exact", isOwn: true };
  }
  const base = find(sameAs);
  if (!base) {
    throw new ParityError(
      "invalid_settings",
      `${file}: ${quote(name)} is the same_as ${quote(sameAs)}, which has no price. Check the ` +
        "name with `parity prices --model NAME`, or give input and output.",
      { file, name, sameAs },
    );
  }
  const isItself = base.price.id.toLowerCase() === name.toLowerCase();
  const match = isItself ? "exact" : "alias";
  return { price: { ...base.price, ...fields }, match, isOwn: true };
}

function requireDay(text: string): string {
  const day = parseDay(`${text}`);
  if (day !== undefined) return day;
  throw new ParityError(
    "invalid_option",
    `${option("priceDate")} takes a day such as 2026-10-15, but got ${quote(text)}.`,
  );
}
