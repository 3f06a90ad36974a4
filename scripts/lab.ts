// Registers the Deno kernel, and opens JupyterLab on the notebooks.
import { jupyter, registerKernel } from "./jupyter.ts";

await registerKernel();
Deno.exitCode = await jupyter([
  "lab",
  "--notebook-dir=.",
  "--LabApp.default_url=/lab/tree/notebooks",
  ...Deno.args,
]);
