/**
 * The runner: it calls systems, graders and judges, and writes the trial and verdict tables that
 * the rest of the kit reads. The analysis never loads it.
 *
 * @module
 */

export type { CallOptions, Progress } from "./calls/session.ts";
export type { Bill } from "../results/runner.ts";
export { draft, type DraftOptions } from "./draft/draft.ts";
export { type DraftResult } from "../results/runner.ts";
export { judge, type JudgeOptions } from "./judge/judge.ts";
export { type JudgeResult } from "../results/runner.ts";
export type {
  AppReply,
  AppRequest,
  CheckContext,
  CheckSettings,
  RunFile,
  SystemSettings,
} from "./plan/run_file_type.ts";
export { run } from "./run/run.ts";
export { type RunOptions } from "./run/scope.ts";
export { type RunResult } from "../results/runner.ts";
export { screen, type ScreenOptions } from "./screen/screen.ts";
export { type ScreenResult } from "../results/runner.ts";
export { toolResult } from "./systems/fixtures.ts";
export { wordDraft } from "../views/runner/draft.ts";
export { wordJudge } from "../views/runner/judge.ts";
export { wordRun } from "../views/runner/run.ts";
export { wordScreen } from "../views/runner/screen.ts";
