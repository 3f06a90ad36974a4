/**
 * Parity Kit: can a candidate LLM system replace the one in use, and will it cost less?
 *
 * Read trials, pass them to an analysis, and `show` the result or render a report. Calling models
 * is a separate export, `@parity-kit/parity/runner`.
 *
 * @module
 */

export * as aq from "arquero";
export { type ErrorCode, ParityError } from "./core/error.ts";
export type { Notice } from "./core/notice.ts";
export type { Result } from "./core/result.ts";

// Read
export type { Table } from "./table/table.ts";
export { casesFrom, trialsFrom, type TrialsFromOptions } from "./trials/trials_from.ts";
export { readCases, type ReadOptions, readTrials } from "./formats/read_trials.ts";
export { toCsv } from "./formats/tables/to_csv.ts";

// Analyse
export {
  acceptedTaskCost,
  type CostOptions,
  type CostResult,
} from "./analysis/cost/accepted_task_cost.ts";
export { analyse, type AnalyseOptions } from "./analysis/analyse.ts";
export {
  type CasesResult,
  pairedCases,
  type PairedCasesOptions,
} from "./analysis/cases/paired_cases.ts";
export { compare, type CompareOptions, type CompareResult } from "./analysis/compare/compare.ts";
export {
  missRateBound,
  type MissRateOptions,
  type MissRateResult,
} from "./analysis/size/miss_rate.ts";
export {
  pairedVariance,
  type VarianceOptions,
  type VarianceResult,
} from "./analysis/variance/paired_variance.ts";
export { sizeHoldout, type SizeResult } from "./analysis/size/size_holdout.ts";
export type { SizeOptions } from "./analysis/size/settings.ts";
export {
  lossPatterns,
  type PatternOptions,
  type PatternsResult,
} from "./analysis/patterns/loss_patterns.ts";
export { summarize, type SummaryResult } from "./analysis/summarize.ts";

// Decide
export { freeze } from "./freeze.ts";
export type { ClockOptions } from "./study/freeze/freeze.ts";
export { gate, type GateRun } from "./study/gate/gate.ts";
export { type InitOptions, initStudy, type TraceInitOptions } from "./study/init/init.ts";
export { ledger, type LedgerAction } from "./study/ledger/ledger.ts";
export { rehearse } from "./study/rehearse.ts";
export { review, type ReviewOptions } from "./study/review/review.ts";
export { newKey, sign } from "./study/verify/sign.ts";
export { split } from "./study/split.ts";
export { readReceipt } from "./study/stored.ts";
export { verify, type VerifyOptions } from "./study/verify/verify.ts";
export type { Contract } from "./gate/contract/contract.ts";
export { decide, type Decision } from "./gate/decide.ts";
export type { Evidence, Facts } from "./gate/evidence/evidence.ts";
export { monitor } from "./study/monitor.ts";
export type { MonitorOptions, MonitorResult } from "./gate/monitor/monitor.ts";
export type { Preregistration, Receipt } from "./gate/records.ts";
export type { Rehearsal, RehearseOptions } from "./gate/rehearse/rehearse.ts";
export type { SplitOptions, SplitResult } from "./gate/split/split_cases.ts";
export type { InitResult } from "./results/init.ts";
export type {
  FreezeResult,
  GateLook,
  LedgerResult,
  ReviewResult,
  Verification,
} from "./results/study.ts";

// Choose among candidates
export { loadPrices, type PriceOptions } from "./formats/prices.ts";
export { callCost, type ModelPrice, type Prices } from "./models/price.ts";
export { priceTrials } from "./trials/cost/price_trials.ts";
export { normalizeUsage, type Usage } from "./models/usage.ts";
export {
  type PriceScanOptions,
  type PriceScanResult,
  scanPrices,
} from "./choose/prices/price_scan.ts";
export { scanSource } from "./formats/source/scan_source.ts";
export type { SourceScanOptions, SourceScanResult } from "./choose/prices/source_scan.ts";
export { rank, type RankOptions, type RankResult } from "./choose/rank/rank.ts";
export { readRequests } from "./formats/read_requests.ts";
export {
  promptCache,
  type PromptCacheOptions,
  type PromptCacheResult,
} from "./choose/prompt_cache/prompt_cache.ts";
export {
  type RequestLog,
  type RequestOptions,
  requestsFrom,
} from "./choose/prompt_cache/request_log.ts";
export { policyJson, readPolicy } from "./formats/policy_file.ts";
export { route, type RouteOptions, type RouteResult } from "./choose/route/route.ts";
export { applyPolicy, type RoutePolicy } from "./choose/route/policy.ts";
export { type RoutedOptions, routedTrials } from "./choose/route/routed_trials.ts";

// Judges' verdicts, and the history of runs
export { readVerdicts, type ReadVerdictsOptions } from "./formats/read_verdicts.ts";
export { type GraderAgreement, graderAgreement } from "./judges/trust/grader_agreement.ts";

export { judgedTrials, type JudgedTrialsOptions } from "./judges/judged_trials.ts";
export { needsThirdJudge, panelVerdict, steadyVerdict } from "./judges/panel/panel.ts";
export { verdictsFrom, type VerdictsFromOptions } from "./judges/verdicts/verdicts_from.ts";
export {
  analyseVerdicts,
  type VerdictOptions,
  type VerdictsResult,
} from "./judges/analyse_verdicts.ts";
export { type QueueOptions, type ReviewQueue, reviewQueue } from "./judges/review/review_queue.ts";
export { withReviews } from "./judges/review/with_reviews.ts";
export { runHistory } from "./history/history.ts";
export { type HistoryOptions, type HistoryResult } from "./results/history.ts";
export { readReports } from "./server/report_folder.ts";

// Show and share
export { renderReport, type ReportOptions } from "./views/html/report.ts";
export { show, type Shown, type ShowOptions } from "./views/html/show.ts";
export { type Notebook, startNotebook } from "./study/notebook/notebook.ts";
export { reportServer } from "./server/app.ts";
export { reviewServer, type ReviewServerOptions } from "./server/review/app.ts";
