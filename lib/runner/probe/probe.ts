import { dirname, relative, resolve } from "node:path";
import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, option, warned } from "../../core/notice.ts";
import type { ProbeRow } from "../../gate/records.ts";
import { hashFile, hashJson } from "../../io/hash.ts";
import type { RunResult } from "../../results/runner.ts";
import { openLedger } from "../../study/ledger/file.ts";
import { entriesWithType } from "../../study/ledger/state.ts";
import { parseTranscript } from "../../trials/transcript.ts";
import type { Reply } from "../calls/call.ts";
import { openSession, type Session } from "../calls/session.ts";
import { studyLedger } from "../calls/study_ledger.ts";
import { isConversation } from "../conversations/with_conversations.ts";
import { canScore, type Grading, loadGrading } from "../grading/grading.ts";
import { type Case, firstWordings } from "../plan/cases.ts";
import { loadSystems, openCases, type Plan } from "../plan/plan.ts";
import { inShuffledFamilies, planUnits } from "../run/grid.ts";
import type { RunOptions } from "../run/scope.ts";
import { takeSnapshot } from "../run/snapshot.ts";
import { excludedChecks, summarizeSystem, troubleWarnings } from "../run/summary.ts";
import type { Trial } from "../run/trial.ts";
import { compareWithBlind, type ProbedCase } from "./blind_comparison.ts";

/** One-sided, for all systems together. */
const ALPHA = 0.05;
const NO_QUESTION = "(The request is not shown. Give your best answer all the same.)";

const NOT_WITH_PROBE = {
  study: option("study"),
  by: option("by"),
  stopForHarm: option("stopForHarm"),
  trials: option("trials"),
  evidence: option("evidence"),
} as const;

/**
 * Asks each system the development cases with the question removed, grades the answers against the
 * real cases, and compares them with blind guesses. A study's ledger gets the result, for `freeze`.
 */
export async function probe(plan: Plan, options: RunOptions): Promise<RunResult> {
  const [, conflict] = Object.entries(NOT_WITH_PROBE).find(([key]) => Object(options)[key]) ?? [];
  if (conflict) {
    throw new ParityError(
      "conflicting_options",
      `A probe asks each development case once and writes no table, so leave out ${conflict}.`,
    );
  }
  const all = await loadSystems(plan, options.systems);
  const systems = all.filter(({ spec }) => !spec.recorded);
  const grading = await loadGrading(plan, systems);
  const { cases: open, heldOut } = openCases(plan, { developmentOnly: true });
  const firsts = firstWordings(open);
  // In a whole conversation, each step's history holds the answers to the steps before it.
  const fit = firsts.filter((item) => canScore(grading, item) && !isConversation(item));
  if (systems.length === 0 || fit.length === 0) {
    throw new ParityError(
      "nothing_to_do",
      systems.length === 0
        ? "Recorded answers cannot be asked again, so there is no system to probe."
        : "A probe needs development cases that a check scores, and that are no whole " +
          "conversation.",
    );
  }
  const cases = inShuffledFamilies(fit, plan.spec.seed, options.limit);
  const units = planUnits(systems, cases, () => 1);
  await using session = await openSession(plan, {
    command: "run",
    callees: [...systems, ...grading.graders],
    snapshot: { ...takeSnapshot(plan, { systems, cases, grading }), probe: NO_QUESTION },
  }, options);

  const { caller } = session;
  const ended: Trial[] = [];
  await session.each(units, async (unit, i) => {
    const attempts = await unit.system.answer(caller, withoutQuestion(unit.item), unit.trial);
    const { reply, failure } = attempts.at(-1)!;
    const grade = failure ? undefined : await grading.grade(caller, unit.item, reply!);
    ended[i] = { ...unit, attempts, grade };
  });
  const trials = ended.filter(Boolean);
  const rows: ProbeRow[] = [];
  for (const system of systems) {
    const own = trials.filter((trial) => trial.system === system);
    const probed = await gradeGuesses(session, grading, own);
    rows.push({ system: system.name, ...compareWithBlind(probed, ALPHA / systems.length) });
  }
  const isWhole = !caller.isDryRun && !caller.halted;
  if (isWhole) await recordProbe(plan, rows);

  const finished = caller.isDryRun ? [] : trials;
  const { criteriaHash, scorerHash } = grading;
  return {
    kind: "run",
    settings: { incumbent: plan.incumbent, study: null, criteriaHash, scorerHash },
    denominators: {
      cases: cases.length,
      wordings: cases.length,
      planned: units.length,
      finished: finished.length,
      heldOut,
    },
    rows: caller.isDryRun
      ? []
      : await Promise.all(systems.map((system) => summarizeSystem(system, trials, true))),
    probe: isWhole ? rows : [],
    file: null,
    previous: null,
    excludedChecks: excludedChecks(trials),
    bill: session.bill(),
    ...warned(session.warnings([
      ...all.filter(({ spec }) => spec.recorded).map(({ name }) =>
        notice("not_probed", `${name} is recorded, so it cannot be probed.`, { name })
      ),
      fit.length < firsts.length &&
      notice(
        "cases_left_out",
        `Left out ${count(firsts.length - fit.length, "case")}: whole conversations, and cases ` +
          "that no check scores.",
      ),
      ...troubleWarnings(finished, {}),
    ])),
  };
}

/** A conversation keeps its system prompt, tools and settings, and loses every other message. */
function withoutQuestion(item: Case): Case {
  const turns = parseTranscript(item.input);
  const request = turns && JSON.parse(item.input);
  const input = !turns ? NO_QUESTION : JSON.stringify({
    ...Array.isArray(request) ? {} : { ...request, system: undefined, history: undefined },
    messages: [
      ...turns.filter(({ role }) => role === "system"),
      { role: "user", content: NO_QUESTION },
    ],
  });
  return { ...item, input, fields: { ...item.fields, input } };
}

/**
 * Grades three answers that know nothing of the case: the commonest key, the system's commonest
 * answer, and its answer to a case far off in the shuffle. The last is as good as its own, under
 * any check, unless something tells it which case it has.
 */
async function gradeGuesses(
  session: Session,
  grading: Grading,
  trials: readonly Trial[],
): Promise<ProbedCase[]> {
  const scored = trials.filter(({ grade }) => typeof grade?.score === "number");
  const replies = scored.map(({ attempts }) => attempts.at(-1)!.reply!);
  const keys = scored.flatMap(({ item }): Reply[] =>
    item.fields.expected === undefined ? [] : [{ status: "ok", text: item.fields.expected }]
  );
  const constants = [commonest(keys), commonest(replies)].filter((reply) => reply !== undefined);
  const probed: ProbedCase[] = [];
  await session.each(scored, async ({ item, grade }, i) => {
    const another = replies[(i + Math.floor(replies.length / 2)) % replies.length];
    const scores: (number | null)[] = [];
    for (const reply of [...constants, another]) {
      scores.push((await grading.grade(session.caller, item, reply)).score);
    }
    if (scores.at(-1) === null) return;
    // A key is not always in the form of an answer, and one that a check cannot read is wrong.
    const guesses = scores.map((score) => score ?? 0);
    probed[i] = { family: item.family, score: grade!.score!, guesses };
  });
  return probed.filter(Boolean);
}

function commonest(replies: readonly Reply[]): Reply | undefined {
  const alike = [...Map.groupBy(replies, ({ text }) => text).values()];
  return alike.sort((a, b) => b.length - a.length)[0]?.[0];
}

/** Unless the ledger's latest probe is this very one. */
async function recordProbe(plan: Plan, rows: ProbeRow[]): Promise<void> {
  const path = await studyLedger(plan);
  if (path === undefined) return;
  const files: Record<string, string> = {};
  for (const file of plan.sources.used) {
    if (file === resolve(plan.sources.folder, plan.spec.cases!)) continue;
    files[relative(dirname(path), await Deno.realPath(file))] = await hashFile(file);
  }
  await using ledger = await openLedger(path);
  const last = entriesWithType(ledger.entries, "probe").at(-1);
  if (last && hashJson([last.rows, last.files]) === hashJson([rows, files])) return;
  await ledger.append({ type: "probe", rows, files }, new Date().toISOString());
}
