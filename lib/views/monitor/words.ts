import { proviso } from "../../analysis/cost/spend_ratio.ts";
import { capitalized, count, dollars, integer, plain, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import type { MonitorResult } from "../../gate/monitor/monitor.ts";
import { difference, differenceBounds, RESULT_CELLS, scaleNote } from "../scores.ts";
import { sentences, tableView, type Wording } from "../wording.ts";

/** The production test in words. */
export function wordMonitor(result: MonitorResult): Wording {
  const { rows, settings, verdict } = result;
  const signed = (value: number | null): string => difference(value, settings);
  return {
    title: "Production test",
    headline: monitorHeadline(result),
    tone: ({ pass: "good", fail: "bad", undecided: "open" } as const)[verdict],
    findings: sentences(
      costFinding(result),
      ...rows.map(({ name, reason }) =>
        reason && `${capitalized(name)} does not pass yet: ${reason}.`
      ),
      ...result.gates.filter((gate) => gate.result === "fail").map(({ summary }) => summary),
      rows.some((row) => row.unscored > 0) &&
        "Requests that the candidate did not score count against a pass, and many failed " +
          "calls are a break. If only a sample is mirrored to it, keep only those requests " +
          "in the log.",
    ),
    tables: [
      ...tableView("Anytime-valid bounds", rows, {
        Row: (row) => row.name,
        Units: (row) => integer(row.units),
        Unscored: rows.some((row) => row.unscored > 0) && ((row) => integer(row.unscored)),
        Difference: (row) => signed(row.difference),
        Bounds: (row) => differenceBounds(row, settings),
        Margin: (row) => plain(row.margin),
        "Decided at": (row) => integer(row.decidedAt),
        Result: (row) => RESULT_CELLS[row.result],
      }),
      ...tableView("The receipt's gates, on this log", result.gates, {
        Rule: (gate) => gate.name,
        Result: (gate) =>
          gate.result === "pass" ? { text: "pass", tone: "good" } : { text: "fail", tone: "bad" },
        "What it saw": (gate) => gate.summary,
      }),
    ],
    notes: sentences(
      "Look as often as you like. This is the verdict on the log as it stands, and later " +
        "traffic can change it.",
      !settings.isTimed &&
        "The log has no timestamp column, so its rows are taken to be in the order in " +
          "which they came.",
      "A unit is the first request of a family. A pass must also hold over all the requests.",
      settings.live &&
        "The arms' requests are paired by start time, which relies on a randomised split.",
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
    return `Pass: in production, ${candidate} is as good as ` +
      `${incumbent}${cost.result === "lower" ? ", and costs less" : ""}.`;
  }
  const drifted = rows.find((row) => row.hasDrifted);
  if (drifted) {
    return `Fail: ${candidate} passed at first, but has since broken: by request ` +
      `${integer(drifted.brokeAt)} it is shown worse.`;
  }
  const broken = gates.filter(({ result }) => result === "fail");
  if (broken.some(({ stage }) => stage === "harm")) {
    return `Fail: in production, ${candidate} has broken a blocking gate.`;
  }
  if (verdict === "fail") {
    return named("inferior").length > 0
      ? `Fail: in production, ${candidate} is worse than ${incumbent} by more than the ` +
        `margin on ${series(named("inferior"))}.`
      : `Fail: in production, ${candidate} costs more than ${incumbent}.`;
  }
  if (broken.length > 0) {
    return `Undecided: as it stands, this log cannot show that ${candidate} is as good as ` +
      `${incumbent}.`;
  }
  return named("inconclusive").length > 0
    ? `Undecided so far: ${series(named("inconclusive"))} needs more traffic.`
    : `Undecided so far: ${candidate} is as good as ${incumbent}, but is not shown to cost less.`;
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
    `${count(cost.units, "unit")}: ${told}` +
    (cost.result === "lower" && verdict !== "pass" ? ", which is no saving without parity." : ".");
}
