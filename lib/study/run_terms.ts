import { dirname, join, parse, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { listOf, ParityError, quote } from "../core/error.ts";
import { suggest } from "../core/suggest.ts";
import { eventGates } from "../gate/contract/contract.ts";
import type { DraftContract } from "../gate/contract/draft_contract.ts";
import { CONTRACT_SCHEMA } from "../gate/contract/schema.ts";
import { statIfExists } from "../io/files.ts";
import { readYaml } from "../io/yaml.ts";
import { isSameModel } from "../models/identity.ts";
import { isSameName } from "../table/cells.ts";
import { ARMS, type ByArm, byArm } from "../trials/pairing/arms.ts";

// What a contract takes from its run file without loading any of the code that the file names.
// The runner checks the whole file, and adds hashes and files, when the study is frozen.

/** The files in a run's output folder that a study reads. */
export const RUN_OUTPUT = {
  trials: "trials.csv",
  verdicts: "verdicts.csv",
  calibration: "calibration.csv",
  reviews: "calibration-review.csv",
} as const;

const NAME = z.union([z.string(), z.number().transform(String)]);
const SYSTEM = z.object({ model: z.string().optional() });
const GRADERS = z.array(
  z.union([z.string(), z.object({ model: z.string() })]).transform(
    (grader) => typeof grader === "string" ? grader : grader.model,
  ),
);

const CASE_KEYS = z.object({
  cases: z.string().optional(),
  columns: z.record(z.string(), z.string()).default({}),
});

const RUN_KEYS = CASE_KEYS.extend({
  systems: z.record(z.string(), SYSTEM),
  defaults: SYSTEM.default({}),
  incumbent: NAME.optional(),
  trials: z.int().min(1).optional(),
  graders: GRADERS.default([]),
  checks: z.record(
    z.string(),
    z.object({ type: z.string(), blocking: z.string().optional(), graders: GRADERS.optional() }),
  ).default({}),
});

/**
 * The contract's own schema reads a blank `trials_each` as 1, so it cannot tell what was stated.
 */
const STATED_TRIALS = z.object({
  task_banks: z.record(z.string(), z.object({ trials_each: z.number().nullish() }).nullable())
    .nullish(),
});

/** A contract that names a run file, and the folder that its paths start from. */
export interface RunStudy {
  folder: string;
  contract: DraftContract;
}

/** A contract with what its run file says, and what to do wherever the two differ. */
export interface Filled {
  contract: DraftContract;
  conflicts: string[];
}

/** A file as a contract names it: from the study's folder, and the same on every platform. */
export function nameIn(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}

/** A file in the default output folder of the contract's run file, as the contract names it. */
export function runOutput({ folder, contract }: RunStudy, name: string): string {
  const { dir, name: stem } = parse(resolve(folder, contract.run!));
  return nameIn(folder, join(dir, "out", stem, name));
}

/** What several graders are called together. It is their majority that scores. */
export function graderName(models: readonly string[]): string {
  return [...new Set(models)].join(" + ");
}

/** The contract with its run file's cases, and their columns. */
export async function withRunCases(study: RunStudy): Promise<Filled> {
  const { folder, contract } = study;
  const { evidence_custody: custody, scoring } = contract;
  const path = resolve(folder, contract.run!);
  const { cases, columns } = await readYaml(nameIn(".", path), CASE_KEYS);
  if (cases === undefined) {
    throw new ParityError(
      "invalid_settings",
      `${contract.run} has no cases. A study needs a table of them, to hold their partitions.`,
    );
  }
  const file = nameIn(folder, resolve(dirname(path), cases));
  return {
    contract: {
      ...contract,
      evidence_custody: { ...custody, cases: custody.cases ?? file },
      scoring: { ...scoring, column: { ...columns, ...scoring.column } },
    },
    conflicts: [
      ...conflict(
        study,
        "evidence_custody.cases",
        custody.cases,
        file,
        (stated) => resolve(folder, stated) === resolve(folder, file),
      ),
      ...Object.entries(columns).flatMap(([ours, theirs]) =>
        conflict(study, `scoring.column.${ours}`, scoring.column[ours], theirs)
      ),
    ],
  };
}

/** The contract with its run file's cases, systems, trials, gates, grader and results. */
export async function withRunTerms(study: RunStudy, contractPath: string): Promise<Filled> {
  const { folder } = study;
  const run = await readYaml(nameIn(".", resolve(folder, study.contract.run!)), RUN_KEYS);
  const { task_banks: stated } = await readYaml(contractPath, STATED_TRIALS);
  const checks = Object.values(run.checks);
  const graders = checks.filter(({ type }) => type === "rubric")
    .flatMap((check) => check.graders ?? run.graders);
  const steps: ((study: RunStudy) => Filled | Promise<Filled>)[] = [
    withRunCases,
    (study) => withSystems(study, run),
    (study) => withTrials(study, run.trials, stated ?? {}),
    (study) => withGates(study, checks.flatMap(({ blocking }) => blocking ?? [])),
    (study) => withGrader(study, graders),
    withResults,
  ];
  let { contract } = study;
  const conflicts: string[] = [];
  for (const step of steps) {
    const filled = await step({ folder, contract });
    contract = filled.contract;
    conflicts.push(...filled.conflicts);
  }
  return { contract, conflicts };
}

/**
 * The contract with these graders and, unless it names another, the calibration that `run` wrote.
 */
export async function withGrader(study: RunStudy, graders: readonly string[]): Promise<Filled> {
  const { folder, contract } = study;
  if (graders.length === 0) return { contract, conflicts: [] };
  const stated = contract.graders.model_rubric;
  const name = graderName(graders);
  const written = async (file: string): Promise<string | undefined> =>
    await statIfExists(resolve(folder, runOutput(study, file))) && runOutput(study, file) ||
    undefined;
  const defaults = CONTRACT_SCHEMA.parse({ graders: { model_rubric: {} } }).graders.model_rubric!;
  const rubric = { ...stated ?? defaults };
  if (rubric.calibration === null) {
    rubric.model = name;
    rubric.calibration = await written(RUN_OUTPUT.calibration) ?? null;
    const reviews = rubric.reviews ?? await written(RUN_OUTPUT.reviews);
    if (reviews) rubric.reviews = reviews;
  }
  rubric.model ??= name;
  return {
    contract: { ...contract, graders: { ...contract.graders, model_rubric: rubric } },
    conflicts: conflict(
      study,
      "graders.model_rubric.model",
      stated?.model,
      name,
      (model) => model === name || graders.some((grader) => isSameModel(grader, model)),
    ),
  };
}

/**
 * A contract as it is written, with what its run file gave the systems at the freeze. That file is
 * among each system's frozen files, so a change to it shows there.
 */
export function withFrozenRun(written: DraftContract, frozen: DraftContract): DraftContract {
  if (!written.run || written.run !== frozen.run) return written;
  const systems = byArm((arm) => {
    const own = written.systems[arm];
    const { name, model, prompt_hash, files } = frozen.systems[arm];
    const isOther = own.name !== null && own.name !== name;
    return isOther ? own : {
      ...own,
      model: own.model ?? model,
      prompt_hash: own.prompt_hash ?? prompt_hash,
      files: [...new Set([...files, ...own.files])],
    };
  });
  return { ...written, systems };
}

function withSystems(study: RunStudy, run: z.output<typeof RUN_KEYS>): Filled {
  const { contract } = study;
  const stated = contract.systems;
  const known = Object.keys(run.systems);
  const incumbent = run.incumbent ?? known[0];
  const others = known.filter((name) => name !== incumbent);
  const names: ByArm<string | null> = {
    incumbent: incumbent ?? null,
    candidate: stated.candidate.name ?? (others.length === 1 ? others[0] : null),
  };
  const models = byArm((arm) =>
    known.includes(names[arm]!) ? run.systems[names[arm]!].model ?? run.defaults.model : undefined
  );
  const choice = others.length === 0
    ? `add a candidate to the systems of ${contract.run}`
    : names.candidate === null
    ? `fill in systems.candidate.name: one of ${listOf(others)}`
    : !others.includes(names.candidate) &&
      `make systems.candidate.name one of ${listOf(others)}: ${contract.run} has no candidate ` +
        `${quote(names.candidate)}.${suggest(names.candidate, others)}`;
  const systems = byArm((arm) => (
    { ...stated[arm], name: names[arm], model: stated[arm].model ?? models[arm] ?? null }
  ));
  return {
    contract: { ...contract, systems },
    conflicts: [
      ...conflict(study, "systems.incumbent.name", stated.incumbent.name, incumbent),
      ...choice ? [choice] : [],
      ...ARMS.flatMap((arm) =>
        conflict(study, `systems.${arm}.model`, stated[arm].model, models[arm], isSameModel)
      ),
    ],
  };
}

/** Core must agree with the run file. Another bank may state repeats of its own. */
function withTrials(
  study: RunStudy,
  trials: number | undefined,
  stated: Record<string, { trials_each?: number | null } | null>,
): Filled {
  const { contract } = study;
  if (trials === undefined) return { contract, conflicts: [] };
  const core = Object.keys(stated).find((bank) => isSameName(bank, "core")) ?? "core";
  const unplanned = { base_tasks: null, variants_each: 1, trials_each: trials };
  const banks = Object.entries({ [core]: unplanned, ...contract.task_banks }).map((
    [bank, plan],
  ) => [bank, { ...plan, trials_each: stated[bank]?.trials_each ?? trials }]);
  return {
    contract: { ...contract, task_banks: Object.fromEntries(banks) },
    conflicts: conflict(study, `task_banks.${core}.trials_each`, stated[core]?.trials_each, trials),
  };
}

function withGates({ contract }: RunStudy, gates: readonly string[]): Filled {
  const stated = eventGates(contract).map(([gate]) => gate);
  const added = gates.filter((gate) => !stated.includes(gate)).map((gate) => [gate, 0]);
  const blocking_gates = { ...contract.blocking_gates, ...Object.fromEntries(added) };
  return { contract: { ...contract, blocking_gates }, conflicts: [] };
}

async function withResults(study: RunStudy): Promise<Filled> {
  const { folder, contract } = study;
  const gate = contract.parity_gate;
  if (gate.development_results ?? gate.sd) return { contract, conflicts: [] };
  const file = runOutput(study, RUN_OUTPUT.trials);
  return {
    contract: { ...contract, parity_gate: { ...gate, development_results: [file] } },
    conflicts: await statIfExists(resolve(folder, file)) ? [] : [
      `give ${contract.run} to parity run: its results, ${file}, size the holdout`,
    ],
  };
}

/** What to do, if the contract and the run file both state a value and the two differ. */
function conflict<Value>(
  { contract }: RunStudy,
  key: string,
  stated: Value | null | undefined,
  ofRun: Value | undefined,
  isSame: (stated: Value, ofRun: Value) => boolean = Object.is,
): string[] {
  if (stated === null || stated === undefined || ofRun === undefined) return [];
  return isSame(stated, ofRun) ? [] : [
    `correct or remove ${key}: it is ${quote(stated)}, and ${contract.run} has ${quote(ofRun)}`,
  ];
}
