import { option } from "../core/notice.ts";
import { requireNumber } from "../core/options.ts";
import { requireAlpha } from "../stats/distributions.ts";
import type { Table } from "../table/table.ts";
import { requireSampledAlike } from "../trials/answers.ts";
import { type ByArm, requireArms } from "../trials/pairing/arms.ts";
import { pairArms, type PairingRules, type Pairs } from "../trials/pairing/pairs.ts";
import type { Scale } from "../trials/scoring/scale.ts";
import {
  type Scope,
  type Scored,
  type ScoreOptions,
  scoreTrials,
} from "../trials/scoring/scored.ts";
import type { Traffic } from "./traffic.ts";

/** Options for every analysis of two systems. */
export interface PairOptions extends ScoreOptions {
  /** The system in use. Default: the one named `incumbent`, or that of the first of two files. */
  incumbent?: string;
  /** The system that might replace it. Default: the one named `candidate`, or the only other. */
  candidate?: string;
  /** The chance of a wrong call that each one-sided bound allows. Default: 0.05. */
  alpha?: number;
  /**
   * The share of one system's answers that the other's model may give, as a fallback that is part
   * of it. Default: 0.
   */
  fallback?: number;
  /**
   * Each bank's share of production traffic, for the totals. Default: every case counts equally.
   */
  traffic?: Traffic;
}

/** The rules by which exploring pairs two systems. */
export function pairingRules({ fallback = 0 }: Pick<PairOptions, "fallback">): PairingRules {
  requireNumber(option("fallback"), fallback, { least: 0, most: 1 });
  return { fallback: { incumbent: fallback, candidate: fallback } };
}

/** How scores were read and grouped. */
export interface ScoreSettings extends Scale {
  /** Some scores lie between the ends of the range, so their mean is no pass rate. */
  isGraded?: boolean;
  by: string;
  acceptAt: number | null;
  alpha: number;
}

/** The same, and which systems were compared. */
export interface PairSettings extends ScoreSettings, ByArm<string> {}

/** What an analysis read, and what it left out. */
export interface RowCounts {
  /** Rows of the table, of every system. */
  rows: number;
  /** Left out, so that exploring does not spend the holdout. */
  holdoutRows: number;
  /** Left out of an analysis that uses development cases only. */
  otherRows: number;
}

/** The settings that a result records, defaults filled in. */
export function scoreSettings(scored: Scored, options: PairOptions): ScoreSettings {
  const { scale, layout: { by } } = scored;
  requireSampledAlike(scored.frame, scored.layout);
  return {
    ...scale,
    isGraded: !scored.isPassFail,
    by,
    acceptAt: options.acceptAt ?? null,
    alpha: requireAlpha(options.alpha),
  };
}

/** The row counts that a result records. */
export function rowCounts(scored: Scored): RowCounts {
  return { rows: scored.frame.length, ...scored.leftOut };
}

/** The first step of every analysis of two systems. */
export function pairTrials(
  trials: Table,
  options: PairOptions,
  scope?: Exclude<Scope, "holdout">,
): { pairs: Pairs; settings: PairSettings } {
  const scored = scoreTrials(trials, options, scope);
  const systems = requireArms(scored, options);
  return {
    settings: { ...systems, ...scoreSettings(scored, options) },
    pairs: pairArms(scored, systems, pairingRules(options)),
  };
}

/** Every analysis takes them all, so that a notebook can pass one object to each. */
export const ANALYSIS_OPTIONS = [
  "incumbent",
  "candidate",
  "margin",
  "alpha",
  "fallback",
  "by",
  "range",
  "lowerIsBetter",
  "acceptAt",
  "reviewRate",
  "gradingInProduction",
  "costCap",
  "sameSystems",
  "evidence",
  "limit",
  "power",
  "stages",
  "difference",
  "holdout",
  "adverse",
  "missBound",
  "caseCost",
  "variantCost",
  "trialCost",
  "traffic",
  "volume",
  "blocking",
  "require",
] as const;
