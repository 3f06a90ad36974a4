import type { ScreeningRow } from "../../choose/screen/screening.ts";
import type { Objective } from "../../choose/screen/chances.ts";
import type { Session } from "../calls/session.ts";
import { verdictRows } from "../judge/verdict_rows.ts";
import type { Plan } from "../plan/plan.ts";
import { tableText } from "../run/table.ts";
import { type Row, trialRows } from "../run/trial.ts";
import type { Field } from "./contenders.ts";
import type { Measurements, Yardstick } from "./measurements.ts";
import { cacheCommand, choiceCommand, type NextCommands } from "./next_commands.ts";

/** The tables that a screening leaves, and the commands that go on from them. */
export interface Handover extends NextCommands {
  /** Every trial that was made. */
  trials: string | null;
  /** Those of the systems that met every case, so that they can be set side by side. Costs leave out grading. */
  finalists: string | null;
  /** The finalists' verdicts, where judges measured quality. */
  verdicts: string | null;
}

/** Writes the tables, and says how `prompt-cache` and `route` take over. */
export async function handOver(
  session: Session,
  state: {
    plan: Plan;
    field: Field;
    seen: Measurements;
    rows: ScreeningRow[];
    yardstick: Yardstick;
    objective: Objective;
  },
): Promise<Handover> {
  const { plan, field, seen, rows, objective, yardstick: { grading, panel, incumbent } } = state;
  const most = Math.max(...rows.map(({ cases }) => cases));
  const finished = rows.filter(({ cases, outcome }) => cases === most && outcome !== "unfinished")
    .map(({ system }) => system);
  const context = { grading, hasVariants: false };
  const trialsOf = (names: readonly string[]): Row[] =>
    names.flatMap((name) => seen.of(name)).flatMap(({ trial }) =>
      trial ? trialRows(trial, context) : []
    );
  const verdicts = finished.flatMap((name) => seen.of(name)).flatMap(({ trial, judged }) =>
    judged ? verdictRows({ ...judged, candidate: trial! }, { ...context, panel: panel! }) : []
  );
  const write = async (name: string, table: Row[]): Promise<string | null> =>
    table.length === 0 ? null : await session.write(`screen-${name}.csv`, tableText(table));
  const files = {
    trials: await write("trials", trialsOf([...seen.bySystem.keys()])),
    finalists: await write("finalists", trialsOf(finished).map(withoutGrading)),
    verdicts: await write("verdicts", verdicts),
  };
  const best = rows.find(({ outcome }) => outcome === "best")?.system;
  if (best === undefined) return { ...files, commands: [], notes: [] };
  const models = new Set(finished.flatMap((name) => field.systems.get(name)!.spec.model ?? []));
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
