import { listOf, ParityError } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { auditDuplicates, inputsOf, joinedFamilies } from "../../gate/split/audit_duplicates.ts";
import { caseFactsOf, caseRowsIn } from "../../gate/evidence/case_facts.ts";
import { designFaults, powerFaults, splitFamilyFaults } from "./design_faults.ts";
import { sizeRows } from "../../gate/rehearse/holdout_size.ts";
import type { Preregistration } from "../../gate/records.ts";
import { rehearseContract } from "../../gate/rehearse/rehearse.ts";
import { scoringGaps } from "../../gate/unfit_results.ts";
import { undeclaredFacts } from "../../gate/undeclared_facts.ts";
import { unmatchedNames } from "./unmatched_names.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { labelsOf } from "../../table/frame.ts";
import type { Table } from "../../table/table.ts";
import { readCalibration, readDevelopment, type Study } from "../study.ts";

/** Sizes and rehearses the study, and refuses a design that cannot or probably will not work. One
 * that is carried over from an earlier method was accepted then, so only what would make its
 * evidence false can stop it.
 */
export async function checkedDesign(
  study: Study,
  cases: { table: Table; frame: CaseFrame },
  { rows, isCarriedOver }: { rows: Int32Array; isCarriedOver: boolean },
): Promise<{
  design: Pick<
    Preregistration,
    | "holdout"
    | "sizing"
    | "rehearsal"
    | "lowPower"
    | "grader"
    | "joinedFamilies"
    | "costliestInDevelopment"
  >;
  /** The first row of each case that has development results. */
  seenRows: Int32Array;
  warnings: Notice[];
}> {
  const { contract } = study;
  const inputs = inputsOf(cases.frame);
  const joined = joinedFamilies(cases.frame, inputs);
  const holdout = caseFactsOf(cases.frame, rows, joined);
  const partitionOf = labelsOf(cases.frame, "partition")?.codes ??
    new Int32Array(cases.frame.length);
  const ids = new Set(holdout.id);
  const twins = (inputs ? auditDuplicates(cases.frame, { inputs, partitionOf, salt: 0 }) : [])
    .filter(({ case_id }) => ids.has(case_id));
  const copies = twins.filter(({ exact, case_id }) =>
    exact || (!isCarriedOver && Object.hasOwn(joined, case_id))
  ).map(({ case_id }) => case_id);
  const faults = designFaults(contract, cases.frame, holdout);
  if (copies.length > 0) {
    faults.push(
      `${count(copies.length, "holdout case")} (${
        listOf(copies, 3)
      }) repeat the input of a case in another partition, or nearly do: move them to development`,
    );
  }
  const leftOut = caseRowsIn(cases.frame, "holdout").length - rows.length;
  if (leftOut > 0 && faults.length > 0) faults.unshift(leftOutText(leftOut));
  const isPartitioned = copies.length === 0 && splitFamilyFaults(cases.frame).length === 0 &&
    caseRowsIn(cases.frame, null).length === 0;
  if (faults.length > 0 && (holdout.id.length === 0 || !isPartitioned)) throw refusal(faults);

  const development = await readDevelopment(study, cases.table);
  if (development) {
    const { pairs } = development;
    faults.push(
      ...undeclaredFacts(contract, pairs.scored.frame, cases.frame),
      ...scoringGaps(contract, pairs),
      ...pairs.flaw && !isCarriedOver ? [`in the development results, ${pairs.flaw}`] : [],
    );
  }
  const grader = await readCalibration(study);
  const rehearsal = development && faults.length === 0
    ? rehearseContract({ contract, holdout, development, grader })
    : null;
  const sizing = rehearsal?.sizing ?? sizeRows(contract, holdout, development);
  const lowPower = powerFaults(sizing, rehearsal);
  if (!contract.parity_gate.accept_low_power && !isCarriedOver && lowPower.length > 0) {
    throw refusal(
      [...leftOut > 0 && faults.length === 0 ? [leftOutText(leftOut)] : [], ...faults, ...lowPower],
      "To run it as it is, with shadow as the likely outcome, set parity_gate.accept_low_power: true.",
    );
  }
  if (faults.length > 0) throw refusal(faults);

  const seen = new Set(development?.pairs.scored.frame.cases);
  return {
    seenRows: cases.frame.rowOfCase.filter((row) =>
      row >= 0 && seen.has(cases.frame.cases.at(row))
    ),
    design: {
      holdout: {
        cases: holdout.id.length,
        families: new Set(holdout.family).size,
        adverse: holdout.adverse.filter(Boolean).length,
        nearDuplicates: twins.length,
      },
      sizing,
      rehearsal: rehearsal && { runs: rehearsal.settings.runs, rows: rehearsal.rows },
      lowPower,
      grader,
      joinedFamilies: Object.fromEntries(Object.entries(joined).filter(([id]) => ids.has(id))),
      costliestInDevelopment: development?.costliest ?? null,
    },
    warnings: [
      ...leftOut > 0
        ? [notice("cases_left_out", `${leftOutText(leftOut)}.`, { cases: leftOut })]
        : [],
      ...rehearsal?.notices ?? [],
      ...unmatchedNames(contract, holdout),
      ...contract.graders.model_rubric && !grader
        ? [
          notice(
            "uncalibrated_grader",
            "The model grader has no calibration, so the gate will find the evidence invalid.",
          ),
        ]
        : [],
      ...twins.length > 0
        ? [
          notice(
            "near_duplicates",
            `${
              count(twins.length, "holdout input")
            } are much like those of other partitions; parity split lists them.`,
          ),
        ]
        : [],
    ],
  };
}

function leftOutText(cases: number): string {
  return `${
    count(cases, "holdout case")
  } cannot count: the ledger shows that they were quarantined or exposed, or that their results were seen`;
}

function refusal(faults: string[], wayOut?: string): ParityError {
  return new ParityError(
    "unfit_design",
    ["The study was not frozen:", ...faults].join("\n  - ") + (wayOut ? `\n${wayOut}` : ""),
  );
}
