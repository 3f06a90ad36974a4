import { listOf } from "../core/error.ts";
import type { CaseFrame } from "../trials/check/case_frame.ts";
import { placesAmong } from "../table/codes.ts";
import type { Label } from "../table/columns.ts";
import { labelsOf } from "../table/frame.ts";
import type { TrialFrame } from "../trials/check/trial_frame.ts";
import type { Contract } from "./contract/contract.ts";

/**
 * Where trials say something about a case that the cases file does not. Only that file is frozen,
 * so only it sorts cases into rows and families: passing over the trials' word would blend banks,
 * count near-duplicates as independent, or skip adverse cases.
 */
export function undeclaredFacts(
  contract: Contract,
  trials: TrialFrame,
  cases: CaseFrame,
): string[] {
  const codes = placesAmong(trials.cases.values, cases.cases.values);
  const changesNothing: Record<string, (value: Label, id: Label) => boolean> = {
    family: (value, id) => value === id,
    bank: (value) => value === "core",
    adverse: (value) => value === false,
    condition: () => false,
    request_type: () => Object.keys(contract.request_types).length === 0,
  };
  return Object.entries(changesNothing).flatMap(([name, isHarmless]) => {
    const [told, frozen] = [trials.caseColumns.get(name), labelsOf(cases, name)];
    const code = told?.codes.findIndex((value, code) =>
      value !== 0 && !frozen?.codes[cases.rowOfCase[codes[code]]] &&
      !isHarmless(told.at(code), trials.cases.values[code])
    ) ?? -1;
    return code < 0 ? [] : [
      `the results give case ${listOf([trials.cases.values[code]])} the ${name} ${
        listOf([told!.at(code)])
      }, ` +
      `but the cases file gives it none: put ${name} in the cases file, which is what gets frozen`,
    ];
  });
}
