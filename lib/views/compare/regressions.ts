import type { CompareResult } from "../../analysis/compare/compare.ts";
import type { CaseList, Requirement } from "../../analysis/compare/regressions.ts";
import { count, integer, percent, series } from "../../core/format.ts";
import { rollup } from "../../core/order.ts";
import { exactAmount } from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

const NAMED_CASES = 10;

/** Blocking events, a fall in accepted answers, and checks that newly fail: a sentence each. */
export function regressionFindings(result: CompareResult): string[] {
  const { regressions, settings, overall, requirement } = result;
  const { acceptance } = regressions;
  const events = regressions.events.map(({ name, incumbent, candidate, unchecked, cases }) =>
    candidate > 0
      ? `It has ${count(candidate, "blocking event")} of ${name}, against ${integer(incumbent)} ` +
        `for ${settings.incumbent}: ${someCases(cases, 3)}.`
      : `${count(unchecked, "answer")} of it went unchecked for ${name}: ${someCases(cases, 3)}.`
  );
  // Beside a loss in the scores, a rise is left to the patterns, which say whether it stands out.
  const showsRises = requirement !== undefined || overall.result === "non_inferior";
  const checks = regressions.checks.flatMap(({ name, result, cases }) => {
    const some = count(cases.count, "case");
    const what = {
      fails: `now fails on ${some} where it always passed`,
      unmeasured: `was not run on ${some} where it always passed`,
      rises: `fails far more often, on ${some}`,
    }[result];
    return result === "rises" && !showsRises
      ? []
      : `The check ${name} ${what}: ${someCases(cases, 3)}.`;
  });
  const accepted = acceptance &&
    `Far fewer of its answers are accepted: ${percent(acceptance.candidate, 1)} against ` +
      `${percent(acceptance.incumbent, 1)}.`;
  return sentences(...events, accepted, ...checks);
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
      may_be_worse: `may be worse${on}, since too many trials have no trusted score`,
      untested: `cannot be tested${on}`,
      acceptance: "has far fewer answers accepted",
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
