import type { ScreenObjective } from "../../choose/screen/chances.ts";
import type { ScreeningRow } from "../../choose/screen/screening.ts";
import { toCsv } from "../../formats/tables/to_csv.ts";
import type { Handover } from "../../results/runner.ts";
import type { Session } from "../calls/session.ts";
import { verdictRows } from "../judge/verdict_rows.ts";
import type { Plan } from "../plan/plan.ts";
import { type Row, trialRows } from "../run/trial.ts";
import type { Contenders } from "./contenders.ts";
import type { Measurements, QualityMeasure } from "./measurements.ts";
import { cacheCommand, choiceCommand } from "./next_commands.ts";

/** Writes the tables, and says how `prompt-cache` and `route` take over. */
export async function handOver(
  session: Session,
  state: {
    plan: Plan;
    contenders: Contenders;
    seen: Measurements;
    rows: ScreeningRow[];
    qualityMeasure: QualityMeasure;
    objective: ScreenObjective;
  },
): Promise<Handover> {
  const { plan, contenders, seen, rows, objective, qualityMeasure: { grading, panel, incumbent } } =
    state;
  const most = Math.max(...rows.map(({ cases }) => cases));
  const finished = rows.filter(({ cases, outcome }) => cases === most && outcome !== "unfinished")
    .map(({ system }) => system);
  const context = { grading, hasVariants: false };
  const trialsOf = (names: readonly string[]): Row[] =>
    names.flatMap((name) => seen.trials(name)).flatMap((trial) => trialRows(trial, context));
  const verdicts = finished.flatMap((name) => seen.of(name)).flatMap(({ trial, judged }) =>
    judged ? verdictRows({ ...judged, candidate: trial! }, { ...context, panel: panel! }) : []
  );
  const write = async (name: string, table: Row[]): Promise<string | null> =>
    table.length === 0 ? null : await session.write(`screen-${name}.csv`, toCsv(table));
  const files = {
    trials: await write("trials", trialsOf([...seen.bySystem.keys()])),
    finalists: await write("finalists", trialsOf(finished).map(withoutGrading)),
    verdicts: await write("verdicts", verdicts),
  };
  const best = rows.find(({ outcome }) => outcome === "best")?.system;
  if (best === undefined) return { ...files, commands: [], notes: [] };
  const models = new Set(
    finished.flatMap((name) => contenders.systems.get(name)!.spec.model ?? []),
  );
  const tables = { ...files, finalists: files.finalists! };
  const next = [
    await cacheCommand(plan, [...models]),
    ...finished.length > 1 ? [await choiceCommand(tables, incumbent?.name ?? best, objective)] : [],
  ];
  return {
    ...files,
    commands: next.flatMap(({ commands }) => commands),
    notes: next.flatMap(({ notes }) => notes),
  };
}

/** A router is chosen by what its calls would cost in production, where nothing grades them. */
function withoutGrading({ cost_model, cost_grader: _, ...row }: Row): Row {
  return cost_model === undefined ? row : { ...row, cost_usd: cost_model };
}
