import { count, decimal, dollars, integer, percent, plain, series } from "../../core/format.ts";
import type { TestedRow } from "../../gate/evidence/measure.ts";
import type { Outcome } from "../../gate/rules/apply_rules.ts";
import type { Finding } from "../../gate/rules/rule.ts";
import type { GateResult } from "../../results/receipt.ts";
import type { Answer, KeyFigure, Tone } from "../../results/report.ts";
import type { SavedResult } from "../../results/saved_report.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import type { HistoryEntry } from "../kind.ts";
import {
  boundsHeader,
  confidence,
  difference,
  differenceBounds,
  RESULT_CELLS,
  scaleNote,
  score,
} from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

/** The tone of each outcome. */
const OUTCOME_TONES: Record<Outcome, Tone> = {
  promote: "good",
  limited_go: "open",
  shadow: "open",
  hold: "bad",
};

const RULE_CELLS: Record<Finding["result"], { text: string; tone: Tone }> = {
  pass: { text: "pass", tone: "good" },
  fail: { text: "fail", tone: "bad" },
  inconclusive: { text: "open", tone: "open" },
  not_applicable: { text: "n/a", tone: "plain" },
  withheld: { text: "withheld", tone: "plain" },
};

/** A gate's decision in words. */
export function wordGate(result: GateResult): Wording {
  const { rules, settings, verdict, outcome, decidedBy } = result;
  const deciding = rules.find(({ name }) => name === decidedBy)!;
  const next = result.repeatAllowed
    ? "One repeat is allowed: run only the excluded and missing trials again, and give the " +
      "gate the same results with those filled in."
    : outcome === "promote"
    ? "Sign the receipt, and confirm on production traffic with parity monitor."
    : outcome === "limited_go"
    ? "Send only the segment to the candidate, with a fallback, and watch it with parity monitor."
    : deciding.next;
  return {
    title: "Decision",
    headline: gateHeadline(result),
    tone: OUTCOME_TONES[outcome],
    findings: sentences(
      `Verdict ${verdict}, outcome ${outcome}` +
        (outcome === "promote" ? "." : `, settled by the ${decidedBy} rule. ${deciding.summary}`),
      result.claim,
      next && `Next: ${next}`,
    ),
    tables: gateTables(result),
    notes: [
      ...result.limitations.filter((text) => !result.claim.includes(text)),
      scaleNote(settings),
    ],
    method: [
      "The rules were frozen before the holdout was run. Invalid evidence decides first, " +
      "then any harm, then parity on every row together with a declared benefit. Each " +
      `row's bound is one-sided at alpha ${plain(settings.alpha)}, counts families as the ` +
      "independent units, and scores the candidate's lost trials at the bottom. Benefits " +
      "share that alpha. The bound's error rate is measured by simulation, not proved.",
    ],
  };
}

/** The first screen of a gate's report. */
export function gateAnswer(result: GateResult): Answer {
  const { settings, parity, cost, rules, verdict, outcome } = result;
  const tightest =
    parity.toSorted((a, b) =>
      (b.passesAtMargin ?? Infinity) / b.margin - (a.passesAtMargin ?? Infinity) / a.margin
    )[0];
  const signed = (value: number | null): string => difference(value, settings);
  const applied = rules.filter(({ result }) => result !== "not_applicable");
  const figures: (KeyFigure | false | null)[] = [
    verdict !== "invalid" && {
      label: `Quality on ${tightest.name}`,
      value: signed(tightest.difference),
      detail:
        `${differenceBounds(tightest, settings)}, with ${
          confidence(settings.alpha)
        }, against a margin ` +
        `of ${plain(tightest.margin)}`,
      tone: RESULT_CELLS[tightest.result].tone,
    },
    verdict === "pass" && cost?.ratio != null && {
      label: "Cost per accepted task",
      value: dollars(cost.candidate),
      detail: `against ${dollars(cost.incumbent)} for the incumbent`,
      tone: (cost.upper ?? 1) < 1 ? "good" : (cost.lower ?? 0) > 1 ? "bad" : "open",
    },
    {
      label: "Rules passed",
      value: `${applied.filter(({ result }) => result === "pass").length} of ${applied.length}`,
      detail: `on ${count(result.denominators.cases, "holdout case")}; expires after ` +
        `${result.expires}`,
      tone: "plain",
    },
  ];
  return {
    title: settings.decision,
    label: `Preregistered gate · ${settings.evalId}`,
    headline: gateHeadline(result),
    tone: OUTCOME_TONES[outcome],
    summary: rules.find(({ name }) => name === result.decidedBy)!.summary,
    figures: figures.filter((figure): figure is KeyFigure => Boolean(figure)),
  };
}

function gateHeadline(
  { verdict, outcome, decidedBy, parity, settings: { candidate, incumbent } }: GateResult,
): string {
  const on = (rows: TestedRow[]): string => series(rows.map((row) => row.name), 4);
  if (verdict === "invalid") {
    return "Hold: the evidence is invalid, so it says nothing about the candidate.";
  }
  if (outcome === "promote") {
    return `Promote: ${candidate} can replace ${incumbent} on ${on(parity)}.`;
  }
  if (outcome === "limited_go") {
    return `Limited go: ${candidate} can replace ${incumbent} on ` +
      `${on(parity.filter((row) => row.isSegment))} only.`;
  }
  if (outcome === "shadow") {
    return verdict === "pass"
      ? `Shadow: ${candidate} is as good as ${incumbent}, but no benefit is shown yet.`
      : `Shadow: no harm was seen, but ${candidate} is not shown to be as good as ${incumbent}.`;
  }
  const why = decidedBy === "benefit"
    ? "shows no benefit worth the change"
    : "does harm that the contract rules out";
  return `Hold: keep ${incumbent}, because ${candidate} ${why}.`;
}

function gateTables(result: GateResult): TableView[] {
  const { settings, rules, parity, otherBanks, composition, denominators } = result;
  const regressed = rules.find(({ name }) => name === "core_regressions")?.figures.cases as
    | string[]
    | undefined;
  const isListed = ({ name, result }: GateResult["rules"][number]): boolean =>
    result !== "not_applicable" || (name === "core_regressions" && regressed !== undefined);
  const rowColumns = {
    Incumbent: (row: TestedRow) => score(row.incumbentMean, settings),
    Candidate: (row: TestedRow) => score(row.candidateMean, settings),
    [boundsHeader(settings.alpha)]: (row: TestedRow) => differenceBounds(row, settings),
    Margin: (row: TestedRow) => plain(row.margin),
    Cases: (row: TestedRow) => integer(row.cases),
    Families: (row: TestedRow) => decimal(row.effectiveFamilies, 0),
    Result: (row: TestedRow) => RESULT_CELLS[row.result],
  };
  const shown = (rows: TestedRow[]): TestedRow[] => result.verdict === "invalid" ? [] : rows;
  return [
    ...tableView("Parity rows (families are effective ones)", shown(parity), {
      Row: (row) => row.name,
      ...rowColumns,
    }),
    ...tableView(
      "Other banks, which must only not be shown inferior (frontier may be)",
      shown(otherBanks),
      { Bank: (row) => row.name, ...rowColumns },
      { isDetail: true },
    ),
    ...tableView("Rules", rules.filter(isListed), {
      Rule: (rule) => rule.name,
      Result: (rule) => RULE_CELLS[rule.result],
      "What it saw": (rule) =>
        rule.summary +
        (rule.result === "fail" && rule.name !== result.decidedBy ? ` ${rule.next}` : ""),
    }),
    ...tableView("The holdout against production traffic", composition?.rows ?? [], {
      "Request type": (row) => row.name,
      Traffic: (row) => percent(row.trafficShare),
      Holdout: (row) => percent(row.holdoutShare),
      Cases: (row) => integer(row.cases),
      Claim: (row) => !row.inScope ? "out of scope" : row.cases > 0 ? "covered" : "not covered",
    }),
    ...tableView("Trials", ARMS, {
      System: (arm) => settings[arm],
      Scored: (arm) => integer(denominators[arm].scored),
      "Output failures": (arm) => integer(denominators[arm].outputFailures),
      Excluded: (arm) => integer(denominators[arm].excluded),
      Missing: (arm) => integer(denominators[arm].missing),
    }, { isDetail: true }),
    ...tableView("Core regressions", regressed?.length ? [regressed] : [], {
      Cases: (ids) => series(ids, 40),
    }, { isDetail: true }),
  ];
}

/** A saved decision in History. An invalid one has no figures. */
export function gateHistory(
  { verdict, outcome, parity, cost, settings }: SavedResult,
): HistoryEntry {
  return {
    rows: verdict === "invalid" ? [] : parity,
    outcome,
    cost: () => cost,
    decidedWith: settings.fingerprints,
  };
}
