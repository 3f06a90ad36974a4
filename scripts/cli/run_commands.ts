import type { Listing } from "./stages.ts";

/** The commands that call models. */
export const RUN_COMMANDS: Record<string, Listing> = {
  draft: ["Have a model propose criteria and cases", () => import("../commands/draft.ts")],
  run: ["Replay cases over systems, and grade them", () => import("../commands/run.ts")],
  judge: ["Have a panel compare answers side by side", () => import("../commands/judge.ts")],
  screen: ["Find the best candidate with few calls", () => import("../commands/screen.ts")],
};
