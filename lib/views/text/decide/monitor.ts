import { count, dollars, integer, plain, series } from "../../../core/format.ts";
import type { MonitorResult } from "../../../gate/monitor.ts";
import { difference, interval, RESULT_CELLS, scaleNote } from "../scores.ts";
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
      ...result.blocking.map(({ gate, events, limit }) =>
        events === null
          ? `${gate} was not checked: the log has no such column.`
          : `${gate}: ${count(events, "event")}; the limit is ${limit}.`
      ),
      rows.some((row) => row.unscored > 0) &&
        "Requests that the candidate did not score count against a pass. If only a sample is mirrored to it, keep only those requests in the log.",
    ),
    tables: tableView("Anytime-valid bounds", rows, {
      Row: (row) => row.name,
      Units: (row) => integer(row.units),
      Unscored: rows.some((row) => row.unscored > 0) && ((row) => integer(row.unscored)),
      Difference: (row) => signed(row.difference),
      Bounds: (row) => interval(row, signed),
      Margin: (row) => plain(row.margin),
      "Decided at": (row) => integer(row.decidedAt),
      Result: (row) => RESULT_CELLS[row.result],
    }),
    notes: sentences(
      settings.isTimed
        ? "Look as often as you like. The first verdict is final, and holds while the traffic does not drift."
        : "The log has no timestamp column, so this is the verdict on the log as it stands. It assumes that the log was not gathered topic by topic.",
      "A unit is the first request of a family.",
      settings.live &&
        "The arms' requests are paired by start time, which relies on a randomised split.",
      scaleNote(settings),
    ),
    method: [
      `The production test bets against the margin with ten fixed stakes, and decides when their mean capital reaches 1/${
        plain(settings.alpha)
      }. ` +
      "By Ville's inequality, each error rate is then at most alpha however often anyone looks.",
    ],
  };
}

function monitorHeadline(
  { rows, settings: { candidate, incumbent }, verdict, cost, blocking }: MonitorResult,
): string {
  const named = (result: string): string[] =>
    rows.filter((row) => row.result === result).map((row) => row.name);
  if (verdict === "pass") {
    return `Pass: in production, ${candidate} is as good as ${incumbent}${
      cost.result === "lower" ? ", and costs less" : ""
    }.`;
  }
  if (rows.some((row) => row.hasDrifted)) {
    return `Fail: ${candidate} passed at first, but the traffic has drifted, and it is now shown worse.`;
  }
  if (blocking.some(({ events, limit }) => (events ?? 0) > limit)) {
    return `Fail: in production, ${candidate} has broken a blocking gate.`;
  }
  if (verdict === "fail") {
    return named("inferior").length > 0
      ? `Fail: in production, ${candidate} is worse than ${incumbent} by more than the margin on ${
        series(named("inferior"))
      }.`
      : `Fail: in production, ${candidate} costs more than ${incumbent}.`;
  }
  return named("inconclusive").length > 0
    ? `Undecided so far: ${series(named("inconclusive"))} needs more traffic.`
    : `Undecided so far: ${candidate} is as good as ${incumbent}, but is not shown to cost less.`;
}

function costFinding({ cost, verdict }: MonitorResult): string {
  if (cost.result === "not_required") {
    return "Cost is not tested, because the receipt's benefit was another.";
  }
  if (cost.result === "void") return `There is no claim on cost: ${cost.reason}.`;
  const told =
    { lower: "shown lower", higher: "shown higher", inconclusive: "not yet settled" }[cost.result];
  return `A task costs ${dollars(cost.candidate)} against ${dollars(cost.incumbent)}, over ${
    count(cost.units, "unit")
  }: ${told}` +
    (cost.result === "lower" && verdict !== "pass" ? ", which is no saving without parity." : ".");
}
