import { proviso } from "../../analysis/cost/spend_ratio.ts";
import { capitalized, count, dollars, integer, plain, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import type { MonitorResult } from "../../gate/monitor/monitor.ts";
import type { Answer } from "../../results/report.ts";
import { ruleCell, ruleTitle } from "../gate/rules.ts";
import {
  boundsHeader,
  confidence,
  difference,
  differenceRange,
  exactAmount,
  RESULT_CELLS,
  scaleNote,
  whatBoundsShow,
} from "../scores.ts";
import { answerWording, sentences, tableView, type Wording } from "../wording.ts";

/** The first screen of a production test, and the one summary of it. */
export function monitorAnswer(result: MonitorResult): Answer {
  const { rows, settings, verdict, gates } = result;
  const { candidate, incumbent } = settings;
  const row = rows.find((row) => row.result === "inferior") ??
    rows.find((row) => row.result === "inconclusive") ?? rows[0];
  const over = `over ${count(row.units, "request")}`;
  return {
    title: `${candidate} against ${incumbent}, in production`,
    label: `Production test · ${settings.evalId}`,
    headline: monitorHeadline(result),
    tone: ({ pass: "good", fail: "bad", undecided: "open" } as const)[verdict],
    summary: row.difference === null ? "" : sentences(
      `On ${row.name}, ${over} in all, ${candidate} is ` +
        `${whatBoundsShow(row.lower, row.upper, settings)}, and you allow a loss of ` +
        `${exactAmount(row.margin, settings)}.`,
      row.brokeAt !== null && "Over a stretch of those requests, the loss is more than that.",
    ).join(" "),
    findings: sentences(
      costFinding(result),
      ...rows.map(({ name, reason }) =>
        reason && `${capitalized(name)} does not pass yet: ${reason}.`
      ),
      ...gates.filter((gate) => gate.result === "fail").map(({ summary }) => summary),
      rows.some((row) => row.unscored > 0) &&
        "Requests that the candidate did not score count against a pass, and many failed " +
          "calls are a break. If only a sample is mirrored to it, keep only those requests " +
          "in the log.",
    ),
    next: nextStep(result),
    figures: [{
      label: `Quality on ${row.name}`,
      value: difference(row.difference, settings),
      detail: `${differenceRange(row, settings)}, with ${confidence(settings.alpha)}, ${over}`,
      tone: RESULT_CELLS[row.result].tone,
    }],
  };
}

/** The production test in words. */
export function wordMonitor(result: MonitorResult): Wording {
  const { rows, settings } = result;
  return {
    ...answerWording(monitorAnswer(result)),
    title: "Production test",
    tables: [
      ...tableView("Quality, with bounds that hold however often you look", rows, {
        On: (row) => row.name,
        Requests: (row) => integer(row.units),
        Unscored: rows.some((row) => row.unscored > 0) && ((row) => integer(row.unscored)),
        Difference: (row) => difference(row.difference, settings),
        [boundsHeader(settings.alpha)]: (row) => differenceRange(row, settings),
        Margin: (row) => exactAmount(row.margin, settings),
        Result: (row) => RESULT_CELLS[row.result],
      }),
      ...tableView("The receipt's rules, on this log", result.gates, {
        Rule: ruleTitle,
        Result: ruleCell,
        "What it saw": (gate) => gate.summary,
      }, { isDetail: true }),
    ],
    notes: sentences(
      "Look as often as you like: this is the verdict on the log as it stands.",
      !settings.isTimed &&
        "The log has no timestamp column, so its rows are taken to be in the order in " +
          "which they came.",
      rows.every((row) => row.units + row.unscored < result.denominators.cases) &&
        "Of a family of related requests, only the first is counted. A pass must also hold over " +
          "all of them.",
      settings.live &&
        "The two systems' requests are paired by start time, which relies on a randomised split.",
      scaleNote(settings),
    ),
    method: [
      "The production test bets against the margin with ten fixed stakes, and decides " +
      `when their mean capital reaches 1/${plain(settings.alpha)}. A change detector ` +
      "starts a fresh bet at every request. By Ville's inequality, each error rate is " +
      "then at most alpha however often anyone looks.",
    ],
  };
}

function monitorHeadline(
  { rows, settings: { candidate, incumbent }, verdict, cost, gates }: MonitorResult,
): string {
  const named = (result: string): string[] =>
    rows.filter((row) => row.result === result).map((row) => row.name);
  if (verdict === "pass") {
    return `Pass: in production, ${candidate} is good enough to replace ` +
      `${incumbent}${cost.result === "lower" ? ", and costs less" : ""}.`;
  }
  const drifted = rows.find((row) => row.hasDrifted);
  if (drifted) {
    return `Fail: ${candidate} passed at first, but has since broken: by request ` +
      `${integer(drifted.brokeAt)} it is shown worse.`;
  }
  const broken = gates.filter(({ result }) => result === "fail");
  if (broken.some(({ stage }) => stage === "harm")) {
    return `Fail: in production, ${candidate} did something that the contract forbids.`;
  }
  if (verdict === "fail") {
    return named("inferior").length > 0
      ? `Fail: in production, ${candidate} is worse than ${incumbent} by more than you ` +
        `allow on ${series(named("inferior"))}.`
      : `Fail: in production, ${candidate} costs more than ${incumbent}.`;
  }
  if (broken.length > 0) {
    return `Undecided: as it stands, this log cannot show that ${candidate} is good enough.`;
  }
  return named("inconclusive").length > 0
    ? `Undecided so far: more requests are needed on ${series(named("inconclusive"))}.`
    : `Undecided so far: ${candidate} is good enough, but is not shown to cost less.`;
}

function nextStep({ verdict, gates, settings: { incumbent } }: MonitorResult): string {
  if (verdict === "pass") return "Test the log again as it grows: later traffic can change this.";
  if (verdict === "fail") return `Keep this traffic on ${incumbent}, or send it back there.`;
  return gates.some(({ result }) => result === "fail")
    ? "Mend what this log lacks, and test it again."
    : "Keep logging, and test again.";
}

function costFinding({ cost, verdict }: MonitorResult): string {
  if (cost.result === "not_required") {
    return "Cost is not tested, because the receipt's benefit was another.";
  }
  if (cost.result === "void") {
    return `There is no claim on cost: ${cost.reason}.` +
      `${cost.ceiling === null ? ` Declare one with ${option("costCap")}.` : ""}`;
  }
  const told = {
    lower: `shown lower${proviso(cost.ceiling)}`,
    higher: cost.reason ?? "shown higher",
    inconclusive: "not yet settled",
  }[cost.result];
  return `A task costs ${dollars(cost.candidate)} against ${dollars(cost.incumbent)}, over ` +
    `${count(cost.units, "request")}: ${told}` +
    (cost.result === "lower" && verdict !== "pass"
      ? ". No saving is claimed without a pass."
      : ".");
}
