import type { Listing } from "./stages.ts";

/** The commands for choosing among candidates. */
export const CHOOSE_COMMANDS: Record<string, Listing> = {};
