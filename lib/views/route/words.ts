import type { Gain, Measured } from "../../choose/route/measure.ts";
import type { Objective } from "../../choose/route/objectives.ts";
import type { RouteResult, RouteRow } from "../../choose/route/route.ts";
import { count, dollars, integer, percent, plain, series, UNKNOWN } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { rollup } from "../../core/order.ts";
import type { SavedResult } from "../../results/saved_report.ts";
import { whatRatioShows } from "../cost/words.ts";
import type { HistoryEntry } from "../kind.ts";
import {
  checkFinding,
  CHOICE_CELLS,
  largeFamilyFinding,
  scoreNote,
  wordScale,
} from "../rank/choice.ts";
import {
  amount,
  boundsHeader,
  confidence,
  costChange,
  difference,
  differenceBounds,
  exactAmount,
  interval,
  leftOutNotes,
  rowHeader,
  whatBoundsShow,
} from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

/** An objective in a few words: `save 50%`. */
export function objectiveName({ objective, target }: Objective): string {
  if (objective === "saving") return `save ${plain(target * 100)}%`;
  return objective === "budget" ? `${dollars(target)} a call` : `margin ${plain(target)}`;
}

/** A router in words. */
export function wordRoute(result: RouteResult): Wording {
  const { rows, settings, denominators: counts } = result;
  const [lead] = rows.toSorted((a, b) =>
    Number(isGood(b)) - Number(isGood(a)) ||
    (isGood(a) ? a.costPerCall - b.costPerCall : 0)
  );
  return {
    title: "Routing",
    headline: headline(lead, result),
    tone: isGood(lead)
      ? "good"
      : lead.result === "inferior" || lead.checks.length > 0
      ? "bad"
      : "open",
    findings: [
      ...rows.flatMap((row) => findings(row, result)),
      ...result.barred.map(({ system, groups }) =>
        `${system} fails a check that the incumbent passes, so it is ` +
        (groups === counts.groups ? "not used." : `kept from ${count(groups, "group")}.`)
      ),
      ...largeFamilyFinding(rows),
      ...sentences(
        counts.unseenCases > 0 &&
          `The fit never saw the group of ${count(counts.unseenCases, "test case")}. Such ` +
            `requests stay with ${settings.incumbent}.`,
      ),
    ],
    tables: [...rows.flatMap((row) => resultTables(row, result)), ...detailTables(result)],
    notes: [
      ...sentences(
        `Fitted on ${count(counts.fitFamilies, "family", "families")} in ` +
          `${count(counts.groups, "group")}, and measured on ` +
          `${integer(counts.testFamilies)} others (${count(counts.testCases, "case")}). ` +
          "This is exploration on development data: the mix still has to pass the gate.",
        "Savings assume that live requests come in the same proportions as these cases.",
        "The system shown alone is the best single one for the objective, as chosen in the fit.",
        scoreNote(settings),
        rows.length > 1 &&
          `The ${rows.length} objectives share an alpha of ${plain(settings.alpha)}, so each ` +
            `interval has ${confidence(settings.sharedAlpha)}.`,
      ),
      ...leftOutNotes(counts),
    ],
    method: [
      "Families are split by a seeded hash. On the fitting families, each system's " +
      "quality and cost in each group are shrunk toward its overall mean by as much as " +
      "they could be noise, and a linear programme finds the best mix. For a margin, " +
      "cross-validation picks a budget that leaves room for the bound. All figures come " +
      "from the test families, with a split route counted at its expected value.",
    ],
  };
}

function isGood(row: RouteRow): boolean {
  return row.result === "non_inferior" && row.checks.length === 0 && isCheaperPerCall(row) &&
    !isSavingLost(row);
}

function isCheaperPerCall({ costRatioUpper }: RouteRow): boolean {
  return costRatioUpper !== null && costRatioUpper < 1;
}

/** Cheaper calls that fail more often may save nothing on a task that is done. */
function isSavingLost(row: RouteRow): boolean {
  return isCheaperPerCall(row) && row.acceptedCostRatio !== null &&
    (row.acceptedCostRatioUpper ?? Infinity) >= 1;
}

function isIncumbentAlone(row: Measured, incumbent: string): boolean {
  return row.shares.every(({ system }) => system === incumbent);
}

function headline(row: RouteRow, { settings, rows }: RouteResult): string {
  const { incumbent, asJudged } = settings;
  if (isIncumbentAlone(row, incumbent)) {
    return `Keep ${incumbent} for every request: for the objective "${objectiveName(row)}", ` +
      "these cases support no other mix.";
  }
  const cost = whatRatioShows({
    ratio: row.costRatio,
    lower: row.costRatioLower,
    upper: row.costRatioUpper,
    ceiling: row.costCeiling,
  }, ` per call than ${incumbent}`);
  const quality = row.lower === null || row.upper === null
    ? "of unknown quality"
    : whatBoundsShow(row.lower, row.upper, wordScale(settings));
  const margin = `the margin of ${exactAmount(row.margin, wordScale(settings))}`;
  const verdict = {
    non_inferior: `within ${margin}`,
    within_margin_as_judged: `within ${margin} only if the judges are right`,
    inferior: `beyond ${margin}`,
    inconclusive: `not shown to be within ${margin}`,
  }[row.result];
  return "On cases that it never saw, routing by " +
    `${series(settings.on)}${rows.length > 1 ? ` (${objectiveName(row)})` : ""} is ` +
    `${cost ?? `not shown cheaper per call than ${incumbent}`}, and ` +
    `${quality}${asJudged ? " as judged" : ""}` +
    (row.bank === null ? `: ${verdict}` : ` overall, but on ${row.bank} it is ${verdict}`) +
    (row.checks.length > 0 ? `, but it fails the check ${row.checks[0].check}.` : ".") +
    (isSavingLost(row)
      ? ` Per accepted task it is not shown cheaper (${costChange(row.acceptedCostRatio)}).`
      : "");
}

function findings(row: RouteRow, { settings, rows }: RouteResult): string[] {
  const scale = wordScale(settings);
  const name = rows.length > 1 ? `For "${objectiveName(row)}", the` : "The";
  if (isIncumbentAlone(row, settings.incumbent) && row.objective === "margin") {
    return [
      `${name} fitting cases leave no room for a cheaper mix within ` +
      `${exactAmount(row.margin, scale)}. More families narrow the bound; ${option("saving")} ` +
      "shows what a given saving would cost in quality.",
    ];
  }
  const { gainOverRandom: gain, bestSingle } = row;
  const random = `a random mix of equal cost (${sharesText(row.randomMix)})`;
  const size = (gain: Gain): string => amount(gain.difference!, scale);
  const isAlone = bestSingle !== null && isIncumbentAlone(bestSingle, settings.incumbent);
  const single = row.gainOverSingle?.isShown
    ? `, and ${bestSingle!.shares[0].system} alone by ${size(row.gainOverSingle)}`
    : "";
  return sentences(
    !row.feasible && `${name} objective is out of reach, so this is the cheapest mix there is.`,
    row.result === "inconclusive" && row.reason &&
      `${name} mix is held back: ${row.reason}.`,
    `${name} router uses ${sharesText(row)}. ` +
      (row.shares.length === 1
        ? "It needs no routing."
        : gain.isShown
        ? `It beats ${random} by ${size(gain)}${single}.`
        : `It is not shown to beat ${random}.`),
    isAlone &&
      `The best single system${rows.length > 1 ? ` for "${objectiveName(row)}"` : ""} is ` +
        `still ${settings.incumbent}.`,
    ...row.checks.slice(0, 2).map((check) =>
      `On the test cases that it gets, ${checkFinding(check)} Name the systems to use ` +
      `with ${option("candidate")}.`
    ),
  );
}

function sharesText({ shares }: Pick<Measured, "shares">): string {
  if (shares.length === 1) return shares[0].system;
  return series(shares.map(({ system, share }) => `${percent(share)} ${system}`), 4);
}

function resultTables(row: RouteRow, { settings }: RouteResult): TableView[] {
  const signed = (value: number | null): string => difference(value, wordScale(settings));
  const ways = [
    { ...row, name: "Router" },
    { ...row.randomMix, name: "Random mix" },
    ...row.bestSingle && !isIncumbentAlone(row.bestSingle, settings.incumbent)
      ? [{ ...row.bestSingle, name: `${sharesText(row.bestSingle)} alone` }]
      : [],
  ];
  const caption = `Objective: ${objectiveName(row)}. Against ${settings.incumbent}` +
    (row.objective === "margin" ? "" : `, at a margin of ${plain(row.margin)}`);
  return tableView(caption, ways, {
    Mix: (way) => way.name,
    Change: (way) => signed(way.difference),
    [boundsHeader(settings.sharedAlpha)]: (way) => differenceBounds(way, wordScale(settings)),
    "Per call": (way) => dollars(way.costPerCall),
    Cost: (way) => costChange(way.costRatio),
    Result: ({ result, bank }) => {
      const cell = CHOICE_CELLS[result];
      return bank === null ? cell : { ...cell, text: `${cell.text} on ${bank}` };
    },
  });
}

function detailTables({ rows, settings }: RouteResult): TableView[] {
  const signed = (value: number | null): string => difference(value, wordScale(settings));
  const gain = (found: Gain | null): string =>
    found ? differenceBounds(found, wordScale(settings)) : UNKNOWN;
  const banks = rows.flatMap((row) =>
    row.banks.length > 1 ? row.banks.map((bank) => ({ ...bank, name: objectiveName(row) })) : []
  );
  const routes = rows.flatMap((row) =>
    rollup(row.policy.routes, ({ use }) => JSON.stringify(use), (same) => ({
      name: objectiveName(row),
      shares: Object.entries(same[0].use).map(([system, share]) => ({ system, share })),
      groups: same.map(({ when }) => when.map((value) => value || "(blank)").join(" / ")),
    }))
  );
  const objective = rows.length > 1 && (({ name }: { name: string }): string => name);
  return [
    ...tableView("Policy", routes, {
      Objective: objective,
      "Answered by": sharesText,
      [`When ${settings.on.join(" / ")} is`]: ({ groups }) => series(groups, 8),
    }),
    ...tableView("The router on each row", banks, {
      Objective: objective,
      [rowHeader(settings.by)]: (row) => row.bank,
      Cases: (row) => integer(row.cases),
      Change: (row) => signed(row.difference),
      Interval: (row) => differenceBounds(row, wordScale(settings)),
      Result: (row) => CHOICE_CELLS[row.result],
    }),
    ...tableView(`The router's bounds at ${confidence(settings.sharedAlpha)}`, rows, {
      Objective: objectiveName,
      "Over random mix": (row) => gain(row.gainOverRandom),
      "Over best single": (row) => gain(row.gainOverSingle),
      "Cost per call": (row) =>
        interval({ lower: row.costRatioLower, upper: row.costRatioUpper }, costChange),
      "Per accepted task": (row) =>
        interval(
          { lower: row.acceptedCostRatioLower, upper: row.acceptedCostRatioUpper },
          costChange,
        ),
    }, { isDetail: true }),
  ];
}

/** A saved router in History: its mix, if it has just one. */
export function routeHistory({ rows }: SavedResult): HistoryEntry {
  if (rows.length !== 1) return { rows: [], cost: () => null };
  const [{ checks, result }] = rows;
  return {
    rows,
    outcome: checks.length > 0
      ? "broken_check"
      : result === "within_margin_as_judged"
      ? "as_judged"
      : undefined,
    cost: (row) => ({
      ratio: row.acceptedCostRatio,
      lower: row.acceptedCostRatioLower,
      upper: row.acceptedCostRatioUpper,
    }),
  };
}
