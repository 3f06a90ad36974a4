import type { Listing } from "./stages.ts";

/** The commands that call models. */
export const RUN_COMMANDS: Record<string, Listing> = {};
