import { listOf, ParityError } from "../core/error.ts";
import { count } from "../core/format.ts";
import { writeWhole } from "../formats/files.ts";
import { hashJson } from "../formats/hash.ts";
import { auditDuplicates } from "../gate/audit_duplicates.ts";
import { caseFactsOf } from "../gate/case_facts.ts";
import { planFor, scaleIn } from "../gate/contract.ts";
import { entriesOf, holdoutOf, usedRows } from "../gate/custody_state.ts";
import { designFaults, powerFaults } from "../gate/design_faults.ts";
import type { CaseFacts } from "../gate/evidence.ts";
import { packFingerprints } from "../gate/fingerprints.ts";
import { sizeRows } from "../gate/holdout_size.ts";
import type { LedgerEntry, Preregistration } from "../gate/records.ts";
import { rehearseContract } from "../gate/rehearse.ts";
import type { FreezeResult } from "../gate/study_results.ts";
import type { CaseFrame } from "../trials/case_frame.ts";
import { labelsOf } from "../trials/frame.ts";
import type { Table } from "../trials/table.ts";
import { REPORT_VERSION } from "../views/html/report_data.ts";
import { hashFrozenFiles, systemFingerprints } from "./frozen_files.ts";
import { requireOpeningsKept } from "./frozen_study.ts";
import { ledgerPath, openLedger } from "./ledger_file.ts";
import { casesNeedingReview } from "./mandatory_reviews.ts";
import { requireDistinctSigners } from "./signatures.ts";
import { preregistrationPath } from "./stored.ts";
import {
  casesPath,
  readCalibration,
  readDevelopment,
  readStudy,
  readStudyCases,
  type Study,
} from "./study.ts";

/** For calls that record or check a date. */
export interface ClockOptions {
  /** Default: the present. */
  now?: Date;
}

/**
 * Preregisters a study: checks its design, hashes everything that moves a result, and records the
 * freeze in the ledger. Freezing an unchanged study again changes nothing.
 */
export async function freeze(
  path: string,
  { now = new Date() }: ClockOptions = {},
): Promise<FreezeResult> {
  const study = await readStudy(path);
  const { contract, folder } = study;
  requireDistinctSigners(contract);
  const files = await hashFrozenFiles(study);
  const cases = await readStudyCases(study);
  await using ledger = await openLedger(await ledgerPath(casesPath(study)));
  await requireOpeningsKept(folder, ledger.entries);

  const rules = hashJson(files);
  const { rows } = holdoutOf(cases.frame, ledger.entries);
  const latest = entriesOf(ledger.entries, "freeze").findLast(({ evalId }) =>
    evalId === contract.eval_id
  );
  const fingerprints = packFingerprints(cases.frame, rows, ledger.salt);
  const isUnchanged = latest?.rules === rules && latest.fingerprints === fingerprints;
  refuseUsedCases(cases.frame, rows, {
    ledger: ledger.entries,
    rules,
    except: isUnchanged ? latest.preregistration : undefined,
  });
  casesNeedingReview(contract, cases.frame, rows);

  const holdout = caseFactsOf(cases.frame, rows);
  const { warnings, ...design } = await checkedDesign(study, cases, holdout);
  const draft = (frozenAt: string): Preregistration => ({
    format: "parity-preregistration",
    version: 1,
    frozenAt,
    contract,
    files,
    fingerprints: systemFingerprints(contract, files),
    reportVersion: REPORT_VERSION,
    ...design,
  });
  const isNew = !isUnchanged || hashJson(draft(latest.date)) !== latest.preregistration;
  if (isNew) refuseUsedCases(cases.frame, rows, { ledger: ledger.entries, rules });
  const preregistration = draft(isNew ? now.toISOString() : latest.date);
  const hash = hashJson(preregistration);

  // The ledger comes first. If the process dies between the two, freezing again writes the same file.
  if (isNew) {
    const event = {
      evalId: contract.eval_id,
      preregistration: hash,
      rules,
      cases: rows.length,
      fingerprints,
    };
    await ledger.append({ type: "freeze", ...event }, preregistration.frozenAt);
  }
  await writeWhole(preregistrationPath(folder), `${JSON.stringify(preregistration, null, 2)}\n`);

  const { sizing: { rows: sized, ...sizing }, rehearsal, lowPower } = design;
  return {
    kind: "freeze",
    settings: { evalId: contract.eval_id, ...scaleIn(contract), ...sizing },
    denominators: design.holdout,
    rows: sized,
    preregistration: preregistrationPath(folder),
    preregistrationHash: hash,
    frozenAt: preregistration.frozenAt,
    ...{ isNew, files, rehearsal, lowPower, warnings },
    plan: [...Map.groupBy(holdout.bank, (bank) => bank)].map(([bank, { length }]) => ({
      bank,
      cases: length,
      ...planFor(contract, bank),
    })),
  };
}

function refuseUsedCases(
  cases: CaseFrame,
  rows: Int32Array,
  custody: { ledger: readonly LedgerEntry[]; rules: string; except?: string },
): void {
  const used = [...usedRows(cases, rows, custody)].map((row) => cases.cases.at(row));
  if (used.length === 0) return;
  throw new ParityError(
    `The ledger shows that ${count(used.length, "holdout case")} (${
      listOf(used, 3)
    }) were already opened, ` +
      "or run under other rules, going by their ids, families or inputs. A used holdout cannot " +
      "decide again: move it to development with parity ledger STUDY retire, and add fresh cases.",
  );
}

/** Sizes and rehearses the study, and refuses a design that cannot or probably will not work. */
async function checkedDesign(
  study: Study,
  cases: { table: Table; frame: CaseFrame },
  holdout: CaseFacts,
): Promise<
  Pick<Preregistration, "holdout" | "sizing" | "rehearsal" | "lowPower" | "grader"> & {
    warnings: string[];
  }
> {
  const { contract } = study;
  const partitions = labelsOf(cases.frame, "partition")?.codes ??
    new Int32Array(cases.frame.length);
  const ids = new Set(holdout.id);
  const twins = auditDuplicates(cases.frame, partitions, 0).filter(({ case_id }) =>
    ids.has(case_id)
  );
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
