import { ok } from "node:assert/strict";
import { kernelIn } from "../../scripts/jupyter.ts";
import { ROOT } from "../support.ts";

/** Runs a program that must succeed, and returns what it printed. */
export async function run(command, args, options = {}) {
  const { success, stdout, stderr } = await new Deno.Command(command, {
    args,
    cwd: ROOT,
    ...options,
    env: { NO_COLOR: "1", ...options.env },
  }).output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  ok(success, `${command} ${args.join(" ")} failed:\n${out.slice(-2000)}${err.slice(-2000)}`);
  return out;
}

/** The environment in which Jupyter keeps all its files inside a folder. */
export function privateJupyter(dir) {
  return { JUPYTER_DATA_DIR: dir.path("jupyter"), JUPYTER_CONFIG_DIR: dir.path("jupyter") };
}

/** The same, with a Deno kernel. */
export async function privateKernel(dir) {
  return { ...privateJupyter(dir), ...await kernelIn(dir.path("kernel")) };
}

/** Runs a notebook in real Jupyter, and returns its code cells with their outputs. */
export async function executed(notebook, env) {
  const text = await run("jupyter", [
    "nbconvert",
    "--to=notebook",
    "--execute",
    "--stdout",
    notebook,
  ], { env });
  return JSON.parse(text).cells.filter(({ cell_type }) => cell_type === "code");
}
