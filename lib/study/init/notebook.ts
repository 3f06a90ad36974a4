import { fileURLToPath } from "node:url";

export const STUDY_NOTEBOOK = "study.ipynb";

const PACKAGE = "@parity-kit/parity";

/**
 * A deno.json under which a notebook imports this copy of the kit by its name: a checkout from any
 * folder, and a copy that npm installed from any folder of that project.
 */
export function notebookConfig(): string {
  const isCheckout = import.meta.url.endsWith(".ts");
  const config = isCheckout
    // Beside a package.json, Deno would otherwise refuse the TypeScript of an installed kit.
    ? { nodeModulesDir: "none", links: [fileURLToPath(new URL("../../..", import.meta.url))] }
    : { nodeModulesDir: "manual", imports: { [PACKAGE]: `npm:${PACKAGE}` } };
  return `${JSON.stringify(config, null, 2)}\n`;
}

/** A notebook that explores a study's development set, with the settings of its contract. */
export function studyNotebook(): string {
  const shown = (analysis: string): string =>
    `await notebook.show(({ trials, options }) => ${analysis}(trials, options));`;
  const cells: [type: "markdown" | "code", source: string][] = [
    [
      "markdown",
      "# Plan this study\n\nEvery setting comes from `contract.yaml`: edit that, then " +
      "choose Run → Run All Cells. Nothing here changes a file, or reads the holdout: the " +
      "cases that are kept back for the decision.",
    ],
    [
      "code",
      "import {\n  acceptedTaskCost, compare, lossPatterns, pairedCases, rehearse, " +
      `startNotebook,\n} from "${PACKAGE}";\nconst notebook = startNotebook();`,
    ],
    ["code", 'await notebook.read({ study: "." });'],
    ["markdown", "## Is the candidate as good?"],
    ["code", shown("compare")],
    ["markdown", "## What the losses share"],
    ["code", shown("lossPatterns")],
    ["markdown", "## The cases"],
    ["code", shown("pairedCases")],
    ["markdown", "## What does an accepted task cost?"],
    ["code", shown("acceptedTaskCost")],
    [
      "markdown",
      "## Would the contract work, and is the holdout large enough?\n\nWhen this reads well, " +
      "run `parity freeze .`",
    ],
    ["code", "await notebook.show(({ study }) => rehearse(study));"],
  ];
  const notebook = {
    cells: cells.map(([cell_type, source], i) => (
      {
        cell_type,
        id: `cell-${i}`,
        metadata: {},
        source,
        ...cell_type === "code" && { execution_count: null, outputs: [] },
      }
    )),
    metadata: { kernelspec: { display_name: "Deno", language: "typescript", name: "deno" } },
    nbformat: 4,
    nbformat_minor: 5,
  };
  return `${JSON.stringify(notebook, null, 1)}\n`;
}
