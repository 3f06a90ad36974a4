import type { ScreenObjective } from "../../choose/screen/chances.ts";
import {
  type ScreeningOptions,
  screeningPolicy,
  type ScreeningRound,
  screeningRow,
  screeningSchedule,
  shortlist,
} from "../../choose/screen/screening.ts";
import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, option, warned } from "../../core/notice.ts";
import { checkOptions, requireNumber } from "../../core/options.ts";
import { byText } from "../../core/order.ts";
import { seededRandom, shuffled } from "../../core/random.ts";
import type { ScreenResult } from "../../results/runner.ts";
import { CALL_OPTIONS, type CallOptions, openSession } from "../calls/session.ts";
import { canScore, loadGrading } from "../grading/grading.ts";
import { loadPanel } from "../judge/panel.ts";
import { firstWordings } from "../plan/cases.ts";
import { loadPlan, loadSystems, openCases } from "../plan/plan.ts";
import type { RunFile } from "../plan/run_file_type.ts";
import { takeSnapshot } from "../run/snapshot.ts";
import { excludedChecks, troubleWarnings } from "../run/summary.ts";
import { type Contenders, loadContenders } from "./contenders.ts";
import { screeningEffort } from "./effort.ts";
import { handOver } from "./handover.ts";
import { Measurements } from "./measurements.ts";
import {
  loadProposals,
  remainingRows,
  removeOldPatches,
  screenPrompts,
} from "./proposed_prompts.ts";

const DEFAULT_MARGIN = 0.05;
/** Panels leave more pairs unsettled than checks leave ungraded. */
const MOST_UNSETTLED = 1 / 3;

/** Options for `screen`. With no objective, it is the cheapest within a margin of 0.05. */
export interface ScreenOptions extends CallOptions, ScreenObjective {
  /** Default: the run file's `incumbent` or, where the objective needs one, its first system. */
  incumbent?: string;
  /** Only these candidates. */
  systems?: readonly string[];
  /** Orders the cases, in place of the run file's. */
  seed?: string | number;
}

/**
 * Finds the candidate that best meets an objective on development cases, with few calls.
 * Prompts that `draft` proposed take part, and then only cases that played no part in them count.
 *
 * ```ts
 * import { screen } from "@parity-kit/parity/runner";
 *
 * const result = await screen("data/runner/run.yaml", { margin: 0.1, dryRun: true });
 * console.log(result.bill.calls);
 * ```
 */
export async function screen(
  runFile: string | RunFile,
  options: ScreenOptions = {},
): Promise<ScreenResult> {
  checkOptions("screen", options, [
    ...CALL_OPTIONS,
    "maxCost",
    "saving",
    "margin",
    "incumbent",
    "systems",
    "seed",
  ]);
  const plan = await loadPlan(runFile);
  const objective = checkObjective(options);
  const seed = String(options.seed ?? plan.spec.seed);
  const isJudged = Object.keys(plan.spec.checks).length === 0;
  if (isJudged && plan.spec.judges.length === 0) {
    throw new ParityError(
      "invalid_settings",
      "Screening needs a measure of quality. Add checks, or judges.",
    );
  }
  const { cases: open, heldOut } = openCases(plan, { developmentOnly: true });
  const proposals = await loadProposals(plan, open, options);
  const proposed = proposals.candidates.flatMap((candidate) => candidate.proposed);
  const needsOne = isJudged || proposed.length > 0 || objective.saving !== undefined ||
    objective.margin !== undefined;
  const incumbent = options.incumbent ?? (needsOne ? plan.incumbent : plan.spec.incumbent);
  if (incumbent !== undefined) await loadSystems(plan, [incumbent]);
  const sorted = firstWordings(proposals.cases).sort((a, b) => byText(a.id, b.id));
  const order = shuffled(sorted, seededRandom(seed));
  const contenders = await loadContenders(plan, order, {
    incumbent,
    systems: options.systems,
    proposed,
  });
  const systems = [...contenders.systems.values()];
  const grading = await loadGrading(plan, systems);
  const cases = order.filter((item) => isJudged || canScore(grading, item));
  if (cases.length === 0) {
    throw new ParityError(
      "invalid_settings",
      "No check can be evaluated on any case. `parity run --dry-run` says why.",
    );
  }
  const panel = isJudged ? await loadPanel(plan) : undefined;
  await using session = await openSession(plan, {
    command: "screen",
    callees: [...systems, ...grading.graders, ...panel?.judges ?? []],
    snapshot: {
      ...takeSnapshot(plan, { systems, cases, grading }),
      seed,
      objective,
      judges: panel?.judges.map(({ identity }) => identity),
      instructions: panel?.instructions,
    },
  }, options);

  const qualityMeasure = { grading, panel, incumbent: contenders.systems.get(incumbent!) };
  const seen = new Measurements(session, cases, qualityMeasure);
  const incumbentCost = incumbent === undefined ? undefined : contenders.listCost(incumbent);
  const rule = {
    cases: cases.length,
    objective,
    incumbent,
    seed,
    incumbentCost: incumbentCost || undefined,
    mostUnmeasured: isJudged ? MOST_UNSETTLED : undefined,
  };
  const prompts = await screenPrompts(session, proposals, {
    plan,
    runFile: typeof runFile === "string" ? runFile : undefined,
    seen,
    qualityMeasure,
    cases: cases.length,
  });
  if (!options.dryRun) await removeOldPatches(proposals, prompts);
  const listed = [
    ...contenders.listed.map((one) => ({
      ...one,
      isMeasured: prompts.some(({ candidate }) => candidate === one.name),
    })),
    ...prompts.flatMap(({ winner }) => winner === null ? [] : { name: winner, isMeasured: true }),
  ];
  const policy = options.dryRun ? dearestPath(contenders, rule) : screeningPolicy(listed, rule);
  const rounds: ScreeningRound[] = [];
  let step = policy.next();
  while (!step.done) {
    const round = step.value;
    rounds.push(round);
    await seen.extend(round.systems.map((name) => contenders.systems.get(name)!), round.cases);
    if (round.systems.some((name) => seen.of(name).length < round.cases)) break;
    step = policy.next(
      new Map(round.systems.map((name) => [name, seen.observed(name, round.cases)])),
    );
  }
  const isFinished = step.done &&
    (options.dryRun || prompts.length === proposals.candidates.length);
  const rows = step.done && isFinished
    ? step.value
    : [...seen.bySystem.keys()].map((name) =>
      screeningRow(name, "unfinished", seen.observed(name))
    );

  const trials = systems.flatMap(({ name }) => seen.trials(name));
  const real = options.dryRun ? [] : trials.filter(({ grade }) => !isJudged || !grade);
  return {
    kind: "screen",
    settings: {
      objective,
      incumbent: incumbent ?? null,
      measure: isJudged ? "judges" : "checks",
      seed,
    },
    denominators: { cases: cases.length, systems: systems.length, heldOut },
    rows: [...rows, ...remainingRows(rows, prompts, { seen, incumbent })],
    best: rows.find(({ outcome }) => outcome === "best")?.system ?? null,
    ...prompts.length > 0 && { prompts },
    rounds,
    ...screeningEffort(contenders, seen, cases.length),
    handover: options.dryRun
      ? null
      : await handOver(session, { plan, contenders, seen, rows, qualityMeasure, objective }),
    excludedChecks: excludedChecks(trials),
    bill: session.bill(),
    ...warned(session.warnings([
      cases.length < order.length &&
      notice(
        "cases_left_out",
        `Left out ${count(order.length - cases.length, "case")} on which no check can be ` +
          "evaluated.",
      ),
      ...proposals.warnings,
      ...troubleWarnings(real, {}),
    ])),
  };
}

function checkObjective({ maxCost, saving, margin }: ScreenObjective): ScreenObjective {
  if (maxCost !== undefined) requireNumber(option("maxCost"), maxCost, { least: 0 });
  if (saving !== undefined) {
    requireNumber(`${option("saving")}, a share such as 0.5,`, saving, { least: 0, most: 1 });
  }
  if (margin !== undefined) {
    requireNumber(`${option("margin")}, such as 0.05,`, margin, { least: 0, most: 1 });
  }
  const isOpen = (maxCost ?? saving ?? margin) === undefined;
  return isOpen ? { margin: DEFAULT_MARGIN } : { maxCost, saving, margin };
}

/** For a dry run: the rounds if the dearest contenders were to take every place. */
function* dearestPath(
  { listed: contenders, listCost }: Contenders,
  rule: ScreeningOptions,
): ReturnType<typeof screeningPolicy> {
  const byPrice = (a: string, b: string): number => (listCost(b) || 0) - (listCost(a) || 0);
  const listed = shortlist(contenders, rule);
  let live = listed.map(({ name }) => name);
  for (const { stage, cases, places } of screeningSchedule(rule.cases, listed.length)) {
    live = live.toSorted(byPrice).slice(0, places);
    if (stage === "efforts") {
      live.push(...listed.flatMap(({ name, efforts = [] }) => live.includes(name) ? efforts : []));
    }
    if (live.length === 0) break;
    yield {
      stage,
      cases,
      systems: rule.incumbent === undefined ? live : [rule.incumbent, ...live],
    };
  }
  return [];
}
