import { listOf, ParityError } from "../core/error.ts";
import { count } from "../core/format.ts";
import { auditDuplicates, inputsOf } from "../gate/audit_duplicates.ts";
import { designFaults, powerFaults } from "../gate/design_faults.ts";
import type { CaseFacts } from "../gate/evidence.ts";
import { sizeRows } from "../gate/holdout_size.ts";
import type { Preregistration } from "../gate/records.ts";
import { rehearseContract } from "../gate/rehearse.ts";
import { scoringGaps } from "../gate/slips.ts";
import { undeclaredFacts } from "../gate/undeclared_facts.ts";
import { unmatchedNames } from "../gate/unmatched_names.ts";
import type { CaseFrame } from "../trials/case_frame.ts";
import { labelsOf } from "../trials/frame.ts";
import type { Table } from "../trials/table.ts";
import { readCalibration, readDevelopment, type Study } from "./study.ts";

/** Sizes and rehearses the study, and refuses a design that cannot or probably will not work. */
export async function checkedDesign(
  study: Study,
  cases: { table: Table; frame: CaseFrame },
  holdout: CaseFacts,
): Promise<
  Pick<Preregistration, "holdout" | "sizing" | "rehearsal" | "lowPower" | "grader"> & {
    warnings: string[];
  }
> {
  const { contract } = study;
  const inputs = inputsOf(cases.frame);
  const partitionOf = labelsOf(cases.frame, "partition")?.codes ??
    new Int32Array(cases.frame.length);
  const ids = new Set(holdout.id);
  const twins = (inputs ? auditDuplicates(cases.frame, { inputs, partitionOf, salt: 0 }) : [])
    .filter(({ case_id }) => ids.has(case_id));
  const copies = twins.filter(({ exact }) => exact).map(({ case_id }) => case_id);
  const faults = designFaults(contract, cases.frame, holdout);
  if (copies.length > 0) {
    faults.push(
      `${count(copies.length, "holdout case")} (${
        listOf(copies, 3)
      }) repeat the input of a case in another partition: move them to development`,
    );
  }
  if (
    faults.length > 0 &&
    (holdout.id.length === 0 || faults.some((fault) => fault.includes("partition")))
  ) throw refusal(faults);

  const development = await readDevelopment(study, cases.table);
  if (development) {
    const { pairs } = development;
    faults.push(
      ...undeclaredFacts(contract, pairs.scored.frame, cases.frame),
      ...scoringGaps(contract, pairs),
    );
  }
  const grader = await readCalibration(study);
  const rehearsal = development && faults.length === 0
    ? rehearseContract({ contract, holdout, development, grader })
    : null;
  const sizing = rehearsal?.sizing ?? sizeRows(contract, holdout, development);
  const lowPower = powerFaults(sizing, rehearsal);
  if (!contract.parity_gate.accept_low_power && lowPower.length > 0) {
    throw refusal(
      [...faults, ...lowPower],
      "To run it as it is, with shadow as the likely outcome, set parity_gate.accept_low_power: true.",
    );
  }
  if (faults.length > 0) throw refusal(faults);

  return {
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
    warnings: [
      ...rehearsal?.warnings ?? [],
      ...unmatchedNames(contract, holdout),
      ...contract.graders.model_rubric && !grader
        ? ["The model grader has no calibration, so the gate will find the evidence invalid."]
        : [],
      ...twins.length > 0
        ? [
          `${
            count(twins.length, "holdout input")
          } are much like those of other partitions; parity split lists them.`,
        ]
        : [],
    ],
  };
}

function refusal(faults: string[], wayOut?: string): ParityError {
  return new ParityError(
    ["The study was not frozen:", ...faults].join("\n  - ") + (wayOut ? `\n${wayOut}` : ""),
  );
}
