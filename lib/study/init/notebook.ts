import { fileURLToPath } from "node:url";
import type { ContractValues } from "./contract_template.ts";

const PACKAGE = "@parity-kit/parity";

/**
 * A deno.json under which a notebook imports this copy of the kit by its name: a checkout from any
 * folder, and a copy that npm installed from any folder of that project.
 */
export function notebookConfig(): string {
  const isCheckout = import.meta.url.endsWith(".ts");
  const config = isCheckout
    ? { links: [fileURLToPath(new URL("../../..", import.meta.url))] }
    : { nodeModulesDir: "manual", imports: { [PACKAGE]: `npm:${PACKAGE}` } };
  return `${JSON.stringify(config, null, 2)}\n`;
}

/** A notebook that explores a study's development set and rehearses its contract. */
export function studyNotebook(values: ContractValues): string {
  const { systems, range, lowerIsBetter, acceptAt, reviewRate, margin } = values;
  const options = {
    incumbent: systems.incumbent.name,
    candidate: systems.candidate.name,
    margin,
    lowerIsBetter,
    acceptAt,
    reviewRate,
  };
  const given = Object.entries(options).filter(([, value]) => value !== null && value !== false);
  const cells: [type: "markdown" | "code", source: string][] = [
    ["markdown", "# Plan this study\n\nNothing here reads the holdout or changes a file."],
    [
      "code",
      "import { acceptedTaskCost, compare, pairedVariance, readTrials, rehearse, show, " +
      `sizeHoldout } from "${PACKAGE}";`,
    ],
    [
      "code",
      `const trials = await readTrials("development.csv", { cases: "cases.csv", range: ` +
      `${JSON.stringify(range)} });\nconst options = ` +
      `${JSON.stringify(Object.fromEntries(given), null, 2)};`,
    ],
    ["markdown", "## Does the candidate look as good?"],
    ["code", "show(compare(trials, options))"],
    ["markdown", "## What does an accepted task cost?"],
    ["code", "show(acceptedTaskCost(trials, options))"],
    ["markdown", "## How large must the holdout be?"],
    [
      "code",
      "show(sizeHoldout({ variance: pairedVariance(trials, options), margin: options.margin }))",
    ],
    [
      "markdown",
      "## Would the contract work?\n\nEdit `contract.yaml` and run this cell again. " +
      "When it reads well, run `parity freeze .`",
    ],
    ["code", 'show(await rehearse("."))'],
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
