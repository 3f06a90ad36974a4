import { dirname, join } from "node:path";
import { choosePrompt } from "../../choose/screen/choose_prompt.ts";
import { type ScreeningRow, screeningRow } from "../../choose/screen/screening.ts";
import { ParityError, quote } from "../../core/error.ts";
import { series } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { statIfExists, withFile } from "../../io/files.ts";
import type { PromptScreening } from "../../results/runner.ts";
import { trialsFrom } from "../../trials/trials_from.ts";
import type { CallOptions, Session } from "../calls/session.ts";
import {
  findSeen,
  measuringCases,
  promptsPath,
  type ProposedPrompt,
  readPrompts,
} from "../draft/prompts_file.ts";
import type { Case } from "../plan/cases.ts";
import { loadSystems, type Plan } from "../plan/plan.ts";
import { hashPrompt } from "../run/snapshot.ts";
import { blockingGates, trialRows } from "../run/trial.ts";
import { loadSystem } from "../systems/load_system.ts";
import type { System } from "../systems/system.ts";
import type { Measurements, QualityMeasure } from "./measurements.ts";
import { promptPatch } from "./prompt_patch.ts";

/** The prompts that `draft` proposed and that still apply. */
export interface Proposals {
  /** Each candidate that has any, and the same system with each. */
  candidates: { unchanged: System; proposed: System[] }[];
  /** The development cases to screen on: with proposals, those that played no part in them. */
  cases: readonly Case[];
  /** The patches that an earlier screening may have left for these systems. */
  oldPatches: string[];
  warnings: Notice[];
}

/** Reads the proposals for the systems that are to be screened, and leaves out the stale ones. */
export async function loadProposals(
  plan: Plan,
  development: readonly Case[],
  options: CallOptions & { systems?: readonly string[] },
): Promise<Proposals> {
  const path = promptsPath(plan, options);
  const file = await readPrompts(path, plan.spec.seed);
  const holdout = plan.allCases.filter(({ fields }) => fields.partition === "holdout");
  const found: Proposals = { candidates: [], cases: development, oldPatches: [], warnings: [] };
  for (const [name, all] of Map.groupBy(file.proposals, ({ candidate }) => candidate)) {
    if (options.systems && !options.systems.includes(name)) continue;
    found.oldPatches.push(join(dirname(path), patchName(name)));
    const [unchanged] = await loadSystems(
      plan,
      Object.hasOwn(plan.spec.systems, name) ? [name] : [],
    );
    const staleness = ({ replaces, saw }: ProposedPrompt): string | undefined => {
      if (findSeen(holdout, saw).length > 0) {
        return "the drafter saw a case that is now in the holdout";
      }
      if (!unchanged || unchanged.spec.recorded) return "the run file no longer calls it";
      if (replaces !== hashPrompt(unchanged)) return "its prompt has changed since";
      if (Object.keys(plan.spec.checks).length === 0) return "the run file no longer has checks";
    };
    const byReason = Map.groupBy(all, staleness);
    for (const [reason, stale] of byReason) {
      if (reason === undefined) continue;
      const names = stale.map((one) => one.name);
      const text = `Left out as stale: ${series(names)}, proposed for ${quote(name)}; ${reason}.`;
      found.warnings.push(notice("stale_prompts", text, { names }));
    }
    const fresh = byReason.get(undefined) ?? [];
    const proposed = await Promise.all(fresh.map((one) => withPrompt(unchanged, one, plan)));
    if (proposed.length > 0) found.candidates.push({ unchanged, proposed });
  }
  if (found.candidates.length === 0) return found;
  const cases = measuringCases(development, file);
  if (cases.length > 0) return { ...found, cases };
  throw new ParityError(
    "too_few_cases",
    "Every development case is in a family that prompts were drafted from, so none can measure " +
      `them. Add cases, or delete ${path} to screen without the proposals.`,
    { path },
  );
}

/** It is called under the candidate's name, so its answers still serve after the patch. */
async function withPrompt(
  unchanged: System,
  { name, prompt }: ProposedPrompt,
  plan: Plan,
): Promise<System> {
  if (Object.hasOwn(plan.spec.systems, name)) {
    throw new ParityError(
      "invalid_settings",
      `${quote(name)} is a system, and a proposed prompt. Rename the system.`,
      { name },
    );
  }
  const spec = { ...unchanged.spec, prompt, prompt_file: undefined, efforts: undefined };
  return { ...await loadSystem(unchanged.name, spec, plan), name };
}

/**
 * Runs the incumbent, the unchanged prompts and the proposals on every case, since a check may
 * break on any. Then it writes each candidate's winner as a patch. Unfinished work picks none.
 */
export async function screenPrompts(
  session: Session,
  { candidates }: Proposals,
  state: {
    plan: Plan;
    runFile?: string;
    seen: Measurements;
    qualityMeasure: QualityMeasure;
    cases: number;
  },
): Promise<PromptScreening[]> {
  const { plan, seen, cases, qualityMeasure: { grading, incumbent } } = state;
  if (candidates.length === 0) return [];
  const compared = candidates.flatMap(({ unchanged, proposed }) => [unchanged, ...proposed]);
  await seen.extend(compared, cases, plan.spec.trials);
  await seen.extend([incumbent!], cases);
  const isWhole = [...compared, incumbent!].every(({ name }) => seen.of(name).length === cases);
  if (session.caller.isDryRun || !isWhole) return [];
  const tried = candidates.flatMap(({ proposed }) => proposed).length;
  const screenings: PromptScreening[] = [];
  for (const { unchanged, proposed } of candidates) {
    const trials = [unchanged, ...proposed].flatMap(({ name }) => seen.trials(name));
    const context = { grading, hasVariants: false, gates: blockingGates(trials, grading) };
    const table = trialsFrom(trials.flatMap((trial) => trialRows(trial, context)));
    const proposals = proposed.map(({ name }) => name);
    const choice = choosePrompt(table, { unchanged: unchanged.name, proposals, tried });
    const winner = proposed[choice.rows.findIndex(({ outcome }) => outcome === "winner")];
    const patch = winner && await promptPatch(unchanged, winner.prompt!, state);
    screenings.push({
      candidate: unchanged.name,
      winner: winner?.name ?? null,
      patch: patch
        ? { file: await session.write(patchName(unchanged.name), patch.text), folder: patch.folder }
        : null,
      trials: plan.spec.trials,
      ...choice,
    });
  }
  return screenings;
}

/** The rows that the screening's rounds do not give: of the proposals that lost, above all. */
export function remainingRows(
  given: readonly ScreeningRow[],
  screenings: readonly PromptScreening[],
  { seen, incumbent }: { seen: Measurements; incumbent?: string },
): ScreeningRow[] {
  if (screenings.length === 0) return [];
  const losers = screenings.flatMap(({ rows }) => rows).flatMap(({ system, outcome }) =>
    outcome === "winner" ? [] : screeningRow(system, outcome, seen.observed(system))
  );
  return [screeningRow(incumbent!, "incumbent", seen.observed(incumbent!)), ...losers]
    .filter(({ system }) => !given.some((row) => row.system === system));
}

/** A patch that this screening does not stand behind must not be there to apply. */
export async function removeOldPatches(
  { oldPatches }: Proposals,
  screenings: readonly PromptScreening[],
): Promise<void> {
  for (const path of oldPatches) {
    if (screenings.some(({ patch }) => patch?.file === path) || !await statIfExists(path)) continue;
    await withFile(path, () => Deno.remove(path));
  }
}

function patchName(candidate: string): string {
  return `prompt-${encodeURIComponent(candidate)}.patch`;
}
