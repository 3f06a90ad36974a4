import { orNull } from "../../core/result.ts";
import { seededRandom } from "../../core/random.ts";
import {
  bestStanding,
  meanStanding,
  type Observed,
  qualifies,
  type ScreenObjective,
  winningChances,
} from "./chances.ts";

/** A model, a prompt or both. */
export interface Contender {
  name: string;
  /** The least that a call could cost at list prices, if that is known. */
  leastCost?: number;
  /** The names of the same system at other reasoning efforts. */
  efforts?: readonly string[];
  /** It has met every case already, so it stays to the end and takes no place. */
  isMeasured?: boolean;
}

/** What `screeningPolicy` needs to know. */
export interface ScreeningOptions {
  /** How many development cases there are. The caller puts them in a seeded shuffle. */
  cases: number;
  objective: ScreenObjective;
  /** Runs every round. An objective with a saving or a margin needs it. */
  incumbent?: string;
  /** What a call of the incumbent is expected to cost, for the shortlist. */
  incumbentCost?: number;
  /** A system with a larger share of its cases unmeasured cannot be picked. Default: 0.1. */
  mostUnmeasured?: number;
  seed: number | string;
}

/** The next thing to measure: each of these systems on the first `cases` cases. */
export interface ScreeningRound {
  stage: "try" | "narrow" | "efforts" | "finish";
  systems: string[];
  cases: number;
}

/** How far one system came, and why no further. */
export interface ScreeningRow {
  system: string;
  outcome:
    | "best"
    | "finalist"
    | "incumbent"
    | "misses_objective"
    | "outscored"
    | "priced_out"
    | "barred"
    | "no_better"
    | "unmeasured"
    | "unfinished";
  cases: number;
  quality: number | null;
  costPerCall: number | null;
}

type Outcome = ScreeningRow["outcome"];

/** The share of the cases in each round, and the share of the contenders that may enter it. */
const ROUNDS = [
  { stage: "try", cases: 0.1, contenders: 1 },
  { stage: "narrow", cases: 0.2, contenders: 0.56 },
  { stage: "efforts", cases: 0.4, contenders: 0.33 },
  { stage: "finish", cases: 0.7, contenders: 0.2 },
  { stage: "finish", cases: 1, contenders: 0.125 },
] as const;
/** The share of its cases that a system may leave without a score, and still be picked. */
export const MOST_UNMEASURED = 0.1;
const FEWEST_CASES = 12;
const FEWEST_PLACES = 3;
/** Under this chance of winning, a system gives up its place even if nobody else wants it. */
const HOPELESS = 0.001;

/** The rounds for this many cases and contenders, with the most systems that each can hold. */
export function screeningSchedule(
  cases: number,
  contenders: number,
): { stage: ScreeningRound["stage"]; cases: number; places: number }[] {
  return ROUNDS.map((round) => ({
    stage: round.stage,
    cases: Math.min(cases, Math.max(FEWEST_CASES, Math.round(round.cases * cases))),
    places: Math.min(contenders, Math.max(FEWEST_PLACES, Math.ceil(round.contenders * contenders))),
  }));
}

/** The contenders whose list price alone does not rule them out. */
export function shortlist(
  contenders: readonly Contender[],
  { objective, incumbentCost = Infinity }: Pick<ScreeningOptions, "objective" | "incumbentCost">,
): Contender[] {
  const { maxCost = Infinity, saving } = objective;
  const cap = Math.min(maxCost, saving === undefined ? Infinity : (1 - saving) * incumbentCost);
  return contenders.filter(({ leastCost = 0, isMeasured }) => isMeasured || !(leastCost > cap));
}

/**
 * Staged screening by successive elimination. It yields each round, is handed what the round's
 * systems have shown on all their cases so far, and returns a row per system that it considered.
 */
export function* screeningPolicy(
  contenders: readonly Contender[],
  options: ScreeningOptions,
): Generator<ScreeningRound, ScreeningRow[], ReadonlyMap<string, Observed>> {
  const { cases, objective, incumbent } = options;
  const random = seededRandom(`screening ${options.seed}`);
  const listed = shortlist(contenders, options);
  const efforts = new Map(listed.map(({ name, efforts = [] }) => [name, efforts]));
  const measured = listed.filter(({ isMeasured }) => isMeasured).map(({ name }) => name);
  const seen = new Map<string, Observed>();
  const outcomes = new Map<string, Outcome>(contenders.map(({ name }) => [name, "priced_out"]));

  let live = listed.map(({ name }) => name);
  for (const { stage, cases: upTo, places } of screeningSchedule(cases, listed.length)) {
    if (stage !== "try") {
      for (const name of live) {
        outcomes.set(name, findShortfall(name, seen, options) ?? "outscored");
      }
      // A system with many gaps takes only a spare place, so that it pushes no sound one out.
      const patchy = live.filter((name) => isPatchy(seen.get(name)!, options));
      const sound = live.filter((name) => !patchy.includes(name));
      const chances = sound.length === 0 ? [] : winningChances(
        sound.map((name) => seen.get(name)!),
        { cases, objective, incumbent: seen.get(incumbent!), random },
      );
      const hopeful = sound.map((name, i) => ({ name, chance: chances[i] }))
        .filter(({ chance }) => chance >= HOPELESS)
        .sort((a, b) => b.chance - a.chance).map(({ name }) => name);
      // With no hope at its default effort, a good model may still qualify at another.
      const quality = (name: string): number => meanStanding(seen.get(name)!).quality || 0;
      const spare = [
        ...stage === "finish" ? [] : sound.filter((name) => efforts.get(name)!.length > 0),
        ...patchy.filter((name) => !isPatchy(seen.get(name)!, options, cases)),
      ].sort((a, b) => quality(b) - quality(a));
      const rivals = [...new Set([...hopeful, ...spare])].filter((name) =>
        !measured.includes(name)
      );
      live = [...measured, ...rivals.slice(0, places)];
    }
    if (stage === "efforts") live = live.flatMap((name) => [name, ...efforts.get(name)!]);
    if (live.length === 0) break;
    const systems = incumbent === undefined ? live : [incumbent, ...live];
    const shown = yield { stage, systems, cases: upTo };
    for (const name of systems) seen.set(name, shown.get(name)!);
  }

  for (const name of live) outcomes.set(name, findShortfall(name, seen, options) ?? "finalist");
  const finalists = live.filter((name) => outcomes.get(name) === "finalist");
  const base = seen.get(incumbent!);
  const standings = finalists.map((name) => meanStanding(seen.get(name)!, "candidate"));
  const best = finalists[bestStanding(standings, objective, base && meanStanding(base))];
  if (best !== undefined) outcomes.set(best, "best");
  if (base) outcomes.set(incumbent!, "incumbent");

  return [...outcomes].map(([name, outcome]) => screeningRow(name, outcome, seen.get(name)))
    .sort((a, b) =>
      Number(b.outcome === "best") - Number(a.outcome === "best") || b.cases - a.cases ||
      (b.quality ?? -1) - (a.quality ?? -1)
    );
}

/** Why a system would not be picked on what has been seen, whatever its rivals do. */
function findShortfall(
  name: string,
  seen: ReadonlyMap<string, Observed>,
  options: ScreeningOptions,
): Outcome | undefined {
  const { maxCost, saving, margin } = options.objective;
  const own = seen.get(name)!;
  const base = seen.get(options.incumbent!);
  const isUnknown = isPatchy(own, options) ||
    (margin !== undefined && isPatchy(base!, options)) ||
    (saving !== undefined && Number.isNaN(meanStanding(base!).cost)) ||
    ((maxCost ?? saving ?? margin) !== undefined && Number.isNaN(meanStanding(own).cost));
  if (isUnknown) return "unmeasured";
  const isFit = qualifies(
    meanStanding(own, "candidate"),
    options.objective,
    base && meanStanding(base, "incumbent"),
  );
  return isFit ? undefined : "misses_objective";
}

/** Whether the gaps so far are too many for this many cases. */
function isPatchy(
  { quality }: Observed,
  { mostUnmeasured = MOST_UNMEASURED }: ScreeningOptions,
  cases = quality.length,
): boolean {
  return quality.filter(Number.isNaN).length > mostUnmeasured * cases;
}

/** A system's row, from what was seen of it. */
export function screeningRow(
  system: string,
  outcome: ScreeningRow["outcome"],
  observed: Observed = { quality: [], cost: [] },
): ScreeningRow {
  const { quality, cost } = meanStanding(observed);
  const cases = observed.quality.length;
  return { system, outcome, cases, quality: orNull(quality), costPerCall: orNull(cost) };
}
