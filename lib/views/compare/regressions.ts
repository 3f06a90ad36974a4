import type { CompareResult } from "../../analysis/compare/compare.ts";
import type { CaseList, Requirement } from "../../analysis/compare/regressions.ts";
import { count, integer, series } from "../../core/format.ts";
import { rollup } from "../../core/order.ts";
import { exactAmount } from "../scores.ts";
import { type TableView, tableView, type Wording } from "../wording.ts";

const NAMED_CASES = 10;

/** Blocking events and checks that newly fail, a sentence each. */
export function regressionFindings({ regressions, settings }: CompareResult): string[] {
  const events = regressions.events.map(({ name, incumbent, candidate, unchecked, cases }) =>
    candidate > 0
      ? `It has ${count(candidate, "blocking event")} of ${name}, against ${integer(incumbent)} ` +
        `for ${settings.incumbent}: ${someCases(cases, 3)}.`
      : `${count(unchecked, "answer")} of it went unchecked for ${name}: ${someCases(cases, 3)}.`
  );
  const checks = regressions.checks.map(({ name, result, cases }) =>
    `The check ${name} ${result === "fails" ? "now fails" : "was not run"} on ` +
    `${count(cases.count, "case")} where it always passed: ${someCases(cases, 3)}.`
  );
  return [...events, ...checks];
}

/** The answer to a regression check, and the cases that changed. */
export function wordRequirement(
  result: CompareResult,
  { name, holds, failures }: Requirement,
): Pick<Wording, "headline" | "tone" | "findings" | "tables"> {
  const { settings, rows, regressions: { broken, fixed } } = result;
  const { candidate, incumbent } = settings;
  const margin = `within ${exactAmount(settings.margin, settings)} of ${incumbent}`;
  const causes = rollup(failures, ({ cause }) => cause, (found, cause) => {
    const names = series(found.map(({ name }) => name), 4);
    const on = rows.length > 1 ? ` on ${names}` : "";
    return {
      worse: `is worse than ${incumbent}${on}`,
      may_be_worse: `is worse${on} once the trials without a trusted score count against it`,
      untested: `cannot be tested${on}`,
      not_within_margin: `is not shown to be ${margin}${on}`,
      event: `is not shown to be free of ${names}`,
      check: `no longer passes ${names}`,
    }[cause];
  });
  const passed = name === "not_worse"
    ? `is not shown to be worse than ${incumbent}`
    : `is ${margin}`;
  const listed = (what: string, cases: CaseList): string =>
    `Newly ${what}: ${count(cases.count, "case")}` +
    (cases.count > 0 ? ` (${someCases(cases, NAMED_CASES)}).` : ".");
  const table = (what: string, { count, ids }: CaseList): TableView[] =>
    tableView(`Newly ${what}`, count > NAMED_CASES ? ids : [], { Case: (id) => id }, {
      isDetail: true,
    });
  return {
    headline: holds
      ? `The check passes: ${candidate} ${passed}.`
      : `The check fails: ${candidate} ${series(causes)}.`,
    tone: holds ? "good" : "bad",
    findings: [listed("broken", broken), listed("fixed", fixed)],
    tables: [...table("broken", broken), ...table("fixed", fixed)],
  };
}

function someCases({ count, ids }: CaseList, most: number): string {
  const named = ids.slice(0, most).join(", ");
  return count > most ? `${named} and ${integer(count - most)} more` : named;
}
