import { ParityError } from "../../lib/core/error.ts";
import { noticeText } from "../../lib/core/notice.ts";
import { type Table, tableFacts } from "../../lib/table/table.ts";
import { toTrialFrame, toTrialTable } from "../../lib/trials/check/trial_frame.ts";
import { COST_FLAGS, PAIR_FLAGS } from "./analysis_flags.ts";
import { type FlagValues, list, number } from "./flags.ts";
import {
  applyPrices,
  findPriceFile,
  PRICE_FLAGS,
  pricesFor,
  readPricedTrials,
  wantsPrices,
} from "./price_flags.ts";

/** The flags of a command that chooses among candidates. */
export const CANDIDATE_FLAGS = {
  ...PAIR_FLAGS,
  candidate: list("NAME", "Consider only these systems (default all); may be repeated"),
  alpha: number("P", "The chance of any wrong call, shared among the choices (default 0.05)"),
  verdicts: list("FILE", "Take quality from side-by-side verdicts; the trials then give the costs"),
  panel: list("JUDGE", "With --verdicts: the judges that decide, two and then a third"),
  ...PRICE_FLAGS,
  ...COST_FLAGS,
};

type CandidateFlags = Omit<FlagValues<typeof CANDIDATE_FLAGS>, "margin">;

/** The priced trials to choose from or, with `--verdicts`, the verdicts as trials. */
export async function readCandidates(files: string[], flags: CandidateFlags): Promise<Table> {
  const { verdicts, incumbent, panel, reviewRate } = flags;
  if (verdicts === undefined) {
    return (await readPricedTrials(files, flags).catch(orVerdicts)).trials;
  }

  const { readVerdicts } = await import("../../lib/formats/read_verdicts.ts");
  const { judgedTrials } = await import("../../lib/judges/judged_trials.ts");
  const table = await readVerdicts(verdicts, flags);
  const priceFile = wantsPrices(flags) ? findPriceFile(files, flags) : undefined;
  if (files.every((file) => file === priceFile)) {
    const pricing = wantsPrices(flags) ? await pricesFor(files, flags) : undefined;
    const judged = judgedTrials(table, { incumbent, panel });
    return pricing ? (await applyPrices(judged, pricing.prices, flags)).trials : judged;
  }
  const { trials } = await readPricedTrials(files, flags);
  const judged = judgedTrials(table, {
    incumbent,
    panel,
    trials,
    reviewRate,
    gradingInProduction: flags.gradingInProduction,
  });
  const facts = tableFacts(judged);
  const warnings = [...tableFacts(trials).warnings, ...facts.warnings];
  return toTrialTable(toTrialFrame(judged), { ...facts, warnings });
}

function orVerdicts(error: unknown): never {
  const isVerdicts = error instanceof ParityError &&
    error.code === "missing_column" && error.values.name === "score" &&
    [error.values.found].flat().includes("verdict");
  throw isVerdicts
    ? new ParityError("missing_column", `${noticeText(error)} For verdicts, write --verdicts FILE.`)
    : error;
}
