import { listOf, ParityError, quote } from "../core/error.ts";
import { count } from "../core/format.ts";
import { type Notice, notice, option } from "../core/notice.ts";
import { findName } from "../core/suggest.ts";
import { type Codes, combine, firstItems } from "../table/codes.ts";
import { Labels } from "../table/columns.ts";
import { type Frame, labelColumn, numberColumn, pickRows } from "../table/frame.ts";
import { refuseLookalikesIn } from "../table/lookalikes.ts";
import { nameAfter, nameBefore } from "../trials/check/run_names.ts";
import { requireSystem } from "../trials/pairing/arms.ts";
import { type ReadFile, systemsIn } from "./name_systems.ts";

/** The codes of the chosen system once it is renamed. */
const BEFORE = 1;
const AFTER = 2;

/** What grading adds to a response, besides its score. */
const GRADE_COLUMN = /^(status|accepted|adverse_found|grader_reason|(check|reason)\..*)$/;

/** Two inputs that are two runs of one system. */
export interface TwoRuns {
  /** Its names before and after. */
  names: [string, string];
  /** The rows of those two, where the inputs hold other systems as well. */
  pick(frame: Frame): Frame;
  warnings: Notice[];
}

/**
 * Renames a system that two unnamed inputs have both run on the same cases, as before and after.
 * Other inputs are left to be joined: those that share no case or number their trials apart and,
 * unless `candidate` alone chooses a system, those of several systems that number no trials.
 */
export function nameTwoRuns(
  frame: Frame,
  files: readonly ReadFile[],
  { incumbent, candidate }: { incumbent?: string; candidate?: unknown },
): TwoRuns | undefined {
  const inputs = [...Map.groupBy(files, ({ input }) => input)];
  if (inputs.length !== 2 || inputs.some(([{ system }]) => system !== undefined)) return undefined;
  const [first, second] = inputs.map(([{ path }, own]) => (
    { path, start: own[0].start, end: own.at(-1)!.end, tasks: own.map(({ log }) => log?.task) }
  ));
  const systems = labelColumn(frame, "system")!;
  const all = systemsIn(systems, { start: 0, end: frame.length });
  const later = systemsIn(systems, second);
  const shared = systemsIn(systems, first).filter((name) => later.includes(name));
  const isOtherTask = [...first.tasks, ...second.tasks].every(Boolean) &&
    !first.tasks.some((task) => second.tasks.includes(task));
  if (shared.length === 0 || isOtherTask || !repeatsTrials(frame, second.start)) return undefined;

  const chosen = incumbent === undefined && typeof candidate === "string" ? candidate : undefined;
  const isChosen = chosen !== undefined && findName(shared, chosen) !== undefined;
  if (all.length > 1 && !isChosen && !frame.columns.has("trial")) return undefined;
  if (incumbent !== undefined || (chosen === undefined && shared.length > 1)) {
    throw new ParityError(
      "ambiguous_input",
      `${first.path} and ${second.path} are two runs of ${listOf(shared)} on the same cases. ` +
        `Choose the one to compare with its earlier self: ${option("candidate", "NAME")}` +
        (incumbent === undefined ? "." : `, with no ${option("incumbent")}.`) +
        " To compare two systems with each other, give one run, or name the runs, as in " +
        `old=${first.path} new=${second.path}: their systems are then old/${shared[0]} and so on.`,
      { systems: shared },
    );
  }
  refuseLookalikesIn(frame, systems);
  const system = requireSystem(shared, chosen ?? shared[0], option("candidate"));

  const names: TwoRuns["names"] = [nameBefore(system), nameAfter(system)];
  const renamed = renameRuns(systems, { system, names, split: second.start });
  frame.columns.set("system", renamed);
  const rows = Int32Array.from(renamed.codes.keys()).filter((row) => renamed.codes[row] <= AFTER);
  const others = all.filter((name) => name !== system);
  const leftOut = `Only ${quote(system)} is in both runs, so these are left out: ` +
    `${listOf(others)}.`;
  return {
    names,
    pick: (whole) => others.length === 0 ? whole : pickRows(whole, rows),
    warnings: [
      ...others.length > 0 && !isChosen ? [notice("systems_left_out", leftOut, { others })] : [],
      ...reconcileReplays(frame, renamed),
    ],
  };
}

/** Whether a row from `split` on is the same attempt at the same trial as a row before it. */
function repeatsTrials(frame: Frame, split: number): boolean {
  const keys = combineColumns(frame, ["system", "variant", "trial", "attempt"]);
  const firstRow = firstItems(keys);
  return keys.codes.subarray(split).some((key) => firstRow[key] < split);
}

/** The other systems' runs are kept apart too, so that merging logs does not find repeats. */
function renameRuns(
  { codes, values }: Labels,
  { system, names, split }: { system: string; names: readonly string[]; split: number },
): Labels {
  const renamed = [null, ...names];
  const codeBefore = values.map((value) =>
    value === null
      ? 0
      : value === system
      ? BEFORE
      : renamed.push(nameBefore(`${value}`), nameAfter(`${value}`)) - 2
  );
  const recoded = codes.map((code, row) => code && codeBefore[code] + Number(row >= split));
  return new Labels("system", recoded, renamed);
}

/**
 * A response in both runs was replayed, so it shows no change in the system. If the checks or
 * graders have changed, it gets its later grade in both runs. Ids alone are not trusted that far:
 * they may be made up, and would then hide every loss.
 */
function reconcileReplays(frame: Frame, runs: Labels): Notice[] {
  const replays = findReplays(frame, runs);
  if (replays.length === 0) return [];
  const scores = numberColumn(frame, "score")!;
  const hashes = ["criteria_hash", "scorer_hash"].flatMap((name) => labelColumn(frame, name) ?? []);
  const grades = [...frame.columns.keys()].filter((name) => GRADE_COLUMN.test(name))
    .map((name) => labelColumn(frame, name)!);
  let regraded = 0;
  for (const [before, after] of replays) {
    if (hashes.every(({ codes }) => codes[before] === codes[after])) continue;
    regraded++;
    scores[before] = scores[after];
    for (const { codes } of grades) codes[before] = codes[after];
  }
  const text = `${count(replays.length, "response is", "responses are")} the same in both runs, ` +
    "replayed and not asked for again." +
    (regraded > 0 ? " The grading has changed, so each has its later grade in both." : "");
  return [notice("same_responses", text, { replayed: replays.length, regraded })];
}

/** The rows, before and after, of each response to a case that both runs have. */
function findReplays(frame: Frame, runs: Labels): [number, number][] {
  const responses = labelColumn(frame, "response_id");
  if (!responses) return [];
  const keys = combineColumns(frame, ["variant", "trial", "attempt", "response_id"]);
  const rowBefore = new Int32Array(keys.count).fill(-1);
  const replays: [number, number][] = [];
  keys.codes.forEach((key, row) => {
    if (responses.codes[row] === 0) return;
    if (runs.codes[row] === BEFORE) rowBefore[key] = row;
    else if (runs.codes[row] === AFTER && rowBefore[key] >= 0) replays.push([rowBefore[key], row]);
  });
  return replays;
}

/** Numbers each case with its values in these columns. */
function combineColumns(frame: Frame, names: readonly string[]): Codes {
  return names.reduce<Codes>(
    (keys, name) => combine(keys, labelColumn(frame, name)),
    labelColumn(frame, "case_id")!,
  );
}
