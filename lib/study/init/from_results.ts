import { pairedVariance } from "../../analysis/variance/paired_variance.ts";
import type { CostOptions } from "../../analysis/cost/accepted_task_cost.ts";
import { pairTrials } from "../../analysis/settings.ts";
import { sizeHoldout } from "../../analysis/size/size_holdout.ts";
import { plain } from "../../core/format.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import { type Arm, byArm } from "../../trials/pairing/arms.ts";
import { firstItems } from "../../table/codes.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn, pickRows } from "../../table/frame.ts";
import { privateColumns } from "../../trials/schema/privacy.ts";
import { toScore } from "../../trials/scoring/scale.ts";
import { systemRows } from "../../trials/scoring/scored.ts";
import { type Table, toTable } from "../../table/table.ts";
import { toTrialFrame, toTrialTable } from "../../trials/check/trial_frame.ts";
import { CASE_SCHEMA } from "../../trials/schema/trial_schema.ts";
import type { StudyStart } from "./sample_study.ts";

/**
 * A study whose development set is results that the team already has. None of them can be holdout.
 */
export function studyFromResults(
  results: Table,
  options: CostOptions & { margin?: number },
): StudyStart {
  const trials = allDevelopment(results);
  const { pairs: { scored, systems }, settings } = pairTrials(trials, { ...options, by: "bank" });
  const variance = pairedVariance(trials, { ...options, by: "bank" });
  const core = variance.rows.find(({ name }) => name === "core") ?? variance.rows[0];
  const size = sizeHoldout({ variance: { ...variance, rows: [core] }, margin: options.margin });
  const { frame } = scored;
  const modelOf = (arm: Arm): string | null => {
    const models = new Set(
      labelColumn(frame, "model_used")?.pick(systemRows(scored, systems[arm])),
    );
    return models.size === 1 ? [...models][0] as string | null : null;
  };

  const isCaseColumn = (name: string): boolean => name in CASE_SCHEMA.columns;
  const hidden = privateColumns(trials);
  const rows = Int32Array.from([
    ...systemRows(scored, systems.incumbent),
    ...systemRows(scored, systems.candidate),
  ]).sort();
  const wordings = firstItems(frame.variants).filter((row) => row >= 0).sort();
  return {
    contract: {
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
        base_tasks: size.rows[0].cases,
        variants_each: Math.round(core.variantsPerCase ?? 1),
        trials_each: Math.round(core.trialsPerVariant ?? 1),
      },
      margin: size.settings.margin,
      floor: Number(plain(toScore(0.9, scored.scale))),
      blockingGates: {},
      hasCost: frame.columns.has("cost_usd") || frame.columns.has("cost_model"),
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
