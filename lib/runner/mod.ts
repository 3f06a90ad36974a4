/**
 * The runner: it calls systems, graders and judges, and writes the trial and verdict tables that
 * the rest of the kit reads. The analysis never loads it.
 *
 * @module
 */

export type { Bill, DraftResult, JudgeResult, RunResult, ScreenResult } from "../results/runner.ts";
export type { Turn } from "../trials/transcript.ts";
export type { CallOptions, Progress } from "./calls/session.ts";
export { draft, type DraftOptions } from "./draft/draft.ts";
export { judge, type JudgeOptions } from "./judge/judge.ts";
export type {
  AppReply,
  AppRequest,
  CheckContext,
  CheckSettings,
  RunFile,
  SystemSettings,
} from "./plan/run_file_type.ts";
export { run } from "./run/run.ts";
export type { RunOptions } from "./run/scope.ts";
export { screen, type ScreenOptions } from "./screen/screen.ts";
export { toolResult } from "./systems/fixtures.ts";
