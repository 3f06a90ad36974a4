import { isAbsolute, resolve } from "node:path";
import { hashJson } from "../../../io/hash.ts";
import { permissionProblems } from "../permissions.ts";
import type { Sources } from "../../plan/sources.ts";
import type { Tools } from "../../plan/system_schema.ts";
import { commandLaunch, resolveProgram } from "./command_launch.ts";
import { fixturesFor } from "../fixtures.ts";
import { functionLaunch, start } from "./function_launch.ts";
import type { PriceList } from "../pricing.ts";
import type { Setup, System } from "../system.ts";

/** How long to wait for a function to load before the run; after that, its trials will tell. */
const LONGEST_LOAD_MS = 30_000;

/** The team's application, as a function or a command. */
export async function appSystem(
  setup: Setup,
  context: { tools: Tools; prices: PriceList; sources: Sources },
): Promise<System> {
  const { name, spec, prompt } = setup;
  const { tools, sources } = context;
  const { model, reasoning, options, version, command, isolate = true } = spec;
  const target = `system ${name}`;
  const code = spec.function === undefined ? undefined : await sources.code(spec.function);
  const named = await Promise.all(
    (command ?? []).map(async (word, i) => {
      const isInterpreter = i === 0 && isAbsolute(word);
      const found = await Deno.stat(resolve(sources.folder, word)).catch(() => undefined);
      return found?.isFile && !isInterpreter ? [word] : [];
    }),
  );
  const files = await sources.hashes([...named.flat(), ...spec.files ?? []]);
  const settings = { model, prompt, reasoning, options };
  const identity = { function: code?.identity, command, files, ...settings, version };
  const launch = code
    ? functionLaunch(code, isolate, target)
    : commandLaunch(command!, sources.folder, target);
  const pricing = await context.prices(spec);
  const ceiling = spec.max_cost_per_call ?? spec.cost_per_call ??
    `A budget needs to know the most that a call of ${target} can cost. Give it max_cost_per_call.`;
  const likely = spec.cost_per_call ?? null;

  return {
    ...setup,
    identity: { ...identity, tools },
    variables: spec.api_key_env ? [spec.api_key_env] : [],
    warnings: pricing.warnings,
    price: pricing.price,
    async problems(hasBudget) {
      const limit = new AbortController();
      const timer = setTimeout(() => limit.abort(), LONGEST_LOAD_MS);
      const ending = code && await start(code, { isolate, signal: limit.signal });
      clearTimeout(timer);
      const hasCrashed = ending && "thrown" in ending && !limit.signal.aborted;
      const program = command && resolveProgram(command, sources.folder);
      return [
        ...ending && "unloadable" in ending ? [ending.unloadable] : [],
        ...hasCrashed ? [`${target} cannot be loaded: ${ending.thrown.message}`] : [],
        ...program
          ? await permissionProblems({ name: "run", command: program }, `to start ${command[0]}`)
          : [],
        ...hasBudget && typeof ceiling === "string" ? [ceiling] : [],
      ];
    },
    estimate: () => likely,
    answer(caller, item, trial, failed) {
      const { input, id: case_id, variant } = item;
      const asked = { input, case_id, variant, trial, fixtures: fixturesFor(item, tools) };
      return caller.call({
        key: hashJson([name, identity, { ...asked, case_id: item.journalId ?? case_id }]),
        target,
        subject: case_id,
        recipient: { model },
        ceiling: () => Promise.resolve(ceiling),
        estimate: () => likely,
        price: pricing.cost,
        async perform(signal) {
          const scratch = await Deno.makeTempDir({ prefix: "parity-trial-" });
          const clear = (): Promise<void> =>
            Deno.remove(scratch, { recursive: true }).catch(() => {});
          signal.addEventListener("abort", clear);
          const request = structuredClone({ ...asked, ...settings, scratch });
          return await launch(request, signal).finally(clear);
        },
      }, failed);
    },
  };
}
