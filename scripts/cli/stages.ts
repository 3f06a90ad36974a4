import type { Command } from "./command.ts";

/** The commands that most people need, in the order in which they do, each with its arguments. */
export const FIRST_COMMANDS: Record<string, string> = {
  report: "old.csv new.csv",
  compare: "old.csv new.csv",
  run: "run.yaml",
  init: "STUDY",
  gate: "STUDY",
};

/** Every command and what it is for, by the stage of the work that it serves. */
export const STAGES: Record<string, Record<string, string>> = {
  "Analyse and share": {
    compare: "Is the candidate as good as the incumbent?",
    variance: "How noisy is their difference?",
    size: "How large a holdout is needed?",
    cost: "What does an accepted task cost?",
    report: "The answer, the losses and the cost, as one page",
    serve: "Share a folder of reports",
    lab: "Open your own notebooks in JupyterLab",
    convert: "Print any results as the kit's trial table",
  },
  Decide: {
    init: "Make a study's folder and contract",
    split: "Assign families to development and holdout",
    rehearse: "Would this contract pass an equal candidate?",
    freeze: "Preregister the study",
    review: "Have people label answers, blind",
    gate: "Open the holdout, decide, and write a receipt",
    sign: "Sign a receipt, or make a key",
    verify: "Check a receipt",
    ledger: "Show or add to the holdout's custody record",
    monitor: "Confirm the decision on production traffic",
  },
  Choose: {
    prices: "Which models would cost less?",
    rank: "Which candidate should go to the gate?",
    route: "Would a mix of models do better?",
    "prompt-cache": "What would prompt caching save?",
    verdicts: "What do judges say, and can they be trusted?",
    history: "How have saved runs gone?",
  },
  Run: {
    draft: "Have a model propose cases or prompts",
    run: "Replay cases over systems, and grade them",
    judge: "Have a panel compare answers side by side",
    screen: "Find the best candidate with few calls",
  },
};

/** What each command is for. */
export const COMMANDS: ReadonlyMap<string, string> = new Map(
  Object.values(STAGES).flatMap((stage) => Object.entries(stage)),
);

/**
 * Loads one of `COMMANDS` from the file of its name. Deno cannot follow this address in advance,
 * and so does not spend a third of a small run on reading every other command.
 */
export async function loadCommand(name: string): Promise<Command> {
  const extension = import.meta.url.slice(-3); // .js once it is packed
  const file = import.meta.resolve(`../commands/${name.replaceAll("-", "_")}${extension}`);
  return (await import(file)).default;
}
