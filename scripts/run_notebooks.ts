// Runs every notebook in Jupyter, and saves its outputs in place.
import { join } from "node:path";
import { jupyter, requireJupyter, ROOT } from "./jupyter.ts";

/** The paths of the project's notebooks. */
export const NOTEBOOKS: string[] = [...Deno.readDirSync(join(ROOT, "notebooks"))]
  .filter(({ name }) => name.endsWith(".ipynb"))
  .map(({ name }) => join(ROOT, "notebooks", name))
  .sort();

/** The source of each cell that calls `show` and has no output. */
export function undrawnCells(cells: { source: string[]; outputs?: unknown[] }[]): string[] {
  return cells.filter(({ outputs }) => outputs?.length === 0)
    .map(({ source }) => source.join(""))
    .filter((source) => /\bshow\(/.test(source));
}

if (import.meta.main) {
  await requireJupyter();
  Deno.exitCode = await jupyter([
    "nbconvert",
    "--to=notebook",
    "--execute",
    "--inplace",
    "--ExecutePreprocessor.record_timing=False",
    ...NOTEBOOKS,
  ]);
  for (const path of NOTEBOOKS) {
    for (const source of undrawnCells(JSON.parse(Deno.readTextFileSync(path)).cells)) {
      console.error(`${path} has no output for: ${source}`);
      Deno.exitCode = 1;
    }
  }
}
