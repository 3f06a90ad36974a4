import type { Listing } from "./stages.ts";

/** The commands that analyse verdicts. */
export const JUDGE_COMMANDS: Record<string, Listing> = {};
