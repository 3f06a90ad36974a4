import { hashJson } from "../../formats/hash.ts";
import { Fault, Halt, type Reply } from "../calls/call.ts";
import { refusalOrThrow } from "../calls/http_faults.ts";
import type { Code, Sources } from "../plan/sources.ts";
import type { Tools } from "../plan/system_schema.ts";
import { parsedJson } from "../plan/template.ts";
import type { AppRequest } from "../plan/run_file_type.ts";
import { appReplyOf } from "./app_protocol.ts";
import { type Ending, invoke } from "./invoke.ts";
import { fixturesFor } from "./fixtures.ts";
import type { PriceList } from "./pricing.ts";
import type { Setup, System } from "./system.ts";
import { statOf } from "../../formats/files.ts";
import { resolve } from "node:path";

type Launch = (request: AppRequest, signal: AbortSignal) => Promise<Reply>;

/** The team's application, as a function or a command. */
export async function appSystem(
  setup: Setup,
  context: { tools: Tools; prices: PriceList; sources: Sources },
): Promise<System> {
  const { name, spec, prompt } = setup;
  const { tools, sources } = context;
  const { model, reasoning, options, version, command } = spec;
  const target = `system ${name}`;
  const code = spec.function === undefined ? undefined : await sources.code(spec.function);
  const named = await Promise.all(
    (command ?? []).map(async (word) =>
      (await statOf(resolve(sources.folder, word)))?.isFile && word !== resolve(word) ? [word] : []
    ),
  );
  const files = await sources.hashes([...named.flat(), ...spec.files ?? []]);
  const settings = { model, prompt, reasoning, options };
  const identity = { function: code?.identity, command, files, ...settings, version };
  const launch = code
    ? functionLaunch(code, spec.isolate ?? true, target)
    : commandLaunch(command!, sources.folder, target);
  const tariff = await context.prices(spec);
  const ceiling = spec.max_cost_per_call ?? spec.cost_per_call ??
    `A budget needs to know the most that a call of ${target} can cost. Give it max_cost_per_call.`;
  const likely = spec.cost_per_call ?? null;

  return {
    ...setup,
    identity: { ...identity, tools },
    variables: spec.api_key_env ? [spec.api_key_env] : [],
    warnings: tariff.warnings,
    problems: (hasBudget) =>
      Promise.resolve(hasBudget && typeof ceiling === "string" ? [ceiling] : []),
    estimate: () => likely,
    answer(desk, item, trial) {
      const { input, id: case_id, variant } = item;
      const asked = { input, case_id, variant, trial, fixtures: fixturesFor(item, tools) };
      return desk.call({
        key: hashJson([name, identity, asked]),
        target,
        subject: case_id,
        ceiling: () => Promise.resolve(ceiling),
        estimate: () => likely,
        price: tariff.cost,
        async perform(signal) {
          const scratch = await Deno.makeTempDir({ prefix: "parity-trial-" });
          const clear = (): Promise<void> =>
            Deno.remove(scratch, { recursive: true }).catch(() => {});
          signal.addEventListener("abort", clear);
          return launch(structuredClone({ ...asked, ...settings, scratch }), signal).finally(clear);
        },
      });
    },
  };
}

function functionLaunch({ target: code }: Code, isolate: boolean, target: string): Launch {
  return async (request, signal) => {
    const invocation = { target: code, args: [request.input, request] };
    const ending = isolate && typeof code !== "function"
      ? await inWorker(invocation, signal)
      : await invoke(invocation);
    if ("unloadable" in ending) throw new Halt("blocked", ending.unloadable);
    if ("value" in ending) {
      return { ...appReplyOf(ending.value, target), latencyMs: ending.latencyMs };
    }
    if (ending.thrown.statusCode === undefined) {
      throw new Fault("provider_error", ending.thrown.message);
    }
    try {
      return { ...refusalOrThrow(ending.thrown, target), costUsd: undefined };
    } catch (error) {
      // The application may have paid for other calls before this one failed.
      if (error instanceof Fault) error.failure.isFree = false;
      throw error;
    }
  };
}

/** A worker of its own gives the trial fresh modules, and can be stopped even in an endless loop. */
function inWorker(invocation: object, signal: AbortSignal): Promise<Ending> {
  const worker = new Worker(new URL("./function_worker.ts", import.meta.url), { type: "module" });
  return new Promise<Ending>((resolve) => {
    signal.addEventListener("abort", () => resolve({ thrown: { message: "stopped" } }));
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      resolve({ thrown: { message: event.message } });
    };
    worker.postMessage(invocation);
  }).finally(() => worker.terminate());
}

function commandLaunch([program, ...args]: string[], cwd: string, target: string): Launch {
  return async (request, signal) => {
    let child: Deno.ChildProcess;
    try {
      const path = /[\\/]/.test(program) ? resolve(cwd, program) : program;
      const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
      child = new Deno.Command(path, { args, cwd, ...pipes }).spawn();
    } catch (error) {
      throw new Halt("blocked", `${target} cannot be started. ${(error as Error).message}`);
    }
    const kill = (): void => child.kill("SIGKILL");
    signal.addEventListener("abort", kill);
    child.status.then(() => signal.removeEventListener("abort", kill));
    // A command that exits without reading is judged by its exit code.
    const sent = new Blob([`${JSON.stringify(request)}\n`]).stream().pipeTo(child.stdin);
    const [{ code, stdout, stderr }] = await Promise.all([child.output(), sent.catch(() => {})]);
    const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes).trim());
    const value = parsedJson(out);
    if (value !== undefined && (code === 0 || (Object(value).status ?? "ok") !== "ok")) {
      return appReplyOf(value, target);
    }
    throw new Fault(
      "provider_error",
      code === 0
        ? "its standard output is not one JSON value; print logs to standard error"
        : `exit code ${code}: ${err.split("\n").slice(-3).join(" ")}`,
    );
  };
}
