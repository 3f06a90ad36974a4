// Runs every notebook in Jupyter, and saves its outputs in place.
import { jupyter, registerKernel } from "./jupyter.ts";

/**
 * The Deno kernel now and then sends an output just after saying that it is idle, and nbconvert
 * drops it.
 */
const TRIES = 5;

/** The cells of a saved notebook that call `show` and have no output. */
export function undrawnCells(path: string): string[] {
  const cells: { source: string[]; outputs?: unknown[] }[] =
    JSON.parse(Deno.readTextFileSync(path)).cells;
  return cells.filter(({ outputs }) => outputs?.length === 0).map(({ source }) => source.join(""))
    .filter((source) => /^show\(/m.test(source));
}

async function runInPlace(path: string): Promise<boolean> {
  for (let tries = 0; tries < TRIES; tries++) {
    const code = await jupyter([
      "nbconvert",
      "--to=notebook",
      "--execute",
      "--inplace",
      "--ExecutePreprocessor.record_timing=False",
      path,
    ]);
    if (code !== 0 || undrawnCells(path).length === 0) return code === 0;
  }
  return false;
}

if (import.meta.main) {
  await registerKernel();
  for (const { name } of Deno.readDirSync("notebooks")) {
    if (name.endsWith(".ipynb") && !await runInPlace(`notebooks/${name}`)) Deno.exitCode = 1;
  }
}
