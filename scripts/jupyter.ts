import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeWhole } from "../lib/io/files.ts";

/** The checkout. */
export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/**
 * Writes a kernel for this Deno into a folder, and returns the environment in which Jupyter finds
 * it before any other. `deno jupyter --install` would replace the user's own kernel.
 */
export async function kernelIn(folder: string): Promise<Record<string, string>> {
  const kernel = {
    argv: [Deno.execPath(), "jupyter", "--kernel", "--conn", "{connection_file}"],
    display_name: "Deno",
    language: "typescript",
  };
  await writeWhole(join(folder, "kernels/deno/kernel.json"), JSON.stringify(kernel));
  return { JUPYTER_PATH: [folder, Deno.env.get("JUPYTER_PATH")].filter(Boolean).join(delimiter) };
}

/** Ends the program, with how to install JupyterLab, unless it is there. */
export async function requireJupyter(): Promise<void> {
  try {
    if ((await new Deno.Command("jupyter", { args: ["lab", "--version"] }).output()).success) {
      return;
    }
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  console.error(
    "JupyterLab is not installed: run `pip install jupyterlab` or `conda install jupyterlab`, " +
      "then try again.",
  );
  Deno.exit(2);
}

/** Runs Jupyter to its end, with this Deno as its kernel, and returns its exit code. */
export async function jupyter(args: string[]): Promise<number> {
  const env = await kernelIn(join(ROOT, "out/jupyter"));
  return (await new Deno.Command("jupyter", { args, env }).spawn().status).code;
}
