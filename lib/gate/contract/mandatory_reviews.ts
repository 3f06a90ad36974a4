import { ParityError, quote } from "../../core/error.ts";
import { shownId } from "../../table/free_text.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import type { Contract } from "./contract.ts";

/** For each of these rows, whether the contract says that a person must review the case. */
export function casesNeedingReview(
  contract: Contract,
  cases: CaseFrame,
  rows: Int32Array,
): boolean[] {
  const value = (column: string, row: number): unknown => cases.columns.get(column)?.at(row);
  const kinds: Record<string, (row: number) => boolean> = {
    all_abstain: (row) => value("condition", row) === "abstain",
    all_adverse: (row) => value("adverse", row) === true,
    all_severe: (row) =>
      value("adverse", row) === true ||
      /^(severe|critical|high)$/i.test(`${value("severity", row)}`),
  };
  const tests = contract.graders.human_review.mandatory_cases.map((name) => {
    if (Object.hasOwn(kinds, name)) return kinds[name];
    const id = shownId(name);
    if (cases.cases.values.includes(id)) return (row: number) => cases.cases.at(row) === id;
    throw new ParityError(
      "invalid_settings",
      `graders.human_review.mandatory_cases has ${quote(name)}, which is no case id, ` +
        `nor one of ${Object.keys(kinds).join(", ")}.`,
      { name },
    );
  });
  return Array.from(rows, (row) => tests.some((test) => test(row)));
}
