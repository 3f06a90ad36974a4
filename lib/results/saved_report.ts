import * as z from "zod";

// A report may be damaged or from another version, so what does not fit is unknown.
const number = z.number().nullable().catch(null);
const text = z.string().nullable().catch(null);
const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> => z.array(item).catch([]);
const flag = z.boolean().catch(false);
const date = z.string().refine((date) => !Number.isNaN(Date.parse(date)));
const fingerprints = z.object({ cases: text, scorer: text, criteria: text }).nullable().catch(null);
const bounds = { lower: number, upper: number };
const spend = z.object({
  ...bounds,
  bank: text,
  ratio: number,
  incumbent: number,
  candidate: number,
});
const row = z.object({
  ...bounds,
  name: text,
  system: text,
  bank: text,
  result: text,
  asJudged: text,
  mayHideLoss: flag,
  isWorse: flag,
  isSegment: flag,
  margin: number,
  passesAtMargin: number,
  mean: number,
  costPerAccepted: number,
  difference: number,
  incumbentMean: number,
  candidateMean: number,
  checks: listOf(z.unknown()),
  costRatio: number,
  costRatioLower: number,
  costRatioUpper: number,
  acceptedCostRatio: number,
  acceptedCostRatioLower: number,
  acceptedCostRatioUpper: number,
  isPanel: z.boolean().catch(true),
});
const settings = z.object({
  range: z.tuple([z.number(), z.number()]).catch([0, 1]),
  lowerIsBetter: flag,
  isGraded: flag,
  ...{ by: text, acceptAt: number, reviewRate: number, fingerprints },
});
const benefit = z.object({ ...bounds, name: text, result: text, estimate: number });
const decision = {
  decidedBy: text,
  otherBanks: listOf(row),
  rules: listOf(z.object({ name: text, figures: z.object({ benefits: listOf(benefit) }) })),
  signatures: listOf(z.object({ state: text })),
  expires: text,
  isExpired: flag,
  superseded: text,
};

/** What History reads of a result. */
export const SAVED_RESULT = z.object({
  ...{ kind: z.string(), outcome: text, verdict: text, rows: listOf(row), parity: listOf(row) },
  settings: settings.catch(() => settings.parse({})),
  ...decision,
  leader: text,
  recommended: text,
  cost: spend.nullable().catch(null),
  // A comparison's total is a row, and a cost's is a spend.
  total: row.extend(spend.shape).nullable().catch(null),
  ratios: listOf(spend),

  corrected: listOf(row.extend({ estimate: number, sample: text })),
});
const checkCount = z.object({ checked: z.number(), failed: z.number() });
const check = z.object({ name: z.string(), incumbent: checkCount, candidate: checkCount });

/** What History reads of a report. */
export const SAVED_REPORT = z.object({
  created: date,
  ranAt: date.nullable().catch(null),
  answer: z.object({
    title: z.string(),
    headline: z.string().catch(""),
    tone: z.enum(["good", "bad", "open", "plain"]).catch("plain"),
  }),
  results: z.array(z.looseObject({ kind: z.string() })).min(1),
  run: z.object({ fingerprints, checks: listOf(check), sample: listOf(z.number()) }).nullable()
    .catch(null),
});

/** A result as History reads it, and one of its rows. */
export type SavedResult = z.infer<typeof SAVED_RESULT>;
export type SavedRow = z.infer<typeof row>;
