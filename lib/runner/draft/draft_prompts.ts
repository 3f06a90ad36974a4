import { z } from "zod";
import { ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, warned } from "../../core/notice.ts";
import { writeWhole } from "../../io/files.ts";
import type { DraftResult, DroppedPrompt } from "../../results/runner.ts";
import { normalized } from "../../trials/check/copies.ts";
import { type CallOptions, openSession, type Session } from "../calls/session.ts";
import { canScore, loadGrading } from "../grading/grading.ts";
import { type Case, firstWordings } from "../plan/cases.ts";
import { loadSystems, openCases, type Plan } from "../plan/plan.ts";
import { inShuffledFamilies } from "../run/grid.ts";
import { hashPrompt, takeSnapshot } from "../run/snapshot.ts";
import { troubleWarnings } from "../run/summary.ts";
import { ask } from "../systems/model/ask.ts";
import type { Model } from "../systems/model/model.ts";
import type { System } from "../systems/system.ts";
import { answerCases, type Answers, describeLoss, isLost, pickLosses } from "./losses.ts";
import { findMemorised } from "./memorised.ts";
import {
  draftingCases,
  measuringCases,
  promptsPath,
  readPrompts,
  seenCase,
} from "./prompts_file.ts";

const INSTRUCTIONS = "Improve the prompt of a system. You are shown cases that it lost, with the " +
  "checks that it failed and why, and what another system did. Find what the failures have in " +
  "common, and make one small, general change that would prevent such failures on new cases. " +
  "Keep all other wording as it is. Quote no case and no right answer: a prompt that does is " +
  "thrown away. Make another change than those already proposed. Give the change in one " +
  "sentence, then the whole new prompt.";

const REWRITE = z.object({ change: z.string(), prompt: z.string() });
type Rewrite = z.output<typeof REWRITE>;

/** Has a model propose prompts for a candidate from its losses, and leaves them for `screen`. */
export async function draftPrompts(
  plan: Plan,
  model: Model,
  options: CallOptions & { prompt: string; limit?: number; runFile: string | null },
): Promise<DraftResult> {
  const systems = await loadSystems(plan, [options.prompt, plan.incumbent]);
  const candidate = systems.find(({ name }) => name === options.prompt)!;
  const incumbent = systems.find(({ name }) => name === plan.incumbent)!;
  const prompt = requirePrompt(candidate, plan);
  const grading = await loadGrading(plan, systems);
  const { cases: open, heldOut } = openCases(plan, { developmentOnly: true });
  const development = firstWordings(open).filter((item) => canScore(grading, item));
  const path = promptsPath(plan, options);
  const drafting = draftingCases(development, await readPrompts(path, plan.spec.seed));
  requireBothSides(drafting, development);
  const cases = inShuffledFamilies(drafting, plan.spec.seed, options.limit);
  await using session = await openSession({ ...plan, warnings: [] }, {
    command: "draft",
    callees: [model, ...systems, ...grading.graders],
    snapshot: {
      ...takeSnapshot(plan, { systems, cases, grading }),
      drafter: model.identity,
      instructions: [INSTRUCTIONS],
    },
  }, options);

  const { isDryRun } = session.caller;
  const answers = await answerCases(session, cases, { candidate, incumbent, grading });
  // A dry run grades nothing, so any case may be a loss.
  const losses = answers.filter((pair) => isDryRun ? pair.candidate.grade : isLost(pair));
  // Losses from only some of the cases would make another question, to be paid for again.
  const shown = session.caller.halted ? [] : pickLosses(losses);
  const planned = shown.length === 0 ? 0 : plan.spec.draft!.prompts;
  const { rewrites, problems } = await askForRewrites(session, model, {
    plan,
    prompt,
    shown,
    planned,
  });

  const file = await readPrompts(path, plan.spec.seed);
  const seen = shown.map((loss) => loss.candidate.item);
  const replaces = hashPrompt(candidate)!;
  const own = (): typeof file.proposals =>
    file.proposals.filter((one) => one.candidate === candidate.name && one.replaces === replaces);
  const added: string[] = [];
  const dropped: DroppedPrompt[] = [];
  for (const { change, prompt: written } of isDryRun ? [] : rewrites) {
    const text = withLineEndsOf(prompt, written);
    const flaw = findRepeat(text, prompt, own().map((one) => one.prompt)) ??
      findMemorised(text, { prompt, shown: seen, development, checks: plan.spec.checks });
    if (flaw) {
      dropped.push(flaw);
      continue;
    }
    const name = `${candidate.name}+prompt${file.proposals.length + 1}`;
    added.push(name);
    file.proposals.push({
      name,
      candidate: candidate.name,
      replaces,
      change,
      prompt: text,
      written_by: `model ${model.name}`,
      saw: seen.map(seenCase),
    });
  }
  file.drafting_families = families([
    ...file.drafting_families.map((family) => ({ family })),
    ...drafting,
  ]);
  if (added.length > 0) await writeWhole(path, `${JSON.stringify(file, null, 2)}\n`);

  const trials = answers.flatMap((pair) => [pair.candidate, pair.incumbent ?? []].flat());
  const waiting = own().map(({ name }) => name);
  return {
    kind: "draft",
    settings: { model: model.name, ownCriteria: Object.keys(plan.ownChecks) },
    denominators: {
      cases: cases.length,
      planned,
      finished: isDryRun ? 0 : rewrites.length + problems.length,
      heldOut,
    },
    rows: [{ kind: "prompt", added: added.length, waiting: waiting.length, approved: 0 }],
    file: waiting.length > 0 ? path : null,
    prompts: {
      candidate: candidate.name,
      graded: isDryRun ? 0 : answers.filter((pair) => pair.candidate.grade?.score != null).length,
      losses: isDryRun ? 0 : losses.length,
      seenCases: isDryRun ? [] : seen.map(({ id }) => id),
      seenFamilies: isDryRun ? [] : families(seen),
      measuringCases: measuringCases(development, file).length,
      added,
      waiting,
      dropped,
      next: options.runFile === null
        ? null
        : ["screen", options.runFile, ...options.out === undefined ? [] : ["--out", options.out]],
    },
    bill: session.bill(),
    ...warned(session.warnings([
      problems.length > 0 &&
      notice("no_drafts", `${count(problems.length, "request")} gave no prompt (${problems[0]}).`),
      ...troubleWarnings(isDryRun ? [] : trials, {}),
    ])),
  };
}

/** One call for each, in turn: a long prompt fits the output limit, and each can differ. */
async function askForRewrites(
  session: Session,
  model: Model,
  given: { plan: Plan; prompt: string; shown: readonly Answers[]; planned: number },
): Promise<{ rewrites: Rewrite[]; problems: string[] }> {
  const { caller, redact } = session;
  const rubrics = Object.entries(given.plan.spec.checks)
    .map(([name, { type, rubric }]) => `${name}: ${rubric ?? type}`);
  const material = {
    system_prompt: redact.known(given.prompt),
    checks: rubrics.join("\n"),
    lost_cases: JSON.stringify(given.shown.map((loss) => describeLoss(loss, redact)), null, 1),
  };
  const rewrites: Rewrite[] = [];
  const problems: string[] = [];
  for (let number = 1; number <= given.planned; number++) {
    await session.each([number], async () => {
      const changes = rewrites.map(({ change }) => change).join("\n");
      const { answer, problem } = await ask(caller, model, {
        instructions: INSTRUCTIONS,
        material: { ...material, already_proposed: changes || undefined },
        form: REWRITE,
        subject: `prompt ${number}`,
        salt: number,
      });
      if (answer) rewrites.push(answer);
      if (problem) problems.push(problem);
    });
  }
  return { rewrites, problems };
}

function requirePrompt({ name, prompt, spec }: System, plan: Plan): string {
  const problem = spec.recorded
    ? "only replays recorded answers, which no prompt can change. Name a system that can be called."
    : prompt === undefined
    ? "has no prompt to change. Give it a prompt or a prompt_file."
    : Object.keys(plan.spec.checks).length === 0
    ? "has no losses to learn from, since the run file has no checks. Add one."
    : plan.spec.draft!.prompts === 0 && "can get no proposal, since draft.prompts is 0. Raise it.";
  if (!problem) return prompt!;
  throw new ParityError("invalid_settings", `System ${quote(name)} ${problem}`, { name });
}

/** One family gives no bounds, so measuring takes two. */
function requireBothSides(drafting: readonly Case[], development: readonly Case[]): void {
  const all = families(development).length;
  const own = families(drafting).length;
  if (own >= 1 && all - own >= 2) return;
  throw new ParityError(
    "too_few_cases",
    "A prompt is drafted from some families of cases, and measured on others. Of " +
      `${count(all, "development family", "development families")} that the checks can grade, ` +
      `${own} fell to drafting, which needs 1, and ${all - own} to measuring, which needs 2. ` +
      "Add cases.",
    { families: all },
  );
}

function families(cases: readonly { family: string }[]): string[] {
  return [...new Set(cases.map(({ family }) => family))].sort();
}

/** So that a patch shows only what the drafter changed. */
function withLineEndsOf(prompt: string, proposal: string): string {
  const lines = proposal.trimEnd().toWellFormed().split(/\r?\n/);
  return lines.join(prompt.includes("\r\n") ? "\r\n" : "\n") +
    prompt.slice(prompt.trimEnd().length);
}

function findRepeat(
  proposal: string,
  prompt: string,
  earlier: readonly string[],
): DroppedPrompt | undefined {
  const isSame = (text: string): boolean => normalized(text) === normalized(proposal);
  if (isSame("")) return { reason: "empty", case: null };
  if (isSame(prompt)) return { reason: "unchanged", case: null };
  if (earlier.some(isSame)) return { reason: "repeated", case: null };
}
