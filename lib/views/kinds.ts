import type { CostResult } from "../analysis/cost/accepted_task_cost.ts";
import { ParityError, quote } from "../core/error.ts";
import type { FrontEnd } from "../core/notice.ts";
import type { Receipt } from "../gate/records.ts";
import { gateResult, receiptCases, type ReceiptCost } from "../results/receipt.ts";
import type { Answer, AnyResult } from "../results/report.ts";
import { caseExplorer } from "./cases/explorer.ts";
import { wordCases } from "./cases/words.ts";
import { comparisonAnswer } from "./compare/answer.ts";
import { compareFigures } from "./compare/figures.ts";
import { wordSummary } from "./compare/summary.ts";
import { wordCompare } from "./compare/words.ts";
import { costFigures } from "./cost/figures.ts";
import { wordCost } from "./cost/words.ts";
import { gateAnswer } from "./gate/answer.ts";
import { wordReceiptCost } from "./gate/cost.ts";
import { hasExpired } from "./gate/expiry.ts";
import { gateFigures } from "./gate/figures.ts";
import { gateHistory } from "./gate/history.ts";
import { wordLook } from "./gate/look.ts";
import { wordGate } from "./gate/words.ts";
import { compareHistory, monitorHistory, summaryHistory } from "./history/entries.ts";
import { historyFigures } from "./history/figures.ts";
import { wordHistory } from "./history/words.ts";
import type { Html } from "./html/markup.ts";
import type { ResultKind } from "./kind.ts";
import { monitorFigures } from "./monitor/figures.ts";
import { monitorAnswer, wordMonitor } from "./monitor/words.ts";
import { wordPatterns } from "./patterns/words.ts";
import { figureHtml, type Medium } from "./plots/figure.ts";
import { priceFigures } from "./prices/figures.ts";
import { wordPriceScan } from "./prices/words.ts";
import { promptCacheFigures } from "./prompt_cache/figures.ts";
import { wordPromptCache } from "./prompt_cache/words.ts";
import { rankFigures } from "./rank/figures.ts";
import { rankHistory, wordRank } from "./rank/words.ts";
import { wordReview } from "./review/words.ts";
import { routeFigures } from "./route/figures.ts";
import { routeHistory, wordRoute } from "./route/words.ts";
import { wordDraft } from "./runner/draft.ts";
import { wordJudge } from "./runner/judge.ts";
import { wordRun } from "./runner/run.ts";
import { wordScreen } from "./runner/screen.ts";
import { sizeExplorer } from "./size/figures.ts";
import { wordMissRate, wordSize } from "./size/words.ts";
import { wordCustody, wordFreeze, wordLedger } from "./study/custody.ts";
import { rehearsalFigures } from "./study/figures.ts";
import { wordInit } from "./study/init.ts";
import { wordRehearsal, wordSplit } from "./study/planning.ts";
import { wordVerification } from "./study/verification.ts";
import { varianceFigures } from "./variance/figures.ts";
import { wordVariance } from "./variance/words.ts";
import { verdictsAnswer, verdictsHistory } from "./verdicts/answer.ts";
import { verdictFigures } from "./verdicts/figures.ts";
import { wordVerdicts } from "./verdicts/words.ts";
import { spellWording, type Wording } from "./wording.ts";

function kind<Result extends AnyResult>(entry: ResultKind<Result>): ResultKind<Result> {
  return entry;
}

/** Every kind of result. `scripts/type_checks.ts` does not compile if one is missing. */
export const KINDS = {
  compare: kind({
    word: wordCompare,
    figures: compareFigures,
    answer: comparisonAnswer,
    history: compareHistory,
  }),
  patterns: kind({ word: wordPatterns }),
  variance: kind({ word: wordVariance, figures: varianceFigures }),
  size: kind({ word: wordSize, figures: sizeExplorer }),
  miss_rate: kind({ word: wordMissRate }),
  cost: kind<CostResult | ReceiptCost>({
    word: (result) => "caveats" in result ? wordReceiptCost(result) : wordCost(result),
    figures: costFigures,
  }),
  summary: kind({ word: wordSummary, history: summaryHistory }),
  cases: kind({ word: wordCases, figures: caseExplorer }),
  init: kind({ word: wordInit }),
  split: kind({ word: wordSplit }),
  rehearsal: kind({ word: wordRehearsal, figures: rehearsalFigures }),
  freeze: kind({ word: wordFreeze }),
  gate: kind({ word: wordGate, figures: gateFigures, answer: gateAnswer, history: gateHistory }),
  look: kind({ word: wordLook }),
  review: kind({ word: wordReview }),
  custody: kind({ word: wordCustody }),
  verification: kind({ word: wordVerification }),
  ledger: kind({ word: wordLedger }),
  monitor: kind({
    word: wordMonitor,
    figures: monitorFigures,
    answer: monitorAnswer,
    history: monitorHistory,
  }),
  rank: kind({ word: wordRank, figures: rankFigures, history: rankHistory }),
  route: kind({ word: wordRoute, figures: routeFigures, history: routeHistory }),
  prices: kind({ word: wordPriceScan, figures: priceFigures }),
  prompt_cache: kind({ word: wordPromptCache, figures: promptCacheFigures }),
  verdicts: kind({
    word: wordVerdicts,
    figures: verdictFigures,
    answer: verdictsAnswer,
    history: verdictsHistory,
  }),
  history: kind({ word: wordHistory, figures: historyFigures, history: false }),
  run: kind({ word: wordRun }),
  draft: kind({ word: wordDraft }),
  judge: kind({ word: wordJudge }),
  screen: kind({ word: wordScreen }),
};

/** The entry for a kind; `undefined` for one that this release does not know. */
export function findKind(name: string): ResultKind<AnyResult> | undefined {
  return Object.hasOwn(KINDS, name)
    ? KINDS[name as keyof typeof KINDS] as ResultKind<never> as ResultKind<AnyResult>
    : undefined;
}

/** Any result in words. */
export function word(result: AnyResult, frontEnd: FrontEnd = "library"): Wording {
  return spellWording(requireKind(result).word(result), frontEnd);
}

/** The figures of any result, as markup. */
export function draw(result: AnyResult, medium: Medium): Html[] {
  const figures = requireKind(result).figures?.(result, medium) ?? [];
  return figures.map((figure) => "plot" in figure ? figureHtml(figure, medium) : figure);
}

/** What several results add up to. The first one leads. */
export function reportAnswer(results: readonly AnyResult[]): Answer {
  const [lead] = results;
  const { answer } = requireKind(lead);
  if (answer) return answer(lead, results);
  const { title, subject = title, headline, tone } = word(lead);
  return {
    title: subject,
    label: "Exploratory, not a gate",
    headline,
    tone,
    summary: "",
    figures: [],
  };
}

/** A list of results in which each receipt has become its decision, as of today, and its cases. */
export function withReceiptsOpened(items: readonly (AnyResult | Receipt)[]): AnyResult[] {
  const isReceipt = (item: AnyResult | Receipt): item is Receipt =>
    Object(item).format === "parity-receipt";
  return items.flatMap((item): AnyResult[] => {
    if (!isReceipt(item)) return [item];
    const decision = { ...gateResult(item), isExpired: hasExpired(item.expires, new Date()) };
    return [decision, ...receiptCases(item)];
  });
}

function requireKind(result: AnyResult): ResultKind<AnyResult> {
  const found = findKind(result?.kind);
  if (found) return found;
  throw new ParityError(
    "wrong_argument",
    `Expected a result of the kit or an Arquero table, but got ${quote(result)}. ` +
      "If it comes from a call that reads files, await that call.",
  );
}
