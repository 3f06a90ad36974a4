import type { CompareResult } from "../../analysis/compare/compare.ts";
import type { CostResult } from "../../analysis/cost/accepted_task_cost.ts";
import type { SizeResult } from "../../analysis/size/size_holdout.ts";
import { dollars, integer, plain, series } from "../../core/format.ts";
import type { Answer, AnyResult, KeyFigure } from "../../results/report.ts";
import type { SavedResult } from "../../results/saved_report.ts";
import { costTone, whatRatioShows } from "../cost/words.ts";
import type { HistoryEntry } from "../kind.ts";
import {
  confidence,
  difference,
  differenceBounds,
  marginAbove,
  RESULT_CELLS,
  whatBoundsShow,
} from "../scores.ts";
import { sentences } from "../wording.ts";
import { wordCompare } from "./words.ts";

/**
 * Quality, cost and size in one answer, told on the row that decides: the first one, unless another
 * is worse.
 */
export function comparisonAnswer(
  comparison: CompareResult,
  all: readonly AnyResult[],
): Answer {
  const cost = all.find((result): result is CostResult => result.kind === "cost");
  const size = all.find((result): result is SizeResult => result.kind === "size");
  const { rows, settings } = comparison;
  const { result: overall, rows: [deciding] } = comparison.overall;
  const row = rows.find(({ name }) => name === deciding)!;
  const ratio = cost?.ratios.find((ratio) => ratio.bank === row.name);
  const saving = ratio && whatRatioShows(ratio, " per accepted task");
  const on = rows.length > 1 ? ` on ${row.name}` : "";
  const facts = row.lower === null || row.upper === null ? [] : sentences(
    `is ${whatBoundsShow(row.lower, row.upper, settings)}`,
    saving && `is ${saving}`,
    overall !== "non_inferior" && row.passesAtMargin! >= settings.margin &&
      `passes only at a margin above ${marginAbove(row.passesAtMargin!, settings)}`,
  );
  const needed = size?.rows.find(({ name }) => name === row.name);
  const signed = (value: number | null): string => difference(value, settings);

  const figures: KeyFigure[] = [{
    label: `Quality${on}`,
    value: signed(row.difference),
    detail: row.lower === null
      ? `No bounds: ${row.reason}`
      : `${differenceBounds(row, settings)}, with ${confidence(settings.alpha)}, over ` +
        `${integer(row.cases)} cases`,
    tone: RESULT_CELLS[row.result].tone,
  }];
  if (cost) {
    figures.push({
      label: `Cost per accepted task${on}`,
      value: dollars(ratio?.candidate ?? null),
      detail: ratio?.incumbent != null
        ? `against ${dollars(ratio.incumbent)} for the incumbent`
        : ratio?.reason ?? "no case in both arms",
      tone: costTone(ratio ? [ratio] : []),
    });
  }
  if (needed) {
    figures.push({
      label: `Holdout needed${on}`,
      value: `${integer(needed.families)} families`,
      detail: `for ${size!.settings.difference === 0 ? "an equal" : "the assumed"} candidate to ` +
        `pass at a margin of ${plain(size!.settings.margin)}`,
      tone: "plain",
    });
  }
  const { headline, tone } = wordCompare(comparison);
  return {
    title: `${settings.candidate} against ${settings.incumbent}`,
    label: "Exploratory, not a gate",
    headline,
    tone,
    summary: facts.length === 0 ? "" : `${on ? `On ${row.name}, it` : "It"} ${series(facts)}.`,
    figures,
  };
}

/** A saved comparison in History, with the cost section beside it. */
export function compareHistory(
  { rows }: SavedResult,
  costs: SavedResult | undefined,
): HistoryEntry {
  return { rows, cost: (row) => costs?.ratios.find(({ bank }) => bank === row.name) };
}
