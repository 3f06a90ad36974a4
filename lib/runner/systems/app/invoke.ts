import { pathToFileURL } from "node:url";
import type { RequestError } from "../../calls/http_faults.ts";
import type { Code } from "../../plan/sources.ts";

/** A user's function, and what to pass it. */
export interface Invocation {
  target: Code["target"];
  /** Absent, the function is only loaded. */
  args?: unknown[];
}

/** How a function ended, as plain data that can leave a worker. */
export type Ending =
  | { value: unknown; latencyMs: number }
  | { thrown: RequestError }
  | { unloadable: string };

/** The function that a target names, or why there is none. */
export async function loadFunction(
  target: Code["target"],
): Promise<((...args: unknown[]) => unknown) | string> {
  if (typeof target === "function") return target as (...args: unknown[]) => unknown;
  try {
    // With the hash, a notebook that runs again after an edit does not get the module it had before.
    const url = `${pathToFileURL(target.path)}?${target.hash}`;
    const found = (await import(url))[target.name];
    if (typeof found === "function") return found;
    return `${target.path} exports no function as ${target.name}. Name one with FILE#NAME.`;
  } catch (error) {
    return `${target.path} cannot be loaded: ${(error as Error).message}`;
  }
}

/** Calls the function, and never throws. */
export async function invoke({ target, args }: Invocation): Promise<Ending> {
  const loaded = await loadFunction(target);
  if (typeof loaded === "string") return { unloadable: loaded };
  if (!args) return { value: null, latencyMs: 0 };
  try {
    const start = performance.now();
    const value = await loaded(...args);
    const latencyMs = Math.round(performance.now() - start);
    return { value: JSON.parse(JSON.stringify(value ?? null)), latencyMs };
  } catch (thrown) {
    // The SDK's errors, and those of the providers' own clients, say how the request failed.
    const error = Object(Object(thrown).lastError ?? thrown);
    const status = error.statusCode ?? error.status;
    const headers = error.responseHeaders ?? error.headers;
    return {
      thrown: {
        name: String(error.cause?.name === "NotCapable" ? error.cause.name : error.name),
        message: String(error.message ?? thrown),
        statusCode: typeof status === "number" ? status : undefined,
        responseHeaders: headers instanceof Headers ? Object.fromEntries(headers) : { ...headers },
        responseBody: String(error.responseBody ?? error.code ?? ""),
      },
    };
  }
}
