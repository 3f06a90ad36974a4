import type { CheckRow } from "../../analysis/compare/broken_checks.ts";
import { MAY_HIDE_LOSS } from "../../analysis/compare/non_inferiority.ts";
import type { Obstacle, RankResult, Standing } from "../../choose/rank/rank.ts";
import type { RankRow } from "../../choose/rank/rows.ts";
import { count, dollars, integer, percent, plain, series } from "../../core/format.ts";
import { rollup } from "../../core/order.ts";
import type { Tone } from "../../results/report.ts";
import type { SavedResult } from "../../results/saved_report.ts";
import { whatRatioShows } from "../cost/words.ts";
import type { HistoryEntry } from "../kind.ts";
import {
  boundsHeader,
  confidence,
  costChange,
  difference,
  differenceBounds,
  exactAmount,
  interval,
  leftOutNotes,
  rowHeader,
  score,
} from "../scores.ts";
import { type CellView, sentences, type TableView, tableView, type Wording } from "../wording.ts";
import { checkFinding, CHOICE_CELLS, largeFamilyFinding, scoreNote, wordScale } from "./choice.ts";

const OBSTACLES: Record<Obstacle, { text: string; tone: Tone; why: string }> = {
  inferior: { text: "inferior", tone: "bad", why: "shown worse by more than the margin" },
  broken_check: {
    text: "breaks a check",
    tone: "bad",
    why: "failing a check that the incumbent passes",
  },
  inconclusive: {
    text: "inconclusive",
    tone: "open",
    why: "not yet shown to be within the margin",
  },
  unmeasured_check: { text: "check missing", tone: "open", why: "unmeasured on a check" },
  cost_unknown: {
    text: "cost unknown",
    tone: "open",
    why: "within the margin, at an unknown cost",
  },
  not_cheaper: { text: "not cheaper", tone: "bad", why: "no cheaper" },
  saving_not_shown: {
    text: "saving unsure",
    tone: "open",
    why: "within the margin but not shown cheaper",
  },
};

/** Where a candidate stands, in a word or two. */
export function standingCell(standing: Standing, result: RankResult): { text: string; tone: Tone } {
  const { obstacle, system } = standing;
  if (obstacle) return { text: OBSTACLES[obstacle].text, tone: OBSTACLES[obstacle].tone };
  if (result.settings.asJudged) return { text: "passes as judged", tone: "open" };
  return { text: system === result.recommended ? "recommended" : "qualifies", tone: "good" };
}

/** A ranking in words. */
export function wordRank(result: RankResult): Wording {
  const { settings, standings, rows, checks } = result;
  const { deciding, candidates, alpha, sharedAlpha } = settings;
  const banks = new Set(rows.map((row) => row.bank));
  return {
    title: "Ranking",
    headline: headline(result),
    tone: result.recommended === null ? "open" : "good",
    findings: [
      ...tally(result),
      ...heldBack(result),
      ...checks.filter((check) => check.result !== "noise").slice(0, 3).map(checkFinding),
      ...rollup(
        standings.filter(({ cost }) => cost.ratio === null),
        ({ cost }) => cost.reason,
        (unknown, reason) =>
          `No saving can be claimed for ${series(unknown.map(({ system }) => system))}: ${reason}.`,
      ),
      ...largeFamilyFinding(rows.filter((row) => deciding.includes(row.bank))),
    ],
    tables: [...rankTables(result), ...checkTables(checks)],
    notes: [
      ...sentences(
        "This is exploration on development data. Only the gate decides, on cases that played no " +
          "part in the choice.",
        settings.asJudged &&
          "Human labels play no part in these bounds. `parity verdicts` corrects the " +
            "judges with them.",
        `The margin is ${plain(settings.margin)}. ${scoreNote(settings)}`,
        candidates.length > 1 &&
          `The ${integer(candidates.length)} candidates share an alpha of ` +
            `${plain(alpha)}, so each interval has ${confidence(sharedAlpha)}.`,
        banks.size > deciding.length &&
          `Quality and cost are judged on ${series(deciding)}. A candidate is also out if it is ` +
            "shown inferior on any other bank but frontier.",
        "A * marks the Pareto frontier: no other system is estimated to be both better " +
          "and cheaper.",
        checks.some((check) => check.result === "broken" && !check.hasRepeats) &&
          "With one trial per case, noise cannot be told from a break, so every lost case " +
            "counts. Repeats would tell them apart.",
      ),
      ...leftOutNotes(result.denominators),
    ],
    method: [
      "Each candidate is paired with the incumbent case by case, with bounds over " +
      "families at alpha divided by the number of candidates. The recommendation is the " +
      "cheapest per accepted task of those whose quality bound clears the margin, whose " +
      "cost ratio is shown below 1, and that fail no check of the incumbent's by more " +
      "than the noise between repeats.",
    ],
  };
}

function headline({ leader, standings, settings, incumbent }: RankResult): string {
  const margin = exactAmount(settings.margin, wordScale(settings));
  const best = standings.find(({ system }) => system === leader);
  if (!best) {
    return `Keep ${settings.incumbent}: no candidate is shown to be within ${margin} of it and ` +
      `cheaper${settings.asJudged ? ", as judged" : ""}` +
      (standings.some(({ obstacle }) => obstacle?.endsWith("check"))
        ? ", with its checks intact."
        : ".");
  }
  const on = incumbent.length > settings.deciding.length ? ` on ${series(settings.deciding)}` : "";
  const claim = `within ${margin} of ${settings.incumbent}${on} and ` +
    `${whatRatioShows(best.cost, " per accepted task")}`;
  return settings.asJudged
    ? `Keep ${settings.incumbent} for now. As judged, ${leader} is ${claim}, but it takes human ` +
      "labels or scored trials to show that."
    : `Take ${leader} to the gate: it is ${claim}.`;
}

/** What the table does not show: why a clear interval is not enough, and the leader's losses. */
function heldBack({ rows, settings: { deciding }, leader }: RankResult): string[] {
  const open = rows.filter((row) => row.reason && deciding.includes(row.bank));
  const hiding = rows.filter((row) => row.mayHideLoss && !deciding.includes(row.bank));
  const lost = rows.filter((row) => row.system === leader && row.result === "inferior");
  return [
    ...rollup(
      open,
      (row) => row.reason,
      (held, reason) =>
        `Holding back ${series([...new Set(held.map((row) => row.system))])}: ${reason}.`,
    ),
    ...hiding.map(({ system, bank }) => `On ${bank}, ${system} ${MAY_HIDE_LOSS}.`),
    ...lost.map((row) => `${leader} is inferior on ${row.bank}, which does not decide.`),
  ];
}

function tally({ standings, leader }: RankResult): string[] {
  const others = standings.filter(({ system }) => system !== leader);
  const groups = Map.groupBy(others, ({ obstacle }) => obstacle);
  const parts = [...groups].sort(([, a], [, b]) => b.length - a.length).map(([obstacle, members]) =>
    `${members.length > 1 ? `${integer(members.length)} are` : `${members[0].system} is`} ` +
    (obstacle ? OBSTACLES[obstacle].why : "as suitable but dearer")
  );
  const whom = count(others.length, leader === null ? "candidate" : "other candidate");
  if (parts.length > 1) return [`Of ${whom}, ${parts.join("; ")}.`];
  return parts.map((part) =>
    others.length === 1 ? `${part}.` : `${leader === null ? "All" : "The other"} ${part}.`
  );
}

function rankTables(result: RankResult): TableView[] {
  const { rows, settings, standings } = result;
  const scale = wordScale(settings);
  const signed = (value: number | null): string => difference(value, scale);
  const standingOf = new Map(standings.map((standing) => [standing.system, standing]));
  const byBank = Map.groupBy(rows, (row) => row.bank);
  const outcome = (row: RankRow): CellView => {
    const standing = standingOf.get(row.system)!;
    const cell = standingCell(standing, result);
    const isElsewhere = standing.bank !== null && standing.bank !== row.bank;
    return isElsewhere ? { ...cell, text: `${cell.text} on ${standing.bank}` } : cell;
  };
  return [...byBank].flatMap(([bank, members]) => {
    const base = result.incumbent.find((point) => point.bank === bank);
    const decides = settings.deciding.includes(bank);
    const name = (point: { system: string; onFrontier: boolean }): string =>
      point.system + (point.onFrontier ? " *" : "");
    const caption = (byBank.size > 1 ? `${rowHeader(settings.by)} ${bank}: against ` : "Against ") +
      (base
        ? `${name(base)} (score ${score(base.mean, scale)}, ${dollars(base.costPerAccepted)} per ` +
          "accepted task), cheapest first"
        : settings.incumbent);
    const cost = (row: RankRow): number => row.costPerAccepted ?? Infinity;
    return tableView(caption, members.toSorted((a, b) => cost(a) - cost(b) || 0), {
      Candidate: name,
      Change: (row) => signed(row.difference),
      [boundsHeader(settings.sharedAlpha)]: (row) => differenceBounds(row, scale),
      "Per accepted": (row) => dollars(row.costPerAccepted),
      Cost: (row) => costChange(row.costRatio),
      Outcome: decides ? outcome : (row) => CHOICE_CELLS[row.result],
    }, { isDetail: !decides });
  }).concat(tableView("Cost bounds and denominators", rows, {
    Candidate: (row) => row.system,
    [rowHeader(settings.by)]: byBank.size > 1 && ((row) => row.bank),
    "Cost change": (row) =>
      interval({ lower: row.costRatioLower, upper: row.costRatioUpper }, costChange),
    Cases: (row) => integer(row.cases),
    Families: (row) => integer(row.families),
    "Largest family": rows.some((row) => row.cases > row.families) &&
      ((row) => percent(row.largestFamilyShare)),
    "Held back because": rows.some((row) => row.reason) && ((row) => row.reason ?? ""),
  }, { isDetail: true }));
}

function checkTables(checks: readonly CheckRow[]): TableView[] {
  const cells: Record<CheckRow["result"], CellView> = {
    broken: { text: "broken", tone: "bad" },
    unmeasured: { text: "unmeasured", tone: "open" },
    noise: "within noise",
  };
  return tableView("Checks that the incumbent passes and a candidate does not", checks, {
    Candidate: (row) => row.system,
    Check: (row) => row.check,
    Cases: (row) => integer(row.result === "unmeasured" ? row.unmeasured : row.lost),
    Result: (row) => cells[row.result],
    "Such as": (row) => row.examples.join(", "),
  }, { isDetail: true });
}

/** A saved ranking in History: its leader. */
export function rankHistory({ rows, leader, recommended }: SavedResult): HistoryEntry {
  return {
    rows: rows.filter(({ system }) => system === leader).map((row) => ({ ...row, name: row.bank })),
    outcome: recommended !== null
      ? "recommended"
      : leader !== null
      ? "as_judged"
      : "keep_incumbent",
    cost: (row) => ({ ratio: row.costRatio, lower: row.costRatioLower, upper: row.costRatioUpper }),
  };
}
