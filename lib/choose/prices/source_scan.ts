import { type Notice, warned } from "../../core/notice.ts";
import { byText, rollup } from "../../core/order.ts";
import type { Result } from "../../core/result.ts";
import { isChatModel, isPinned } from "../../models/model_names.ts";
import { isExpired } from "../../models/price.ts";
import { type PriceScanOptions, type PriceScanRow, scanPrices } from "./price_scan.ts";
import { measureVolume } from "./volume.ts";

/** Options for `scanSource`: the prices, and the volume at which every model is priced. */
export type SourceScanOptions = Omit<PriceScanOptions, "trials" | "range" | "incumbent" | "model">;

/** Where a codebase names a model. The line's text is not kept, since it may hold a secret. */
export interface SourcePlace {
  /** Within the folder, with forward slashes. */
  file: string;
  line: number;
  /** Whether the file is a test, a fixture or an example, going by its path. */
  isTest: boolean;
}

/** One model that a codebase names. */
export interface SourceScanRow {
  /** As it is written there. */
  model: string;
  /** Those outside tests come first. */
  places: SourcePlace[];
  /** `false` is an alias, which its provider may move; `null` if the name does not say. */
  isPinned: boolean | null;
  /** The price table's name for it. */
  pricedAs: string | null;
  /** Dollars for the volume. */
  cost: number | null;
  /** Why there is no cost. */
  reason: "no_price" | "not_chat" | null;
  /** Whether its price is too old to compare on. */
  expired: boolean | null;
  /** How many models would cost less. */
  cheaperModels: number | null;
  /** The cheapest of those at the same provider or, if it has none, at any. */
  cheaper: PriceScanRow | null;
}

/** The files of a codebase that were read, and those that should have been and were not. */
export type SourceFileCounts = Record<"files" | "tooLarge" | "unreadable", number>;

/** The result of `scanSource`. */
export interface SourceScanResult extends
  Result<
    "prices",
    { priceDate: string; source: string },
    SourceFileCounts & Record<"calls" | "inputTokens" | "cachedTokens" | "outputTokens", number>,
    SourceScanRow
  > {
  /** Always true: only the gate decides. */
  exploratory: true;
}

/** What a search of a codebase found. */
export interface SourceFindings {
  source: string;
  counts: SourceFileCounts;
  mentions: { model: string; file: string; line: number }[];
  notices: Notice[];
}

const TEST_PATH =
  /(^|[/_.-])(tests?|specs?|fixtures?|mocks?|testdata|cassettes|examples?(?=\/))([/_.-]|$)/i;

/** Prices each model that was found, those that are named most outside tests first. */
export function priceMentions(
  { source, counts, mentions, notices }: SourceFindings,
  options: SourceScanOptions,
): SourceScanResult {
  const { prices } = options;
  const { calls, inputTokens, cachedTokens, outputTokens } = measureVolume(prices, options).counts;
  const allNotices = [...notices];
  const rows = rollup(mentions, ({ model }) => model, (same, model): SourceScanRow => {
    const places = rollup(same, ({ file, line }) => `${line} ${file}`, ([{ file, line }]) => (
      { file, line, isTest: TEST_PATH.test(file) }
    )).sort((a, b) => Number(a.isTest) - Number(b.isTest));
    const found = { model, places, isPinned: isPinned(model) };
    const unknown = {
      pricedAs: null,
      cost: null,
      expired: null,
      cheaperModels: null,
      cheaper: null,
    };
    if (!isChatModel(model.replace(/^.*\//, "").toLowerCase())) {
      return { ...found, ...unknown, reason: "not_chat" };
    }
    const price = prices.find(model)?.price;
    if (!price) return { ...found, ...unknown, reason: "no_price" };
    const scan = scanPrices({ ...options, model });
    allNotices.push(...scan.notices);
    return {
      ...found,
      pricedAs: price.id,
      cost: scan.currentCost,
      expired: isExpired(price, prices),
      cheaperModels: scan.rows.length,
      cheaper: scan.rows.find(({ provider }) => provider === price.provider) ?? scan.rows[0] ??
        null,
      reason: null,
    };
  });
  const uses = ({ places }: SourceScanRow): number => places.filter(({ isTest }) => !isTest).length;
  return {
    kind: "prices",
    exploratory: true,
    settings: { priceDate: prices.day, source },
    denominators: { ...counts, calls, inputTokens, cachedTokens, outputTokens },
    rows: rows.sort((a, b) => uses(b) - uses(a) || byText(a.model, b.model)),
    ...warned(allNotices),
  };
}
