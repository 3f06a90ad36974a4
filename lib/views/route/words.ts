import type { RouteResult } from "../../choose/route/route.ts";
import { capitalized, count, integer, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import type { SavedResult } from "../../results/saved_report.ts";
import { whatRatioShows } from "../cost/words.ts";
import type { HistoryEntry } from "../kind.ts";
import {
  checkFinding,
  confidenceNote,
  EXPLORATORY_NOTE,
  largeFamilyFinding,
  marginNote,
  scoreNote,
  titleNames,
} from "../rank/choice.ts";
import {
  amount,
  costChange,
  exactAmount,
  leftOutNotes,
  shownSide,
  type Unit,
  whatBoundsShow,
} from "../scores.ts";
import { sentences, type Wording } from "../wording.ts";
import {
  type Rival,
  type RouterSummary,
  type RouteSummary,
  routeSummary,
  sharesText,
  soleSystem,
} from "./summary.ts";
import { routeTables } from "./tables.ts";

/** A router in words. */
export function wordRoute(result: RouteResult): Wording {
  const { rows, settings, systems, denominators: counts } = result;
  const summary = routeSummary(result);
  const { unit, routers, lead } = summary;
  const families = (cases: number, families: number): string =>
    cases > families ? ` in ${count(families, "family", "families")}` : "";
  const others = systems.slice(1).map(({ system }) => system);
  const margins = new Set(rows.map((row) => row.margin));
  return {
    title: "Routing",
    subject: `Routing: ${settings.incumbent} with ${titleNames(others, "other system")}`,
    headline: sentences(
      lead.keepsIncumbent ? keepHeadline(result, summary) : routerHeadline(result, summary),
      ...lead.rivals.filter((rival) => rival.beatsRouter)
        .map((rival) => `But ${rivalWins(rival, unit)}.`),
    ).join(" "),
    tone: lead.tone,
    findings: [
      ...lead.keepsIncumbent ? [] : boundsFinding(result, summary),
      ...routers.flatMap((router) => routerFindings(router, summary)),
      ...result.barred.map(({ system, groups }) =>
        `${system} fails a check that ${settings.incumbent} passes, so it is ` +
        (groups === counts.groups ? "not used." : `kept from ${count(groups, "kind")} of request.`)
      ),
      ...largeFamilyFinding(rows),
    ],
    tables: routeTables(result, summary),
    notes: [
      ...sentences(
        `The router was fitted on ${count(counts.fitCases, "case")}` +
          `${families(counts.fitCases, counts.fitFamilies)}, and tested on ` +
          `${integer(counts.testCases)} others${families(counts.testCases, counts.testFamilies)}.`,
        counts.unseenCases > 0 &&
          `The fit never saw the ${series(settings.on)} of ` +
            `${count(counts.unseenCases, "test case")}. Such requests stay with ` +
            `${settings.incumbent}.`,
        "Savings assume that live requests come in the same proportions as these cases.",
        sentences(margins.size === 1 && marginNote(lead.margin, unit), scoreNote(settings))
          .join(" "),
        confidenceNote(settings.alpha, rows.length, "objective"),
        EXPLORATORY_NOTE,
      ),
      ...leftOutNotes(counts),
    ],
    method: [
      "The cases are split by a seeded hash, with related ones kept together. On the fitting " +
      "cases, each system's quality and cost for each kind of request are shrunk toward its " +
      "overall mean by as much as they could be noise, and a linear programme finds the best " +
      "mix. For a margin, cross-validation picks a budget that leaves room for the bound. The " +
      "random mix and the single system are chosen on the fitting cases too. All figures come " +
      "from the test cases, with a split route counted at its expected value.",
    ],
  };
}

function keepHeadline({ settings }: RouteResult, { lead, unit }: RouteSummary): string {
  const why = lead.objective === "margin"
    ? `no cheaper mix was found that is likely to stay within ${exactAmount(lead.margin, unit)}`
    : `the router found nothing better for the objective "${lead.name}"`;
  return `Keep ${settings.incumbent} for now: ${why}.`;
}

function routerHeadline({ settings }: RouteResult, summary: RouteSummary): string {
  const { lead, routers, unit } = summary;
  const { incumbent, on } = settings;
  const mix = soleSystem(lead) ? `${soleSystem(lead)} alone` : `routing by ${series(on)}`;
  const subject = routers.length > 1
    ? `For "${lead.name}", ${mix}`
    : soleSystem(lead)
    ? mix
    : capitalized(mix);
  const cost = lead.costRatio === null || costChange(lead.costRatio) === costChange(1)
    ? `is no cheaper per call than ${incumbent}`
    : `${lead.isCheaper ? "is" : "looks"} ${costChange(lead.costRatio)} per call than ${incumbent}`;
  const margin = exactAmount(lead.margin, unit);
  const tested = lead.banks.find(({ bank }) => bank === lead.bank) ?? lead;
  const it = lead.bank === null ? "it" : `on ${lead.bank} it`;
  const quality = {
    non_inferior: shownSide(lead, unit) === "better" ? "and better" : `and within ${margin} of it`,
    within_margin_as_judged: `and within ${margin} of it if the judges are right`,
    inferior: `but ${it} is worse by more than the margin of ${margin}`,
    inconclusive: shownSide(tested, unit) === "worse"
      ? `but ${it} is worse, perhaps by more than the margin of ${margin}`
      : `but ${it} is not shown to be within ${margin}`,
  }[lead.result];
  return sentences(
    `${subject} ${cost}, ${quality}.`,
    lead.checks.length > 0 && `It fails the check ${lead.checks[0].check}.`,
    lead.isSavingLost &&
      `Per accepted task it is not shown cheaper (${costChange(lead.acceptedCostRatio)}).`,
  ).join(" ");
}

/** The bounds behind the headline. */
function boundsFinding({ settings }: RouteResult, { lead, unit }: RouteSummary): string[] {
  const cost = whatRatioShows({
    ratio: lead.costRatio,
    lower: lead.costRatioLower,
    upper: lead.costRatioUpper,
    ceiling: lead.costCeiling,
  }, " per call");
  const said = sentences(
    lead.lower !== null && lead.upper !== null &&
      `On ${count(lead.cases, "case")} set aside for testing, it is ` +
        `${whatBoundsShow(lead.lower, lead.upper, unit)}${settings.asJudged ? " as judged" : ""}.`,
    cost ? `It is ${cost}.` : "Its cost has no bounds, so no saving is certain.",
  );
  return [said.join(" ")];
}

function routerFindings(router: RouterSummary, { routers, lead, unit }: RouteSummary): string[] {
  const isOpen = router.keepsIncumbent && router.objective === "margin";
  // The headline has those that beat the lead.
  const rivals = router.rivals.filter((rival) => router !== lead || !rival.beatsRouter);
  const said = sentences(
    isOpen
      ? "a mix is picked only with room to spare within the margin, and more cases give more " +
        `room. ${option("saving", "0.5")} tests what half the cost would do to quality.`
      : soleSystem(router)
      ? `every request goes to ${soleSystem(router)}, so no router is needed.`
      : `the router uses ${sharesText(router)}.`,
    !isOpen && !router.feasible && "The objective is out of reach, and this is the cheapest mix.",
    router.result === "inconclusive" && router.reason && `It is held back: ${router.reason}.`,
    ...rivals.map((rival) => {
      if (rival.beatsRouter) return `But ${rivalWins(rival, unit)}.`;
      if (router.keepsIncumbent) return `Nor is ${rival.phrase} shown to be better.`;
      return rival.gain.isShown
        ? `It beats ${rival.phrase} by ${amount(rival.gain.difference, unit)}.`
        : `It is not shown to beat ${rival.phrase}.`;
    }),
  ).join(" ");
  return [
    routers.length > 1 ? `For "${router.name}", ${said}` : capitalized(said),
    ...sentences(
      router.rivals.some((rival) => rival.beatsRouter && !soleSystem(rival)) &&
        "The random mix needs no router: each request goes to one of its systems by chance.",
    ),
    ...router.checks.slice(0, 2).map((check) =>
      `On the test cases that it gets, ${checkFinding(check)} Name the systems to use ` +
      `with ${option("candidate")}.`
    ),
  ];
}

function rivalWins({ phrase, gain }: Rival, unit: Unit): string {
  return `${phrase} is ${whatBoundsShow(-gain.upper!, -gain.lower!, unit)}`;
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
