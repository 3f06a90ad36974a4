import { optionNames } from "../core/options.ts";
import type { AnalyseOptions } from "./analyse.ts";
import type { PairedCasesOptions } from "./compare/case_rows.ts";

/** Every analysis takes them all, so that a notebook can pass one object to each. */
export const ANALYSIS_OPTIONS: readonly string[] = optionNames<
  AnalyseOptions & PairedCasesOptions
>()(
  ...[
    "incumbent",
    "candidate",
    "margin",
    "alpha",
    "fallback",
    "by",
    "range",
    "lowerIsBetter",
  ] as const,
  ...[
    "acceptAt",
    "reviewRate",
    "gradingInProduction",
    "costCap",
    "sameSystems",
    "evidence",
    "limit",
  ] as const,
  ...[
    "power",
    "difference",
    "holdout",
    "adverse",
    "missBound",
    "caseCost",
    "variantCost",
    "trialCost",
  ] as const,
);
