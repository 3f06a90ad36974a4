/**
 * The runner: it calls systems, graders and judges, and writes the trial and verdict tables that the
 * rest of the kit reads. The analysis never loads it.
 *
 * @module
 */

export type { Bill, CallOptions, Progress } from "./calls/session.ts";
export { draft, type DraftOptions, type DraftResult } from "./draft/draft.ts";
export { judge, type JudgeOptions, type JudgeResult } from "./judge/judge.ts";
export type {
  AppReply,
  AppRequest,
  CheckContext,
  CheckSettings,
  RunFile,
  SystemSettings,
} from "./plan/run_file_type.ts";
export { run, type RunOptions, type RunResult } from "./run/run.ts";
export { screen, type ScreenOptions, type ScreenResult } from "./screen/screen.ts";
export { toolResult } from "./systems/fixtures.ts";
export { wordDraft } from "../views/runner/draft.ts";
export { wordJudge } from "../views/runner/judge.ts";
export { wordRun } from "../views/runner/run.ts";
export { wordScreen } from "../views/runner/screen.ts";
