import { resolve } from "node:path";
import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import { writeWhole } from "../../io/files.ts";
import type { DraftResult } from "../../results/runner.ts";
import { CALL_OPTIONS, type CallOptions, openSession } from "../calls/session.ts";
import { type Case, firstWordings } from "../plan/cases.ts";
import { loadPlan, loadSystems, openCases } from "../plan/plan.ts";
import type { RunFile } from "../plan/run_file_type.ts";
import { inShuffledFamilies } from "../run/grid.ts";
import { takeSnapshot } from "../run/snapshot.ts";
import { ask, loadHelperModel } from "../systems/model/ask.ts";
import { type Draft, DRAFT_COLUMNS, DRAFT_KINDS, isApproved, readDrafts } from "./drafts_file.ts";
import { draftPrompts } from "./draft_prompts.ts";
import { proposalsFor } from "./proposals.ts";

/** Options for `draft`. */
export interface DraftOptions extends CallOptions {
  /** Draft from only this many cases, drawn by the seed. */
  limit?: number;
  /** Propose prompts for this system from its losses, for `screen` to measure, and nothing else. */
  prompt?: string;
}

/**
 * Has a model propose criteria, cases and wordings from the incumbent's prompt and the development
 * cases. They are added to the drafts file, where each counts once a person has approved it. With
 * `prompt`, it proposes changes to that system's prompt instead.
 *
 * ```ts
 * import { draft } from "@parity-kit/parity/runner";
 *
 * const runFile = {
 *   version: 1,
 *   cases: "data/runner/cases.csv",
 *   systems: { large: { model: "openai/gpt-5", prompt: "Sort the ticket.", max_output_tokens: 500 } },
 *   draft: { model: "anthropic/claude-sonnet-4-5" },
 * } as const;
 * console.log((await draft(runFile, { dryRun: true })).bill.calls);
 * ```
 */
export async function draft(
  runFile: string | RunFile,
  options: DraftOptions = {},
): Promise<DraftResult> {
  checkOptions("draft", options, [...CALL_OPTIONS, "limit", "prompt"]);
  const plan = await loadPlan(runFile);
  const wanted = plan.spec.draft;
  if (!wanted) {
    throw new ParityError(
      "invalid_settings",
      "The run file does not say which model drafts. Add, for example: " +
        "draft: { model: anthropic/claude-sonnet-4-5 }",
    );
  }
  const model = await loadHelperModel(wanted.model, "drafter", plan.prices);
  if (options.prompt !== undefined) {
    const path = typeof runFile === "string" ? runFile : null;
    return await draftPrompts(plan, model, { ...options, prompt: options.prompt, runFile: path });
  }
  const systems = await loadSystems(plan, [plan.incumbent]);
  const { cases: open, heldOut } = openCases(plan, { developmentOnly: true });
  // Drafts of drafts would drift away from anything that a user ever asked.
  const originals = firstWordings(open.filter(({ isDraft }) => !isDraft));
  const sources = inShuffledFamilies(originals, plan.spec.seed, options.limit);
  const checks = plan.ownChecks;
  const proposals = proposalsFor(wanted, { prompt: systems[0].prompt, sources, checks });
  await using session = await openSession({ ...plan, warnings: [] }, {
    command: "draft",
    callees: [model],
    snapshot: {
      ...takeSnapshot(plan, { systems, cases: sources }),
      drafter: model.identity,
      instructions: [...new Set(proposals.map(({ question }) => question.instructions))],
    },
  }, options);

  const proposed: Draft[][] = [];
  const problems: string[] = [];
  let finished = 0;
  await session.each(proposals, async ({ question, drafts }, i) => {
    const { answer, problem } = await ask(session.caller, model, question);
    if (problem) problems.push(problem);
    if (answer !== undefined) proposed[i] = drafts(answer);
    finished++;
  });

  const path = resolve(plan.sources.folder, wanted.file);
  const earlier = await readDrafts(path);
  const added = session.caller.isDryRun ? [] : novel(proposed.flat(), earlier, plan.allCases)
    .filter(({ kind, name }) => kind !== "criterion" || !Object.hasOwn(checks, name))
    .map((one) => ({ ...one, written_by: `model ${model.name}`, format_version: "1" }));
  const all: Draft[] = [...earlier, ...added];
  if (added.length > 0) {
    const blank = Object.fromEntries(DRAFT_COLUMNS.map((name) => [name, null]));
    await writeWhole(path, toCsv(all.map((one) => ({ ...blank, ...one }))));
  }
  return {
    kind: "draft",
    settings: { model: model.name, ownCriteria: Object.keys(checks) },
    denominators: {
      cases: sources.length,
      planned: proposals.length,
      finished: session.caller.isDryRun ? 0 : finished,
      heldOut,
    },
    rows: DRAFT_KINDS.map((kind) => {
      const ofKind = all.filter((one) => one.kind === kind);
      return {
        kind,
        added: added.filter((one) => one.kind === kind).length,
        waiting: ofKind.filter((one) => one.approved_by === undefined).length,
        approved: ofKind.filter(isApproved).length,
      };
    }),
    file: all.length > 0 ? path : null,
    bill: session.bill(),
    ...warned(session.warnings([
      problems.length > 0 &&
      notice("no_drafts", `${count(problems.length, "request")} gave no drafts (${problems[0]}).`),
    ])),
  };
}

/** Those that repeat no case, and no draft that is in the file already, even one since edited. */
function novel(
  proposed: readonly Draft[],
  earlier: readonly Draft[],
  cases: readonly Case[],
): Draft[] {
  const textKey = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").trim();
  const keysOf = ({ kind, name, source, text }: Draft): string[] => [
    JSON.stringify([kind, name, kind === "variant" && source]),
    textKey(text),
  ];
  const taken = new Set([
    "",
    ...cases.map(({ input }) => textKey(input)),
    ...earlier.flatMap(keysOf),
  ]);
  return proposed.filter((one) => {
    const keys = keysOf(one);
    if (keys.some((key) => taken.has(key))) return false;
    for (const key of keys) taken.add(key);
    return true;
  });
}
