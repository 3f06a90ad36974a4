/**
 * Parity Kit: can a candidate LLM system replace the one in use, and will it cost less?
 *
 * Read trials, pass them to an analysis, and `show` the result or render a report. Calling models
 * is a separate export, `@parity-kit/parity/runner`.
 *
 * @module
 */

export * as aq from "arquero";
export { ParityError } from "./core/error.ts";
export type { Result } from "./core/result.ts";

export type { Table } from "./trials/table.ts";
export { casesFrom, trialsFrom, type TrialsFromOptions } from "./trials/trials_from.ts";
export { readCases, type ReadOptions, readTrials } from "./formats/read_trials.ts";
export { toCsv } from "./formats/to_csv.ts";

export {
  acceptedTaskCost,
  type CostOptions,
  type CostResult,
} from "./analysis/accepted_task_cost.ts";
export { analyse, type AnalyseOptions } from "./analysis/analyse.ts";
export { type CasesResult, pairedCases, type PairedCasesOptions } from "./analysis/case_rows.ts";
export { compare, type CompareOptions, type CompareResult } from "./analysis/compare.ts";
export { missRateBound, type MissRateOptions, type MissRateResult } from "./analysis/miss_rate.ts";
export {
  pairedVariance,
  type VarianceOptions,
  type VarianceResult,
} from "./analysis/paired_variance.ts";
export { sizeHoldout, type SizeResult } from "./analysis/size_holdout.ts";
export type { SizeOptions } from "./analysis/size_settings.ts";
export { summarize, type SummaryResult } from "./analysis/summarize.ts";

export * from "./decide.ts";
export * from "./choose.ts";
export * from "./verdicts.ts";

export { renderReport, type ReportOptions } from "./views/html/report.ts";
export { show, type Shown, type ShowOptions } from "./views/html/show.ts";
export { reportServer } from "./server/app.ts";
