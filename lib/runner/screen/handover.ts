import type { ScreeningRow } from "../../selection/screening.ts";
import type { Objective } from "../../selection/screening_chances.ts";
import type { Session } from "../calls/session.ts";
import { verdictRows } from "../judge/verdict_rows.ts";
import type { Plan } from "../plan/plan.ts";
import { tableText } from "../run/table.ts";
import { type Row, trialRows } from "../run/trial.ts";
import type { Field } from "./field.ts";
import type { Measurements, Yardstick } from "./measurements.ts";

/** The tables that a screening leaves, and the commands that go on from them. */
export interface Handover {
  /** Every trial that was made. */
  trials: string | null;
  /** Those of the systems that met every case, so that they can be set side by side. Costs leave out grading. */
  finalists: string | null;
  /** The finalists' verdicts, where judges measured quality. */
  verdicts: string | null;
  /** Each command as its arguments. */
  commands: string[][];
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
  const { plan, field, seen, rows, yardstick: { grading, panel, incumbent } } = state;
  const { maxCost, saving, margin } = state.objective;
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
  if (best === undefined) return { ...files, commands: [] };
  const models = new Set(finished.flatMap((name) => field.systems.get(name)!.spec.model ?? []));
  const tables = [
    ...[files.finalists!, "--incumbent", incumbent?.name ?? best],
    ...files.verdicts ? ["--verdicts", files.verdicts] : [],
  ];
  const goals = Object.entries({ "--budget": maxCost, "--saving": saving, "--margin": margin })
    .flatMap(([flag, value]) => value === undefined ? [] : [flag, `${value}`]);
  // A router needs something to tell requests apart. Without that, one system serves them all.
  const canRoute = trialsOf([best]).some((row) => row.request_type ?? row.bank);
  const commands = [
    ...models.size > 0 ? [promptCacheCommand(plan, [...models])] : [],
    ...finished.length > 1
      ? [
        canRoute
          ? ["route", ...tables, ...goals]
          : ["rank", ...tables, ...margin ? ["--margin", `${margin}`] : []],
      ]
      : [],
  ];
  return { ...files, commands };
}

/** Caching depends on when requests arrive, which only a log of production can tell. */
function promptCacheCommand({ log, spec, sources }: Plan, models: readonly string[]): string[] {
  return [
    ...["prompt-cache", log?.path ?? "YOUR_REQUEST_LOG", "--model", models.join(",")],
    ...log && log.messagesAt !== "messages" ? ["--column", `prompt=${log.messagesAt}`] : [],
    ...spec.prices ? ["--price-file", sources.path(spec.prices)] : [],
  ];
}

/** A router is chosen by what its calls would cost in production, where nothing grades them. */
function withoutGrading({ cost_model, cost_grader: _, ...row }: Row): Row {
  return cost_model === undefined ? row : { ...row, cost_usd: cost_model };
}
