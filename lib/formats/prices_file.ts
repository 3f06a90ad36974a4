import { basename } from "node:path";
import { z } from "zod";
import { readYaml } from "../io/yaml.ts";
import type { ModelPrice } from "../models/price.ts";
import { PRICE_KEYS, priceFields } from "../models/price_schema.ts";
import { parseDay } from "../table/times.ts";

const DOLLARS = z.number().min(0);

const ENTRY = z.strictObject({
  same_as: z.string().optional(),
  provider: z.string().optional(),
  ...PRICE_KEYS,
  per_call: DOLLARS.optional(),
  context_window: z.int().min(1).optional(),
  cache_min_tokens: z.int().min(0).optional(),
  cache_minutes: z.number().positive().optional(),
}).refine(
  ({ same_as, input, output, per_call }) =>
    same_as !== undefined || (input !== undefined && output !== undefined) ||
    (per_call !== undefined && input === undefined && output === undefined),
  "needs input and output in dollars per million tokens, or per_call, or same_as: MODEL.",
);

const PRICE_FILE = z.strictObject({
  version: z.literal(1).default(1),
  date: z.preprocess(
    (typed) => parseDay(`${typed}`) ?? typed,
    z.iso.date("Give the day on which the prices were checked, as YYYY-MM-DD"),
  ),
  models: z.record(z.string(), ENTRY),
});

/** A price of the user's: whole, or what differs from the model that it is the same as. */
export interface OwnPrice {
  name: string;
  sameAs?: string;
  fields: Partial<ModelPrice>;
}

/** Reads a price file, in YAML or JSON. */
export async function readPriceFile(path: string): Promise<OwnPrice[]> {
  const { date, models } = await readYaml(path, PRICE_FILE);
  return Object.entries(models).map(([name, entry]) => {
    const isPriced = entry.same_as === undefined || (entry.input ?? entry.output) !== undefined;
    const fields: Partial<ModelPrice> = {
      ...isPriced && { source: basename(path), date },
      provider: entry.provider,
      ...priceFields(entry),
      perCall: entry.per_call,
      contextWindow: entry.context_window,
      cacheMinTokens: entry.cache_min_tokens,
      cacheMinutes: entry.cache_minutes,
    };
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    return { name, sameAs: entry.same_as, fields: Object.fromEntries(given) };
  });
}
