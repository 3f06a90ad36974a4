import type { Listing } from "./stages.ts";

/** The commands that analyse verdicts and past runs. */
export const JUDGE_COMMANDS: Record<string, Listing> = {
  verdicts: [
    "What do judges say, and can they be trusted?",
    () => import("../commands/verdicts.ts"),
  ],
  history: ["How have saved runs gone?", () => import("../commands/history.ts")],
};
