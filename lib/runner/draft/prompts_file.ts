import { join, resolve } from "node:path";
import { z } from "zod";
import { checked } from "../../core/checked.ts";
import { readText, statIfExists } from "../../io/files.ts";
import { hashJson, sha256 } from "../../io/hash.ts";
import { normalized } from "../../trials/check/copies.ts";
import type { CallOptions } from "../calls/session.ts";
import type { Case } from "../plan/cases.ts";
import { parsedJson } from "../plan/json_text.ts";
import type { Plan } from "../plan/plan.ts";

/** The share of the families that the drafter may learn from. The rest measure its proposals. */
const DRAFTING_SHARE = 1 / 3;

const SEEN_CASE = z.object({ case_id: z.string(), family: z.string(), input_hash: z.string() });

const PROPOSED_PROMPT = z.object({
  name: z.string(),
  candidate: z.string(),
  /** The hash of the prompt that it would replace. */
  replaces: z.string(),
  change: z.string(),
  prompt: z.string(),
  written_by: z.string(),
  saw: z.array(SEEN_CASE),
});

const PROMPTS_FILE = z.object({
  format: z.literal("parity-prompts"),
  version: z.literal(1),
  /** That of the first round, so that a later one divides the families in the same way. */
  seed: z.string(),
  /** Every family that was searched for losses, whether or not the drafter then saw it. */
  drafting_families: z.array(z.string()),
  proposals: z.array(PROPOSED_PROMPT),
});

/** A case that the drafter saw, without its text. */
export type SeenCase = z.output<typeof SEEN_CASE>;
/** A whole prompt that a model proposed for a candidate. */
export type ProposedPrompt = z.output<typeof PROPOSED_PROMPT>;
/** The proposals of every round, and the cases behind them. */
export type PromptsFile = z.output<typeof PROMPTS_FILE>;

/** Where `draft` leaves proposed prompts for `screen`. */
export function promptsPath(plan: Plan, { out = plan.out }: CallOptions): string {
  return join(resolve(out), "prompts.json");
}

/** The file's content, or that of a new one. */
export async function readPrompts(path: string, seed: string): Promise<PromptsFile> {
  if (await statIfExists(path)) {
    return checked(parsedJson(await readText(path)), PROMPTS_FILE, () => path);
  }
  return { format: "parity-prompts", version: 1, seed, drafting_families: [], proposals: [] };
}

/** The cases that the drafter may learn from. A family keeps its side when others are added. */
export function draftingCases(cases: readonly Case[], { seed }: PromptsFile): Case[] {
  const draw = (family: string): number =>
    parseInt(hashJson(["drafting", seed, family]).slice(0, 8), 16) / 2 ** 32;
  return cases.filter(({ family }) => draw(family) < DRAFTING_SHARE);
}

/**
 * The cases on which proposals are measured. All the drafting families stay out: to leave out only
 * the losses that were shown would flatter the candidate.
 */
export function measuringCases(cases: readonly Case[], file: PromptsFile): Case[] {
  const seen = findSeen(cases, file.proposals.flatMap(({ saw }) => saw));
  const families = new Set([...file.drafting_families, ...seen.map(({ family }) => family)]);
  return cases.filter(({ family }) => !families.has(family));
}

/** What the file keeps of a case that the drafter saw. */
export function seenCase({ id, family, input }: Case): SeenCase {
  return { case_id: id, family, input_hash: sha256(normalized(input)).slice(0, 16) };
}

/** Those of these cases that have the id, the family or the input of one that the drafter saw. */
export function findSeen(cases: readonly Case[], saw: readonly SeenCase[]): Case[] {
  const keys = (seen: SeenCase): string[] => Object.entries(seen).map((entry) => entry.join(" "));
  const known = new Set(saw.flatMap(keys));
  return cases.filter((item) => keys(seenCase(item)).some((key) => known.has(key)));
}
