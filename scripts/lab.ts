// deno task lab [STUDY | FOLDER | NOTEBOOK] [Jupyter's flags]
import { basename, dirname, join, resolve } from "node:path";
import { ParityError } from "../lib/core/error.ts";
import { statIfExists, withFile, writeWhole } from "../lib/io/files.ts";
import { notebookConfig, STUDY_NOTEBOOK, studyNotebook } from "../lib/study/init/notebook.ts";
import { CONTRACT_FILE } from "../lib/study/study.ts";
import { jupyter, requireJupyter, ROOT } from "./jupyter.ts";

/** The folder that JupyterLab serves, and what it opens there. */
interface Start {
  folder: string;
  page: string;
}

async function startAt(path: string): Promise<Start> {
  if (!(await withFile(path, () => Deno.stat(path))).isDirectory) {
    return { folder: dirname(path), page: basename(path) };
  }
  if (!await statIfExists(join(path, CONTRACT_FILE))) return { folder: path, page: "" };
  if (!await statIfExists(join(path, STUDY_NOTEBOOK))) {
    await addIfMissing(join(path, "deno.json"), notebookConfig());
    await addIfMissing(join(path, STUDY_NOTEBOOK), studyNotebook());
  }
  return { folder: path, page: STUDY_NOTEBOOK };
}

async function addIfMissing(path: string, content: string): Promise<void> {
  if (await statIfExists(path)) return;
  await writeWhole(path, content);
  console.log(`Added ${path}`);
}

await requireJupyter();
// Ctrl-C is for Jupyter, which asks before it stops. Ending here would leave it running.
Deno.addSignalListener("SIGINT", () => {});
const flags = [...Deno.args];
const place = flags[0]?.startsWith("-") ? undefined : flags.shift();
try {
  // A task runs in the checkout, and INIT_CWD is where it was typed.
  const { folder, page } = place === undefined
    ? { folder: ROOT, page: "notebooks/01-compare.ipynb" }
    : await startAt(resolve(Deno.env.get("INIT_CWD") ?? ".", place));
  Deno.exitCode = await jupyter([
    "lab",
    `--ServerApp.root_dir=${folder}`,
    `--LabApp.default_url=/lab/tree/${page.split("/").map(encodeURIComponent).join("/")}`,
    ...flags,
  ]);
} catch (error) {
  if (!(error instanceof ParityError)) throw error;
  console.error(error.message);
  Deno.exitCode = 2;
}
