import { pairedVariance } from "../../analysis/variance/paired_variance.ts";
import type { CostOptions } from "../../analysis/cost/accepted_task_cost.ts";
import { pairTrials } from "../../analysis/settings.ts";
import { plain } from "../../core/format.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import { requireComplete } from "../../gate/contract/require_complete.ts";
import { CONTRACT_SCHEMA } from "../../gate/contract/schema.ts";
import { reduceDevelopment } from "../../gate/evidence/development.ts";
import { coreCasesNeeded } from "../../gate/rehearse/planned_holdout.ts";
import { parseYaml } from "../../io/yaml.ts";
import { type Arm, byArm } from "../../trials/pairing/arms.ts";
import { firstItems } from "../../table/codes.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn, pickRows } from "../../table/frame.ts";
import { privateColumns } from "../../trials/schema/privacy.ts";
import { requireMargin, toScore } from "../../trials/scoring/scale.ts";
import { systemRows } from "../../trials/scoring/scored.ts";
import { type Table, toTable } from "../../table/table.ts";
import { toTrialFrame, toTrialTable } from "../../trials/check/trial_frame.ts";
import { CASE_SCHEMA } from "../../trials/schema/trial_schema.ts";
import { CONTRACT_FILE } from "../study.ts";
import { contractText } from "./contract_template.ts";
import type { StudyStart } from "./sample_study.ts";

/**
 * A study whose development set is results that the team already has. None of them can be holdout.
 */
export function studyFromResults(
  results: Table,
  options: CostOptions & { margin?: number },
): StudyStart {
  const all = allDevelopment(results);
  const banksAs = columnForBanks(all);
  const trials = banksAs ? all.select(...all.columnNames((name) => name !== "bank")) as Table : all;
  const { pairs: { scored, systems }, settings } = pairTrials(all, { ...options, by: "bank" });
  const { rows: banks } = pairedVariance(trials, { ...options, by: "bank" });
  const core = banks.find(({ name }) => name === "core") ?? banks[0];
  const { frame } = scored;
  const modelOf = (arm: Arm): string | null => {
    const models = new Set(
      labelColumn(frame, "model_used")?.pick(systemRows(scored, systems[arm])),
    );
    return models.size === 1 ? [...models][0] as string | null : null;
  };

  const isCaseColumn = (name: string): boolean => name in CASE_SCHEMA.columns;
  const hidden = privateColumns(all);
  const rows = Int32Array.from([
    ...systemRows(scored, systems.incumbent),
    ...systemRows(scored, systems.candidate),
  ]).sort();
  const wordings = firstItems(frame.variants).filter((row) => row >= 0).sort();
  const contract: StudyStart["contract"] = {
    systems: byArm((arm) => ({ name: systems[arm], model: modelOf(arm) })),
    custodian: null,
    frozenFiles: [],
    ...scored.scale,
    acceptAt: settings.acceptAt,
    reviewRate: options.reviewRate ?? null,
    gradingInProduction: options.gradingInProduction,
    costCap: options.costCap,
    fallback: options.fallback,
    core: {
      variants_each: Math.round(core.variantsPerCase ?? 1),
      trials_each: Math.round(core.trialsPerVariant ?? 1),
    },
    margin: requireMargin(options.margin, scored.scale),
    floor: Number(plain(toScore(0.9, scored.scale))),
    ...frame.columns.has("answer_id") &&
      { source: "labels", question: scored.isPassFail ? "accept" : "preference" },
    blockingGates: {},
    hasCost: frame.columns.has("cost_usd") || frame.columns.has("cost_model"),
    banksAs,
  };
  return {
    contract: {
      ...contract,
      core: { ...contract.core, cases: holdoutSize(contract, trials) },
    },
    files: {
      "cases.csv": columnsAsCsv(pickRows(frame, wordings), isCaseColumn),
      "development.csv": columnsAsCsv(
        pickRows(frame, rows),
        (name) => !["partition", "copy_of"].includes(name) && !hidden.includes(name),
      ),
    },
  };
}

/**
 * The gate checks the incumbent's floor, parity and the saving on the core bank. Where results have
 * banks and none is core, this is the column to read them as, so that every case is core.
 */
export function columnForBanks(results: Table): string | undefined {
  const frame = toTrialFrame(results);
  const banks = new Set(labelColumn(frame, "bank"));
  banks.delete(null);
  if (banks.size === 0 || banks.has("core")) return undefined;
  return frame.columns.has("request_type") ? "original_bank" : "request_type";
}

/** The core cases that a rehearsal of this contract finds enough. */
function holdoutSize(values: StudyStart["contract"], trials: Table): number {
  const text = contractText({ ...values, evalId: "new" });
  const draft = parseYaml(text, CONTRACT_SCHEMA, CONTRACT_FILE);
  const contract = requireComplete(draft, CONTRACT_FILE, "rehearse");
  return coreCasesNeeded(contract, reduceDevelopment(contract, trials));
}

function allDevelopment(results: Table): Table {
  const frame = toTrialFrame(results);
  const partition = new Labels("partition", new Int32Array(frame.length).fill(1), [
    null,
    "development",
  ]);
  return toTrialTable(
    { ...frame, columns: new Map(frame.columns).set("partition", partition) },
    frame.facts,
  );
}

function columnsAsCsv(frame: Frame, isKept: (column: string) => boolean): string {
  const columns = new Map([...frame.columns].filter(([name]) => isKept(name)));
  return toCsv(toTable({ ...frame, columns }, { warnings: [] }), { evidence: true });
}
