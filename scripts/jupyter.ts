async function exitCodeFor(
  command: string,
  args: string[],
  output: "null" | "inherit",
): Promise<number> {
  return (await new Deno.Command(command, { args, stdout: output, stderr: output }).spawn().status)
    .code;
}

/** Runs Jupyter to its end. */
export function jupyter(args: string[]): Promise<number> {
  return exitCodeFor("jupyter", args, "inherit");
}

/**
 * Makes this Deno Jupyter's Deno kernel. The kernel records Deno's path, so this is done every
 * time.
 */
export async function registerKernel(): Promise<void> {
  if (await exitCodeFor("jupyter", ["lab", "--version"], "null").catch(() => 1) !== 0) {
    console.error(
      "JupyterLab is not installed: run `pip install jupyterlab` or `conda install " +
        "jupyterlab`, then try again.",
    );
    Deno.exit(2);
  }
  const code = await exitCodeFor(
    Deno.execPath(),
    ["jupyter", "--quiet", "--install", "--force"],
    "inherit",
  );
  if (code !== 0) Deno.exit(code);
}
