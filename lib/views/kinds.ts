import { ParityError, quote } from "../core/error.ts";
import type { FrontEnd, Notice } from "../core/notice.ts";
import { comparisonAnswer } from "./compare/answer.ts";
import { wordCases } from "./compare/cases.ts";
import { wordCompare } from "./compare/words.ts";
import { wordCost } from "./cost/words.ts";
import { wordMissRate, wordSize } from "./size/words.ts";
import { wordSummary } from "./compare/summary.ts";
import { wordVariance } from "./variance/words.ts";
import type { Answer } from "./answer.ts";
import { CHOOSE_WORDINGS } from "./text/choose/mod.ts";
import { wordCustody, wordFreeze, wordLedger } from "./study/custody.ts";
import { gateAnswer, wordGate } from "./gate/words.ts";
import { wordMonitor } from "./monitor/words.ts";
import { wordRehearsal, wordSplit } from "./study/planning.ts";
import { wordVerification } from "./study/verification.ts";
import { verdictsAnswer } from "./verdicts/answer.ts";
import { JUDGE_WORDINGS } from "./text/judges/mod.ts";
import { spellWording, type Wording } from "./wording.ts";

/** Any result that the kit can show. */
export interface AnyResult {
  kind: string;
  rows: readonly object[];
  warnings: readonly string[];
  notices?: readonly Notice[];
}

const WORDINGS: Record<string, (result: never) => Wording> = {
  compare: wordCompare,
  variance: wordVariance,
  size: wordSize,
  miss_rate: wordMissRate,
  cost: wordCost,
  summary: wordSummary,
  cases: wordCases,
  split: wordSplit,
  rehearsal: wordRehearsal,
  freeze: wordFreeze,
  gate: wordGate,
  custody: wordCustody,
  verification: wordVerification,
  ledger: wordLedger,
  monitor: wordMonitor,
  ...CHOOSE_WORDINGS,
  ...JUDGE_WORDINGS,
};

/** Any result in words. */
export function word(result: AnyResult, frontEnd: FrontEnd = "library"): Wording {
  if (Object.hasOwn(WORDINGS, result?.kind)) {
    return spellWording(WORDINGS[result.kind](result as never), frontEnd);
  }
  throw new ParityError(
    "wrong_argument",
    `Expected a result of the kit or an Arquero table, but got ${quote(result)}. ` +
      "If it comes from a call that reads files, await that call.",
    { result },
  );
}

/** What several results add up to. The first one leads. */
export function answerOf(results: readonly AnyResult[]): Answer {
  const find = (kind: string): never => results.find((result) => result.kind === kind) as never;
  const [first] = results;
  if (first?.kind === "compare") {
    return comparisonAnswer(find("compare"), { cost: find("cost"), size: find("size") });
  }
  if (first?.kind === "verdicts") return verdictsAnswer(find("verdicts"));
  if (first?.kind === "gate") return gateAnswer(find("gate"));
  const { title, headline, tone } = word(first);
  const label = first.kind === "monitor" ? "Anytime-valid test" : "Exploratory, not a gate";
  return { title, label, headline, tone, summary: "", figures: [] };
}
