import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ParityError } from "../lib/core/error.ts";
import { writeWhole } from "../lib/io/files.ts";

/** The checkout, or the installed package. */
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

/** Refuses, with how to install JupyterLab, unless it is there. */
export async function requireJupyter(): Promise<void> {
  try {
    if ((await new Deno.Command("jupyter", { args: ["lab", "--version"] }).output()).success) {
      return;
    }
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  throw new ParityError(
    "not_ready",
    "JupyterLab is not installed: run `pip install jupyterlab` or `conda install jupyterlab`, " +
      "then try again.",
  );
}

/** Runs Jupyter to its end, with this Deno as its kernel, and returns its exit code. */
export async function jupyter(args: string[]): Promise<number> {
  await using cleanup = new AsyncDisposableStack();
  const kernels = await Deno.makeTempDir({ prefix: "parity-kernel-" });
  cleanup.defer(() => Deno.remove(kernels, { recursive: true }));
  const child = new Deno.Command("jupyter", { args, env: await kernelIn(kernels) }).spawn();
  // Ending here would leave Jupyter running. A terminal sends it Ctrl-C itself, and it asks first.
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    const stop = (): void => {
      if (signal === "SIGTERM" || !Deno.stdin.isTerminal()) child.kill("SIGTERM");
    };
    Deno.addSignalListener(signal, stop);
    cleanup.defer(() => Deno.removeSignalListener(signal, stop));
  }
  return (await child.status).code;
}
