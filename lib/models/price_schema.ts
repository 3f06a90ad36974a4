import { z } from "zod";
import type { ModelPrice } from "./price.ts";

const PER_MILLION = z.number().min(0).refine(
  (dollars) => dollars === 0 || dollars >= 0.001,
  "looks like a price per token. Give dollars per million tokens: 3, not 0.000003.",
);

/** A price as a user writes it, in a price file or a run file. Rates are per million tokens. */
export interface WrittenPrice {
  input?: number;
  output?: number;
  cache_read?: number;
  cache_write?: number;
  cache_write_1h?: number;
  /** What each service tier multiplies the price by: `{ flex: 0.5 }`. */
  service_tiers?: Record<string, number>;
}

/** The keys of a written price, for the schema of any file that holds one. */
export const PRICE_KEYS = {
  input: PER_MILLION.optional(),
  output: PER_MILLION.optional(),
  cache_read: PER_MILLION.optional(),
  cache_write: PER_MILLION.optional(),
  cache_write_1h: PER_MILLION.optional(),
  service_tiers: z.record(z.string().toLowerCase(), z.number().positive()).optional(),
};

/** The fields of a model's price that a written price sets. */
export function priceFields(written: WrittenPrice): Partial<ModelPrice> {
  const fields: Partial<ModelPrice> = {
    input: written.input,
    output: written.output,
    cacheRead: written.cache_read,
    cacheWrite: written.cache_write,
    cacheWrite1h: written.cache_write_1h,
    serviceTiers: written.service_tiers,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
