import { basename, join, resolve } from "node:path";
import type { CostOptions } from "../analysis/accepted_task_cost.ts";
import { ParityError } from "../core/error.ts";
import { series } from "../core/format.ts";
import { statOf, writeWhole } from "../formats/files.ts";
import { contractJsonSchema } from "../gate/contract_schema.ts";
import type { Table } from "../trials/table.ts";
import { contractText } from "./contract_template.ts";
import { sampleStudy } from "./sample_study.ts";
import { CONTRACT_FILE } from "./study.ts";
import { studyFromResults } from "./study_from_results.ts";
import { notebookConfig, studyNotebook } from "./study_notebook.ts";

/** Options for `initStudy`. The others apply to `from`. */
export interface InitOptions extends CostOptions {
  /** Results that become the development set. Default: a synthetic sample study. */
  from?: Table;
  margin?: number;
}

/** Makes a study's folder, and returns the names of the files in it. It overwrites nothing. */
export async function initStudy(folder: string, options: InitOptions = {}): Promise<string[]> {
  const start = options.from ? studyFromResults(options.from, options) : sampleStudy();
  const values = { ...start.contract, evalId: basename(resolve(folder)) };
  const files = {
    [CONTRACT_FILE]: contractText(values),
    ...start.files,
    "study.ipynb": studyNotebook(values),
    "contract.schema.json": contractJsonSchema(),
    "deno.json": notebookConfig(),
    ".gitattributes":
      "# Frozen files are hashed byte for byte, so Git must leave their line endings alone.\n* -text\n",
    ".gitignore": ".ledger.lock\n*.tmp\n*.pem\n",
  };
  const taken = [];
  for (const name of Object.keys(files)) if (await statOf(join(folder, name))) taken.push(name);
  if (taken.length > 0) {
    throw new ParityError(
      `${folder} already has ${series(taken)}, so nothing was written. Choose a new folder.`,
    );
  }
  for (const [name, content] of Object.entries(files)) {
    await writeWhole(join(folder, name), content);
  }
  return Object.keys(files);
}
