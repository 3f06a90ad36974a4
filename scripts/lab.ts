// Registers this Deno as a Jupyter kernel, and opens JupyterLab on the notebooks.
const run = (command: string, args: string[], output: "null" | "inherit"): Promise<boolean> =>
  Promise.try(() =>
    new Deno.Command(command, { args, stdout: output, stderr: output }).spawn().status
  )
    .then(({ success }) => success, () => false);

if (!await run("jupyter", ["lab", "--version"], "null")) {
  console.error(
    "JupyterLab is not installed: run `pip install jupyterlab` or `conda install jupyterlab`, then this task again.",
  );
  Deno.exit(2);
}
// The kernel records the path of the Deno that registered it, so it is registered every time.
const isOpen =
  await run(Deno.execPath(), ["jupyter", "--quiet", "--install", "--force"], "inherit") &&
  await run("jupyter", [
    "lab",
    "--notebook-dir=.",
    "--LabApp.default_url=/lab/tree/notebooks",
    ...Deno.args,
  ], "inherit");
Deno.exitCode = isOpen ? 0 : 1;
