import { listOf, ParityError, quote } from "../../lib/core/error.ts";
import { suggest } from "../../lib/core/suggest.ts";
import type { Prices } from "../../lib/models/price.ts";
import { USAGE_COLUMN } from "../../lib/models/usage_fields.ts";
import type { ColumnChoice } from "../../lib/table/build/frame_builder.ts";
import type { Table } from "../../lib/table/table.ts";
import type { PriceUse } from "../../lib/trials/cost/price_trials.ts";
import { type FlagValues, numberPairs, text, toggle } from "./flags.ts";
import { readTrialFiles } from "./trial_flags.ts";

/** Which prices to use. */
export const PRICE_TABLE_FLAGS = {
  priceFile: text("FILE", "Your own prices, in YAML or JSON, which come before the built-in ones"),
  perCall: numberPairs("NAME=DOLLARS", "A flat price for each call of a system or model"),
  priceDate: text("DAY", "Use the prices in force on this day, as YYYY-MM-DD (default today)"),
};

/** The flags of a command that can price its trials. Any of them turns pricing on. */
export const PRICE_FLAGS = {
  prices: toggle("Cost trials from their tokens; a .yaml file after it holds your own prices"),
  ...PRICE_TABLE_FLAGS,
};

type PriceFlags = FlagValues<typeof PRICE_FLAGS> & { provider?: string[] };
type TrialFlags = Parameters<typeof readTrialFiles>[1];

/** Whether any flag asks for trials to be priced. */
export function wantsPrices(flags: PriceFlags): boolean {
  return Object.keys(PRICE_FLAGS).some((name) => name in flags);
}

/** The user's own price file, given by flag or among the files. */
export function findPriceFile(files: string[], flags: PriceFlags): string | undefined {
  return flags.priceFile ?? files.find((file) => /\.ya?ml$/i.test(file));
}

/** The price table that the flags ask for, and the files other than its own. */
export async function pricesFor(
  files: string[],
  flags: PriceFlags,
): Promise<{ prices: Prices; files: string[] }> {
  const { loadPrices } = await import("../../lib/formats/prices.ts");
  const priceFile = findPriceFile(files, flags);
  const prices = await loadPrices({ ...flags, priceFile });
  return { prices, files: files.filter((file) => file !== priceFile) };
}

/** Like `readTrialFiles`, and prices the trials if a flag asks for that. */
export async function readPricedTrials(
  files: string[],
  flags: TrialFlags & PriceFlags,
  only?: ColumnChoice,
): Promise<{ trials: Table; uses?: PriceUse[] }> {
  if (!wantsPrices(flags)) {
    return { trials: await readTrialFiles(files, flags, only) };
  }
  const found = await pricesFor(files, flags);
  const trials = await readTrialFiles(found.files, flags, only && [...only, USAGE_COLUMN]);
  return await applyPrices(trials, found.prices, flags);
}

/** Prices the trials, and refuses a `--per-call` name that none of them has. */
export async function applyPrices(
  trials: Table,
  prices: Prices,
  flags: PriceFlags,
): Promise<{ trials: Table; uses: PriceUse[] }> {
  const { pricedTrials } = await import("../../lib/trials/cost/price_trials.ts");
  const priced = pricedTrials(trials, prices);
  const names = priced.uses.flatMap(({ system, model, price }) =>
    [system, model, price?.id ?? []].flat()
  );
  refuseStrayPrices(flags, names);
  return priced;
}

/** A mistyped name would leave its system at a list price, or at none. */
function refuseStrayPrices({ perCall = {} }: PriceFlags, names: readonly string[]): void {
  const known = new Set(names.map((name) => name.toLowerCase()));
  const stray = Object.keys(perCall).find((name) => !known.has(name.toLowerCase()));
  if (stray === undefined) return;
  throw new ParityError(
    "unknown_name",
    `--per-call names ${quote(stray)}, but no system or model has that name.` +
      `${suggest(stray, names)} There are: ${listOf([...new Set(names)])}.`,
    { stray },
  );
}
