import { MAY_HIDE_LOSS } from "../../analysis/compare/non_inferiority.ts";
import type { Obstacle, RankResult } from "../../choose/rank/rank.ts";
import { count, integer, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { rollup } from "../../core/order.ts";
import type { SavedResult } from "../../results/saved_report.ts";
import { whatRatioShows } from "../cost/words.ts";
import type { HistoryEntry } from "../kind.ts";
import {
  costChange,
  difference,
  exactAmount,
  groupNoun,
  leftOutNotes,
  shownSide,
  whatBoundsShow,
} from "../scores.ts";
import { sentences, type Wording } from "../wording.ts";
import {
  checkFinding,
  confidenceNote,
  EXPLORATORY_NOTE,
  largeFamilyFinding,
  marginNote,
  scoreNote,
  titleNames,
} from "./choice.ts";
import { type RankSummary, rankSummary } from "./summary.ts";
import { rankTables } from "./tables.ts";

/** Each obstacle, after "is" or "are". */
const OBSTACLES: Record<Obstacle, string> = {
  inferior: "worse by more than the margin",
  broken_check: "ruled out by a check",
  inconclusive: "not yet shown to be within the margin",
  unmeasured_check: "missing a check's results",
  cost_unknown: "within the margin at an unknown cost",
  not_cheaper: "not cheaper",
  saving_not_shown: "within the margin but not surely cheaper",
};

/** A ranking in words. */
export function wordRank(result: RankResult): Wording {
  const { settings, rows, checks } = result;
  const summary = rankSummary(result);
  return {
    title: "Ranking",
    subject: `Ranking: ${titleNames(settings.candidates, "candidate")} against ` +
      settings.incumbent,
    headline: headline(result, summary),
    tone: result.recommended === null ? "open" : "good",
    findings: [
      ...bestHopeFinding(result, summary),
      ...leaderLosses(result, summary),
      ...tally(summary),
      ...heldBack(result),
      ...checks.filter((check) => check.result !== "noise").slice(0, 3).map(checkFinding),
      ...unknownCosts(summary),
      ...largeFamilyFinding(rows.filter((row) => settings.deciding.includes(row.bank))),
      ...bankFinding(result, summary),
    ],
    tables: rankTables(result, summary),
    notes: [
      ...sentences(
        `${marginNote(settings.margin, summary.unit)} ${scoreNote(settings)}`,
        confidenceNote(settings.alpha, settings.candidates.length, "candidate"),
        settings.asJudged &&
          "Human labels play no part in these bounds. `parity verdicts` corrects the " +
            "judges with them.",
        checks.some((check) => check.result === "broken" && !check.hasRepeats) &&
          "With one trial per case, noise cannot be told from a break, so every lost case " +
            "counts. Repeats would tell them apart.",
        EXPLORATORY_NOTE,
      ),
      ...leftOutNotes(result.denominators),
    ],
    method: [
      "Each candidate is paired with the incumbent case by case, and the chance of a wrong " +
      "call is divided equally among the candidates. The recommendation is the cheapest per " +
      "accepted task of those whose bound on quality clears the margin, whose bound on cost " +
      "shows a saving, and that fail no check of the incumbent's by more than the noise " +
      "between repeats.",
    ],
  };
}

function headline({ settings }: RankResult, summary: RankSummary): string {
  const { unit, banks, hasCosts, candidates, leader } = summary;
  const { incumbent, deciding, asJudged } = settings;
  const margin = exactAmount(settings.margin, unit);
  if (!leader) {
    if (!hasCosts && candidates.some(({ obstacle }) => obstacle === "cost_unknown")) {
      return `Keep ${incumbent} for now: without costs, no candidate can be shown to be cheaper.`;
    }
    const isCheckAtFault = candidates.some(({ obstacle }) => obstacle?.endsWith("check"));
    return `Keep ${incumbent}: no candidate is shown to be within ${margin} of it` +
      `${hasCosts ? " and cheaper" : ""}${asJudged ? ", as judged" : ""}` +
      `${isCheckAtFault ? ", with its checks intact" : ""}.`;
  }
  const claim = `${leader.isBetter ? "better than" : `within ${margin} of`} ${incumbent} and ` +
    `${costChange(leader.cost.ratio)} per accepted task` +
    (banks.length > deciding.length ? ` on ${series(deciding)}` : "");
  return asJudged
    ? `Keep ${incumbent} for now. As judged, ${leader.system} is ${claim}, but it takes human ` +
      "labels or scored trials to show that."
    : `Take ${leader.system} to the gate: it is ${claim}.`;
}

/** The bounds of the leader or, without one, of the first candidate that is not ruled out. */
function bestHopeFinding({ settings }: RankResult, summary: RankSummary): string[] {
  const { unit, banks, hasCosts, candidates, leader } = summary;
  const hope = leader ?? candidates.find(({ outcome }) => outcome.tone === "open");
  if (!hope) return [];
  const { lower, upper, cases, bank } = hope.weakest;
  if (lower === null || upper === null) return [];
  const who = leader || candidates.length === 1
    ? hope.system
    : `The ${hasCosts ? "cheapest" : "best"} that is not ruled out, ${hope.system},`;
  const { ratio } = hope.cost;
  const cost = whatRatioShows(hope.cost, " per accepted task") ??
    (ratio !== null && `${costChange(ratio)} per accepted task as observed, with no bounds`);
  const over = banks.length > 1 ? `On ${series(settings.deciding, 3)} it` : "It";
  return [
    `${who} is ${whatBoundsShow(lower, upper, unit)} on ${count(cases, "case")}` +
    `${banks.length > 1 ? ` of ${bank}` : ""}.${cost ? ` ${over} is ${cost}.` : ""}`,
  ];
}

/** Where the leader is worse or dearer, although it qualifies. */
function leaderLosses({ rows, settings }: RankResult, { leader, unit }: RankSummary): string[] {
  const own = rows.filter((row) => row.system === leader?.system);
  const worse = own.filter((row) =>
    !settings.deciding.includes(row.bank) && shownSide(row, unit) === "worse"
  );
  const dearer = own.filter((row) => (row.costRatio ?? 0) > 1 + 1e-9);
  const losses = [
    ...worse.map((row) => `${difference(row.difference, unit)} on ${row.bank}`),
    ...dearer.map((row) => `${costChange(row.costRatio)} on ${row.bank}`),
  ];
  return sentences(losses.length > 0 && `But ${leader!.system} is ${series(losses)}.`);
}

function tally({ candidates, leader }: RankSummary): string[] {
  const others = candidates.filter((candidate) => candidate !== leader);
  const groups = [...Map.groupBy(others, ({ obstacle }) => obstacle)]
    .sort(([, a], [, b]) => b.length - a.length);
  const whom = count(others.length, leader ? "other candidate" : "candidate");
  const parts = groups.map(([obstacle, members]) => {
    const several = groups.length === 1 ? `The ${whom}` : integer(members.length);
    return `${members.length === 1 ? `${members[0].system} is` : `${several} are`} ` +
      (obstacle ? OBSTACLES[obstacle] : "as suitable but dearer");
  });
  const better = others.filter(({ isBetter }) => isBetter).map(({ system }) => system);
  const said = sentences(
    others.length > 0 && `${groups.length > 1 ? `Of ${whom}, ` : ""}${parts.join("; ")}.`,
    better.length > 0 &&
      `On quality alone, ${series(better, 4)} ${better.length > 1 ? "are" : "is"} better.`,
  );
  return sentences(said.join(" "));
}

/** What the table does not show: why bounds that seem to settle it do not. */
function heldBack({ rows, settings: { deciding } }: RankResult): string[] {
  const open = rows.filter((row) => row.reason && deciding.includes(row.bank));
  const hiding = rows.filter((row) => row.mayHideLoss && !deciding.includes(row.bank));
  const systems = (some: typeof rows): string =>
    series([...new Set(some.map((row) => row.system))], 4);
  return [
    ...rollup(
      open,
      (row) => row.reason,
      (held, why) => `Not settled for ${systems(held)}: ${why}.`,
    ),
    ...hiding.map(({ system, bank }) => `On ${bank}, ${system} ${MAY_HIDE_LOSS}.`),
  ];
}

function unknownCosts({ candidates }: RankSummary): string[] {
  return rollup(
    candidates.filter(({ cost }) => cost.ratio === null),
    ({ cost }) => cost.reason,
    (unknown, reason) => {
      const isAll = unknown.length === candidates.length;
      const whom = isAll ? "" : ` for ${series(unknown.map(({ system }) => system), 4)}`;
      return `No saving can be claimed${whom}: ${reason}.`;
    },
  );
}

/** Explains the banks, and which of them decide. */
function bankFinding({ settings }: RankResult, { banks, candidates }: RankSummary): string[] {
  if (banks.length === 1) return [];
  const { by, deciding } = settings;
  const start = `The cases are in ${count(banks.length, groupNoun(by))} (${series(banks, 4)})`;
  if (deciding.length < banks.length) {
    return [
      `${start}. Quality and cost are judged on ${series(deciding)}; a loss beyond the margin on ` +
      `another rules a candidate out${banks.includes("frontier") ? ", except on frontier" : ""}.`,
    ];
  }
  const isOpen = candidates.some(({ obstacle }) => obstacle === "inconclusive");
  return [
    `${start}, and a candidate must pass on each.` +
    (isOpen ? ` If only the whole matters, ${option("by", "none")} pools them.` : ""),
  ];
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
