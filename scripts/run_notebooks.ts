// Runs every notebook in Jupyter, and saves its outputs in place.
import { jupyter, registerKernel } from "./jupyter.ts";

const notebooks = [...Deno.readDirSync("notebooks")].filter(({ name }) => name.endsWith(".ipynb")).map(({ name }) => `notebooks/${name}`);
await registerKernel();
Deno.exitCode = await jupyter(["nbconvert", "--to=notebook", "--execute", "--inplace", "--ExecutePreprocessor.record_timing=False", ...notebooks.sort()]);
