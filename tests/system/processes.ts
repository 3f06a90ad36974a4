import { ok } from "node:assert/strict";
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

/** Registers the Deno kernel inside a folder, and returns the environment under which Jupyter finds it. */
export async function privateKernel(dir) {
  const env = {
    JUPYTER_DATA_DIR: dir.path("jupyter"),
    JUPYTER_CONFIG_DIR: dir.path("jupyter"),
    JUPYTER_PREFER_ENV_PATH: "0",
  };
  await run(Deno.execPath(), ["jupyter", "--install", "--force"], { env });
  return env;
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
