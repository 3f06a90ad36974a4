import { cp } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { statIfExists, withFile, writeWhole } from "../../lib/io/files.ts";
import { notebookConfig, STUDY_NOTEBOOK, studyNotebook } from "../../lib/study/init/notebook.ts";
import { CONTRACT_FILE } from "../../lib/study/study.ts";
import { jupyter, ROOT } from "../jupyter.ts";

/** The folder that JupyterLab serves, and what it opens there. */
export interface LabStart {
  folder: string;
  page: string;
}

export const FIRST_LESSON = "notebooks/01-compare.ipynb";

/** Gives a study, a folder or a notebook what it lacks to import the kit. `path` is absolute. */
export async function prepareLab(path: string): Promise<LabStart> {
  const { isDirectory } = await withFile(path, () => Deno.stat(path));
  const folder = isDirectory ? path : dirname(path);
  const isStudy = isDirectory && await statIfExists(join(folder, CONTRACT_FILE));
  const isNewNotebook = isStudy && await addIfMissing(join(path, STUDY_NOTEBOOK), studyNotebook());
  if (isNewNotebook || !await hasDenoConfig(folder)) {
    await addIfMissing(join(folder, "deno.json"), notebookConfig());
  }
  return { folder, page: isStudy ? STUDY_NOTEBOOK : isDirectory ? "" : basename(path) };
}

/** Copies the lessons and their data into a folder. A file that is already there is kept. */
export async function prepareLessons(folder: string): Promise<LabStart> {
  for (const name of ["notebooks", "data"]) {
    const source = join(ROOT, name);
    await withFile(source, () => Deno.stat(source));
    await withFile(folder, () => cp(source, join(folder, name), { recursive: true, force: false }));
  }
  return { ...await prepareLab(folder), page: FIRST_LESSON };
}

/** Runs JupyterLab to its end, and returns its exit code. */
export function openLab({ folder, page }: LabStart, jupyterFlags: string[]): Promise<number> {
  return jupyter([
    "lab",
    `--ServerApp.root_dir=${folder}`,
    `--LabApp.default_url=/lab/tree/${page.split("/").map(encodeURIComponent).join("/")}`,
    ...jupyterFlags,
  ]);
}

/** Whether Deno would find settings in this folder or one above it. */
async function hasDenoConfig(folder: string): Promise<boolean> {
  for (const name of ["deno.json", "deno.jsonc"]) {
    if (await statIfExists(join(folder, name))) return true;
  }
  return dirname(folder) !== folder && await hasDenoConfig(dirname(folder));
}

async function addIfMissing(path: string, content: string): Promise<boolean> {
  if (await statIfExists(path)) return false;
  await writeWhole(path, content);
  console.error(`Added ${path}`);
  return true;
}
