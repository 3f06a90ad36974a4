// The public API for side-by-side verdicts, graders and run history.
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
