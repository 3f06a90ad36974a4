/**
 * Names every command's file where Deno can see it. That puts them all into the tarball of
 * `deno pack`, and an import of this module downloads the libraries of all without running any.
 *
 * @module
 */

import type { Command } from "./command.ts";

/** Each command's module, by the command's name. */
export const EVERY_COMMAND: Record<string, () => Promise<{ default: Command }>> = {
  "compare": () => import("../commands/compare.ts"),
  "convert": () => import("../commands/convert.ts"),
  "cost": () => import("../commands/cost.ts"),
  "draft": () => import("../commands/draft.ts"),
  "freeze": () => import("../commands/freeze.ts"),
  "gate": () => import("../commands/gate.ts"),
  "history": () => import("../commands/history.ts"),
  "init": () => import("../commands/init.ts"),
  "judge": () => import("../commands/judge.ts"),
  "lab": () => import("../commands/lab.ts"),
  "ledger": () => import("../commands/ledger.ts"),
  "monitor": () => import("../commands/monitor.ts"),
  "prices": () => import("../commands/prices.ts"),
  "prompt-cache": () => import("../commands/prompt_cache.ts"),
  "rank": () => import("../commands/rank.ts"),
  "rehearse": () => import("../commands/rehearse.ts"),
  "report": () => import("../commands/report.ts"),
  "review": () => import("../commands/review.ts"),
  "route": () => import("../commands/route.ts"),
  "run": () => import("../commands/run.ts"),
  "screen": () => import("../commands/screen.ts"),
  "serve": () => import("../commands/serve.ts"),
  "sign": () => import("../commands/sign.ts"),
  "size": () => import("../commands/size.ts"),
  "split": () => import("../commands/split.ts"),
  "variance": () => import("../commands/variance.ts"),
  "verdicts": () => import("../commands/verdicts.ts"),
  "verify": () => import("../commands/verify.ts"),
};
