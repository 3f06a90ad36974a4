/**
 * The runner: it calls systems, graders and judges, and writes the trial and verdict tables that the
 * rest of the kit reads. The analysis never loads it.
 *
 * @module
 */

export type { Bill, CallOptions, Progress } from "./calls/session.ts";
export { draft, type DraftOptions, type DraftResult } from "./draft/draft.ts";
export type { CheckContext } from "./grading/check.ts";
export { judge, type JudgeOptions, type JudgeResult } from "./judge/judge.ts";
export type { RunFile } from "./plan/run_file.ts";
export { run, type RunOptions, type RunResult } from "./run/run.ts";
export { screen, type ScreenOptions, type ScreenResult } from "./screen/screen.ts";
export type { AppReply, AppRequest } from "./systems/app_protocol.ts";
export { served as toolResult } from "./systems/model_system.ts";
export { wordDraft } from "./words/draft.ts";
export { wordJudge } from "./words/judge.ts";
export { wordRun } from "./words/run.ts";
export { wordScreen } from "./words/screen.ts";
