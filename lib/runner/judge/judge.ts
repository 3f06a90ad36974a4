import { ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { rollup } from "../../core/order.ts";
import type { Result } from "../../core/result.ts";
import { type Bill, CALL_OPTIONS, type CallOptions, openSession } from "../calls/session.ts";
import { countCases } from "../plan/cases.ts";
import { loadPlan, openCases, systemsOf } from "../plan/plan.ts";
import type { RunFile } from "../plan/run_file_type.ts";
import { gridOf, inShuffledFamilies } from "../run/grid.ts";
import { snapshotOf } from "../run/snapshot.ts";
import { troubleWarnings } from "../run/summary.ts";
import { tableText } from "../run/table.ts";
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

/** The panel's verdicts on one candidate, counted in pairs of answers. */
export interface JudgeRow {
  candidate: string;
  pairs: number;
  better: number;
  same: number;
  worse: number;
  /** No majority, or an answer was missing. Never a tie. */
  unsettled: number;
  /** Went to the third judge. */
  escalated: number;
  /** Needed no judge: the answers were identical, or one had failed. */
  byRule: number;
}

/** What `judge` did, or in a dry run would do. */
export interface JudgeResult extends
  Result<
    "judge",
    { incumbent: string; judges: string[] },
    { cases: number; planned: number; finished: number; heldOut: number },
    JudgeRow
  > {
  /** The verdict table; `null` if no pair was judged. */
  file: string | null;
  bill: Bill;
}

/**
 * Shows each candidate's answers beside the incumbent's to a panel, unnamed and in both orders, and
 * writes a verdict table. Answers that `run` left in the journal are used; the rest are fetched.
 */
export async function judge(
  runFile: string | RunFile,
  options: JudgeOptions = {},
): Promise<JudgeResult> {
  checkOptions("judge", options, [...CALL_OPTIONS, "incumbent", "candidate", "limit", "evidence"]);
  const plan = await loadPlan(runFile);
  const [incumbent] = await systemsOf(plan, [options.incumbent ?? plan.incumbent]);
  const others = Object.keys(plan.spec.systems).filter((name) => name !== incumbent.name);
  const candidates = await systemsOf(plan, options.candidate ?? others);
  if (candidates.length === 0 || candidates.some(({ name }) => name === incumbent.name)) {
    throw new ParityError(
      "invalid_settings",
      `Judging needs a candidate other than the incumbent, ${incumbent.name}.`,
    );
  }
  const panel = await loadPanel(plan);
  const { cases: open, heldOut } = openCases(plan);
  const cases = inShuffledFamilies(open, plan.spec.seed, options.limit);
  const units = gridOf(candidates, cases, () => plan.spec.trials);
  const systems = [incumbent, ...candidates];
  await using session = await openSession(plan, {
    command: "judge",
    // The answers may all be paid for already, so a system's limits matter only once it is called.
    callees: [
      ...systems.map((one) => ({ ...one, problems: () => one.problems(false) })),
      ...panel.judges,
    ],
    snapshot: {
      ...snapshotOf(plan, { systems, cases }),
      judges: panel.judges.map(({ identity }) => identity),
      instructions: panel.instructions,
    },
  }, options);

  const { desk } = session;
  const ended: JudgedPair[] = [];
  let unrecorded = 0;
  await session.each(units, async (unit, i) => {
    const own = await runTrial(desk, { ...unit, system: incumbent });
    const other = own && await runTrial(desk, unit);
    if (!own || !other) return void unrecorded++;
    ended[i] = { incumbent: own, candidate: other, hearing: await panel.hear(desk, own, other) };
  });
  const pairs = desk.isDryRun ? [] : ended.filter(Boolean);

  const context = { panel, hasVariants: namesVariants(cases), evidence: options.evidence };
  const rows = pairs.flatMap((pair) => verdictRows(pair, context));
  const file = rows.length === 0 ? null : await session.write("verdicts.csv", tableText(rows));
  const failed = pairs.flatMap(({ hearing }) => hearing.votes.filter(({ problem }) => problem));
  return {
    kind: "judge",
    settings: { incumbent: incumbent.name, judges: panel.judges.map(({ name }) => name) },
    denominators: {
      cases: countCases(cases),
      planned: units.length - unrecorded,
      finished: pairs.length,
      heldOut,
    },
    rows: desk.isDryRun ? [] : candidates.map(({ name }) => judgeRowOf(name, pairs)),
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

function judgeRowOf(candidate: string, pairs: readonly JudgedPair[]): JudgeRow {
  const hearings = pairs.filter((pair) => pair.candidate.system.name === candidate)
    .map(({ hearing }) => hearing);
  const given = (wanted: string | null): number =>
    hearings.filter(({ verdict }) => verdict === wanted).length;
  return {
    candidate,
    pairs: hearings.length,
    better: given("better"),
    same: given("same"),
    worse: given("worse"),
    unsettled: given(null),
    escalated: hearings.filter(({ votes }) => votes.length > 4).length,
    byRule: hearings.filter(({ rule }) => rule).length,
  };
}
