import { route } from "../../choose/route/route.ts";
import type { ScreenObjective } from "../../choose/screen/chances.ts";
import { ParityError } from "../../core/error.ts";
import { series } from "../../core/format.ts";
import { spell } from "../../core/notice.ts";
import { readRequests } from "../../formats/read_requests.ts";
import { readTrials } from "../../formats/read_trials.ts";
import { readVerdicts } from "../../formats/read_verdicts.ts";
import { judgedTrials } from "../../judges/judged_trials.ts";
import type { NextCommands } from "../../results/runner.ts";
import type { Plan } from "../plan/plan.ts";

/** `prompt-cache` for these models, if it would run. Only a log tells when requests arrive. */
export async function cacheCommand(plan: Plan, models: readonly string[]): Promise<NextCommands> {
  const { log, spec, sources } = plan;
  const none = (...notes: string[]): NextCommands => ({ commands: [], notes });
  if (models.length === 0) return none();
  if (!log) {
    return none("To see what prompt caching saves, give `parity prompt-cache` a log of requests.");
  }
  const refusal = await refusalMessage(() => readRequests(log.path, { column: log.columns }));
  if (refusal) return none(`\`parity prompt-cache\` cannot use the log as it is. ${refusal}`);

  const pricings = await Promise.all(models.map((model) => plan.prices({ model })));
  const { priced = [], unpriced } = Object.groupBy(
    models,
    (_, i) => pricings[i].price ? "priced" : "unpriced",
  );
  const command = [
    ...["prompt-cache", log.path, "--model", priced.join(",")],
    ...Object.entries(log.columns).flatMap(([name, at]) => ["--column", `${name}=${at}`]),
    ...spec.prices ? ["--price-file", sources.path(spec.prices)] : [],
  ];
  return {
    commands: priced.length > 0 ? [command] : [],
    notes: unpriced
      ? [`\`parity prompt-cache\` needs a price file, under prices, for ${series(unpriced)}.`]
      : [],
  };
}

/** `route` for the finalists if it would run, and otherwise `rank`, where one system serves all. */
export async function choiceCommand(
  files: { finalists: string; verdicts: string | null },
  incumbent: string,
  { maxCost: budget, saving, margin }: ScreenObjective,
): Promise<NextCommands> {
  const tables = [
    ...[files.finalists, "--incumbent", incumbent],
    ...files.verdicts ? ["--verdicts", files.verdicts] : [],
  ];
  const flags = (goals: Record<string, number | undefined>): string[] =>
    Object.entries(goals).flatMap(([flag, value]) =>
      value === undefined ? [] : [`--${flag}`, `${value}`]
    );
  const goals = { budget, saving, margin };
  const refusal = await refusalMessage(async () => {
    const trials = await readTrials(files.finalists);
    const table = files.verdicts
      ? judgedTrials(await readVerdicts(files.verdicts), { incumbent, trials })
      : trials;
    route(table, { incumbent, ...goals });
  });
  if (!refusal) return { commands: [["route", ...tables, ...flags(goals)]], notes: [] };

  return {
    commands: [["rank", ...tables, ...flags({ margin: margin || undefined })]],
    notes: [`\`parity route\` cannot mix the finalists, so rank them. ${refusal}`],
  };
}

/** The message with which a rehearsal is refused, if it is. */
async function refusalMessage(rehearse: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await rehearse();
  } catch (error) {
    if (error instanceof ParityError) return spell(error, "terminal");
    throw error;
  }
}
