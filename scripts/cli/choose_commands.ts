import type { Listing } from "./stages.ts";

/** The commands for choosing among candidates. */
export const CHOOSE_COMMANDS: Record<string, Listing> = {
  prices: ["Which models would cost less?", () => import("../commands/prices.ts")],
  rank: ["Which candidate should go to the gate?", () => import("../commands/rank.ts")],
  route: ["Would a mix of models do better?", () => import("../commands/route.ts")],
  "prompt-cache": ["What would prompt caching save?", () => import("../commands/prompt_cache.ts")],
};
