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
export type { Table } from "./trials/table.ts";
export { casesFrom, trialsFrom, type TrialsFromOptions } from "./trials/trials_from.ts";
export { readCases, type ReadOptions, readTrials } from "./formats/read_trials.ts";
export { toCsv } from "./formats/to_csv.ts";

// Analyse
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

// Decide
export { type ClockOptions, freeze } from "./custody/freeze.ts";
export { gate, type GateRun } from "./custody/gate.ts";
export { type InitOptions, initStudy } from "./custody/init.ts";
export { ledger, type LedgerAction } from "./custody/ledger.ts";
export { rehearse } from "./custody/rehearse.ts";
export { newKey, sign } from "./custody/sign.ts";
export { split } from "./custody/split.ts";
export { readReceipt } from "./custody/stored.ts";
export { verify, type VerifyOptions } from "./custody/verify.ts";
export type { Contract } from "./gate/contract.ts";
export { decide, type Decision } from "./gate/decide.ts";
export type { Evidence, Facts } from "./gate/evidence.ts";
export { monitor } from "./custody/monitor.ts";
export type { MonitorOptions, MonitorResult } from "./gate/monitor.ts";
export type { Preregistration, Receipt } from "./gate/records.ts";
export type { Rehearsal, RehearseOptions } from "./gate/rehearse.ts";
export type { SplitOptions, SplitResult } from "./gate/split_cases.ts";
export type { FreezeResult, LedgerResult, Verification } from "./gate/study_results.ts";

// Choose among candidates
export { loadPrices, type PriceOptions } from "./formats/prices.ts";
export { callCost, type ModelPrice, type Prices } from "./models/price.ts";
export { priceTrials } from "./trials/price_trials.ts";
export { normalizeUsage, type Usage } from "./models/usage.ts";
export { type PriceScanOptions, type PriceScanResult, scanPrices } from "./selection/price_scan.ts";
export { rank, type RankOptions, type RankResult } from "./selection/rank.ts";
export { readRequests } from "./formats/read_requests.ts";
export {
  promptCache,
  type PromptCacheOptions,
  type PromptCacheResult,
} from "./selection/prompt_cache.ts";
export { type RequestLog, type RequestOptions, requestsFrom } from "./selection/request_log.ts";
export { policyJson, readPolicy } from "./formats/policy_file.ts";
export { route, type RouteOptions, type RouteResult } from "./selection/route.ts";
export { applyPolicy, type RoutePolicy } from "./selection/route_policy.ts";
export { type RoutedOptions, routedTrials } from "./selection/routed_trials.ts";

// Judges' verdicts, and the history of runs
export { readVerdicts, type ReadVerdictsOptions } from "./formats/read_verdicts.ts";
export { type GraderAgreement, graderAgreement } from "./judges/grader_agreement.ts";
export { isJudged } from "./trials/as_judged.ts";
export { judgedTrials, type JudgedTrialsOptions } from "./judges/judged_trials.ts";
export { needsThirdJudge, panelVerdict, steadyVerdict } from "./judges/panel.ts";
export { verdictsFrom, type VerdictsFromOptions } from "./judges/verdicts_from.ts";
export {
  analyseVerdicts,
  type VerdictOptions,
  type VerdictsResult,
} from "./judges/analyse_verdicts.ts";
export { type QueueOptions, type ReviewQueue, reviewQueue } from "./judges/review_queue.ts";
export { withReviews } from "./judges/with_reviews.ts";
export { type HistoryOptions, type HistoryResult, runHistory } from "./selection/history.ts";
export { readReports } from "./server/report_folder.ts";

// Show and share
export { renderReport, type ReportOptions } from "./views/html/report.ts";
export { show, type Shown, type ShowOptions } from "./views/html/show.ts";
export { reportServer } from "./server/app.ts";
