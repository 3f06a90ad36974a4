import { fileURLToPath } from "node:url";
import { quantileInPlace } from "../../lib/stats/descriptive.ts";

/** What a whole process took. */
export interface Usage {
  seconds: number;
  megabytes: number;
}

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** The command line of `parity`. */
export function parity(...args: string[]): string[] {
  return [
    Deno.execPath(),
    "run",
    "-A",
    "--quiet",
    "--config",
    path("../../deno.json"),
    path("../parity.ts"),
    ...args,
  ];
}

/** The command line of a baseline. PYTHON names an interpreter with pandas, scipy and Polars. */
export function python(script: string, ...args: string[]): string[] {
  return [Deno.env.get("PYTHON") ?? "python3", path(script), ...args];
}

/**
 * Runs a process under GNU time, for its peak memory. Exit code 1 is an answer of the kit's, not a
 * fault.
 */
export async function timeProcess(command: string[]): Promise<Usage> {
  const start = performance.now();
  const child = new Deno.Command("/usr/bin/time", {
    args: ["-q", "-f", "%M", ...command],
    stdout: "null",
  });
  const result = await child.output();
  const seconds = (performance.now() - start) / 1000;
  const errors = new TextDecoder().decode(result.stderr).trim();
  if (result.code > (command[0] === Deno.execPath() ? 1 : 0)) {
    throw new Error(`${command.join(" ")} failed:\n${errors}`);
  }
  return { seconds, megabytes: Number(errors.split("\n").at(-1)) / 1024 };
}

/** The seconds that a call takes. */
export async function timeCall(call: () => unknown): Promise<number> {
  const start = performance.now();
  await call();
  return (performance.now() - start) / 1000;
}

/** The middle value. */
export function median(values: readonly number[]): number {
  return quantileInPlace(Float64Array.from(values), 0.5);
}

/** The median of several measurements. */
export async function medianTime(times: number, measure: () => Promise<number>): Promise<number> {
  const values = [];
  for (let i = 0; i < times; i++) values.push(await measure());
  return median(values);
}

/** Seconds with two significant digits or more. */
export function seconds(value: number): string {
  return value.toFixed(value < 0.1 ? 3 : value < 10 ? 2 : 1);
}
