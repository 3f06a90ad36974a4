import type { Command } from "./command.ts";

/** What a command is for, and how to load it: a run loads only the command that it needs. */
type Listing = [summary: string, load: () => Promise<{ default: Command }>];

/** The commands that most people need, in the order in which they do, each with its arguments. */
export const FIRST_COMMANDS: Record<string, string> = {
  report: "old.csv new.csv",
  compare: "old.csv new.csv",
  run: "run.yaml",
  init: "STUDY",
  gate: "STUDY",
};

/** Every command, by the stage of the work that it serves. */
export const STAGES: Record<string, Record<string, Listing>> = {
  "Analyse and share": {
    compare: ["Is the candidate as good as the incumbent?", () => import("../commands/compare.ts")],
    variance: ["How noisy is their difference?", () => import("../commands/variance.ts")],
    size: ["How large a holdout is needed?", () => import("../commands/size.ts")],
    cost: ["What does an accepted task cost?", () => import("../commands/cost.ts")],
    report: [
      "The answer, the losses and the cost, as one page",
      () => import("../commands/report.ts"),
    ],
    serve: ["Share a folder of reports", () => import("../commands/serve.ts")],
    lab: ["Open your own notebooks in JupyterLab", () => import("../commands/lab.ts")],
    convert: ["Print any results as the kit's trial table", () => import("../commands/convert.ts")],
  },
  Decide: {
    init: ["Make a study's folder and contract", () => import("../commands/init.ts")],
    split: ["Assign families to development and holdout", () => import("../commands/split.ts")],
    rehearse: [
      "Would this contract pass an equal candidate?",
      () => import("../commands/rehearse.ts"),
    ],
    freeze: ["Preregister the study", () => import("../commands/freeze.ts")],
    review: ["Have people label answers, blind", () => import("../commands/review.ts")],
    gate: ["Open the holdout, decide, and write a receipt", () => import("../commands/gate.ts")],
    sign: ["Sign a receipt, or make a key", () => import("../commands/sign.ts")],
    verify: ["Check a receipt", () => import("../commands/verify.ts")],
    ledger: ["Show or add to the holdout's custody record", () => import("../commands/ledger.ts")],
    monitor: ["Confirm the decision on production traffic", () => import("../commands/monitor.ts")],
  },
  Choose: {
    prices: ["Which models would cost less?", () => import("../commands/prices.ts")],
    rank: ["Which candidate should go to the gate?", () => import("../commands/rank.ts")],
    route: ["Would a mix of models do better?", () => import("../commands/route.ts")],
    "prompt-cache": [
      "What would prompt caching save?",
      () => import("../commands/prompt_cache.ts"),
    ],
    verdicts: [
      "What do judges say, and can they be trusted?",
      () => import("../commands/verdicts.ts"),
    ],
    history: ["How have saved runs gone?", () => import("../commands/history.ts")],
  },
  Run: {
    draft: ["Have a model propose cases or prompts", () => import("../commands/draft.ts")],
    run: ["Replay cases over systems, and grade them", () => import("../commands/run.ts")],
    judge: ["Have a panel compare answers side by side", () => import("../commands/judge.ts")],
    screen: ["Find the best candidate with few calls", () => import("../commands/screen.ts")],
  },
};
