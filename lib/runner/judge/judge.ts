import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { rollup } from "../../core/order.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import type { JudgedCandidate, JudgeResult } from "../../results/runner.ts";
import { RUN_OUTPUT } from "../../study/run_terms.ts";
import { CALL_OPTIONS, type CallOptions, openSession } from "../calls/session.ts";
import { countCases } from "../plan/cases.ts";
import { loadPlan, loadSystems, openCases } from "../plan/plan.ts";
import type { RunFile } from "../plan/run_file_type.ts";
import { inShuffledFamilies, planUnits } from "../run/grid.ts";
import { takeSnapshot } from "../run/snapshot.ts";
import { troubleWarnings } from "../run/summary.ts";
import { namesVariants, runTrial } from "../run/trial.ts";
import { loadPanel } from "./panel.ts";
import { type JudgedPair, verdictRows } from "./verdict_rows.ts";

/** Options for `judge`. */
export interface JudgeOptions extends CallOptions {
  /** Default: the run file's `incumbent`, or else its first system. */
  incumbent?: string;
  /** Default: every other system. */
  candidate?: readonly string[];
  /** Only this many cases, drawn by the seed. */
  limit?: number;
  /** Put the request, both answers and the judges' reasons in the verdict table. */
  evidence?: boolean;
}

/**
 * Shows each candidate's answers beside the incumbent's to a panel, unnamed and in both orders, and
 * writes a verdict table. Answers that `run` left in the journal are used; the rest are fetched.
 *
 * ```ts
 * import { judge } from "@parity-kit/parity/runner";
 *
 * const result = await judge({
 *   version: 1,
 *   cases: "data/runner/cases.csv",
 *   systems: { large: { model: "openai/gpt-5" }, small: { model: "openai/gpt-5-mini" } },
 *   judges: ["anthropic/claude-sonnet-4-5", "google/gemini-2.5-pro"],
 * }, { dryRun: true });
 * console.log(result.bill.calls);
 * ```
 */
export async function judge(
  runFile: string | RunFile,
  options: JudgeOptions = {},
): Promise<JudgeResult> {
  checkOptions("judge", options, [...CALL_OPTIONS, "incumbent", "candidate", "limit", "evidence"]);
  const plan = await loadPlan(runFile);
  const [incumbent] = await loadSystems(plan, [options.incumbent ?? plan.incumbent]);
  const others = Object.keys(plan.spec.systems).filter((name) => name !== incumbent.name);
  const candidates = await loadSystems(plan, options.candidate ?? others);
  if (candidates.length === 0 || candidates.some(({ name }) => name === incumbent.name)) {
    throw new ParityError(
      "invalid_settings",
      `Judging needs a candidate other than the incumbent, ${incumbent.name}.`,
    );
  }
  const panel = await loadPanel(plan);
  const { cases: open, heldOut } = openCases(plan);
  const cases = inShuffledFamilies(open, plan.spec.seed, options.limit);
  const units = planUnits(candidates, cases, () => plan.spec.trials);
  const systems = [incumbent, ...candidates];
  await using session = await openSession(plan, {
    command: "judge",
    // The answers may all be paid for already, so a system's limits matter only once it is called.
    callees: [
      ...systems.map((one) => ({ ...one, problems: () => one.problems(false) })),
      ...panel.judges,
    ],
    snapshot: {
      ...takeSnapshot(plan, { systems, cases }),
      judges: panel.judges.map(({ identity }) => identity),
      instructions: panel.instructions,
    },
  }, options);

  const { caller } = session;
  const ended: JudgedPair[] = [];
  let unrecorded = 0;
  await session.each(units, async (unit, i) => {
    const own = await runTrial(caller, { ...unit, system: incumbent });
    const other = own && await runTrial(caller, unit);
    if (!own || !other) return void unrecorded++;
    ended[i] = {
      incumbent: own,
      candidate: other,
      decision: await panel.compare(caller, own, other),
    };
  });
  const pairs = caller.isDryRun ? [] : ended.filter(Boolean);

  const context = { panel, hasVariants: namesVariants(cases), evidence: options.evidence };
  const rows = pairs.flatMap((pair) => verdictRows(pair, context));
  const file = rows.length === 0 ? null : await session.write(RUN_OUTPUT.verdicts, toCsv(rows));
  const failed = pairs.flatMap(({ decision }) => decision.votes.filter(({ problem }) => problem));
  return {
    kind: "judge",
    settings: { incumbent: incumbent.name, judges: panel.judges.map(({ name }) => name) },
    denominators: {
      cases: countCases(cases),
      planned: units.length - unrecorded,
      finished: pairs.length,
      heldOut,
    },
    rows: caller.isDryRun ? [] : candidates.map(({ name }) => summarizePairs(name, pairs)),
    file,
    bill: session.bill(),
    ...warned(session.warnings([
      unrecorded > 0 &&
      notice(
        "no_recorded_answer",
        `${count(unrecorded, "pair lacks", "pairs lack")} a recorded answer.`,
        { unrecorded },
      ),
      ...troubleWarnings(pairs.flatMap((pair) => [pair.incumbent, pair.candidate]), options),
      ...rollup(
        failed,
        ({ judge }) => judge,
        (votes) =>
          notice(
            "missing_verdicts",
            `${count(votes.length, "verdict is", "verdicts are")} missing (${votes[0].problem}).`,
          ),
      ),
    ])),
  };
}

function summarizePairs(candidate: string, pairs: readonly JudgedPair[]): JudgedCandidate {
  const decisions = pairs.filter((pair) => pair.candidate.system.name === candidate)
    .map(({ decision }) => decision);
  const given = (wanted: string | null): number =>
    decisions.filter(({ verdict }) => verdict === wanted).length;
  return {
    candidate,
    pairs: decisions.length,
    better: given("better"),
    same: given("same"),
    worse: given("worse"),
    unsettled: given(null),
    escalated: decisions.filter(({ votes }) => votes.length > 4).length,
    byRule: decisions.filter(({ rule }) => rule).length,
  };
}
