import { Fault, Halt } from "../../calls/call.ts";
import { refusalOrThrow } from "../../calls/http_faults.ts";
import type { Code } from "../../plan/sources.ts";
import { type Launch, parseAppReply } from "./protocol.ts";
import { inWorker } from "./function_worker.ts";
import { type Ending, invoke } from "./invoke.ts";

/** Calls a function with the input and the request. An error that it throws is a fault. */
export function functionLaunch(code: Code, isolate: boolean, target: string): Launch {
  return async (request, signal) => {
    const ending = await start(code, { args: [request.input, request], isolate, signal });
    if ("unloadable" in ending) throw new Halt("blocked", ending.unloadable);
    if ("value" in ending) {
      return { ...parseAppReply(ending.value, target), latencyMs: ending.latencyMs };
    }
    if (ending.thrown.name === "NotCapable") {
      throw new Halt("blocked", `${target} lacks a permission. ${ending.thrown.message}.`);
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

/** Calls the function, or with no `args` only loads it. One that a program passed runs in place. */
export function start(
  { target }: Code,
  { args, isolate, signal }: { args?: unknown[]; isolate: boolean; signal: AbortSignal },
): Promise<Ending> {
  return isolate && typeof target !== "function"
    ? inWorker({ target, args }, signal)
    : invoke({ target, args });
}
