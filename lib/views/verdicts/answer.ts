import { count, decimal, percent, signed } from "../../core/format.ts";
import { PANEL, type VerdictsResult } from "../../judges/analyse_verdicts.ts";
import type { Answer, KeyFigure } from "../../results/report.ts";
import type { SavedResult, SavedRow } from "../../results/saved_report.ts";
import type { HistoryEntry } from "../kind.ts";
import { confidence, interval, RESULT_CELLS } from "../scores.ts";
import { AS_JUDGED_CELLS, leadJudge, varying } from "./labels.ts";
import { wordVerdicts } from "./words.ts";

/** The first screen of a report on verdicts. For one pair, it is told on the first bank. */
export function verdictsAnswer(result: VerdictsResult): Answer {
  const { settings, rows: [row] } = result;
  const { title, headline, tone } = wordVerdicts(result);
  const varies = varying(result);
  const isOnePair = settings.judged === "side_by_side" && !varies.candidate && !varies.incumbent;
  const on = varies.name ? ` on ${row.name}` : "";
  const judged = result.rows.find(({ isPanel, name }) => isPanel && name === row.name)!;
  const corrected = result.corrected.find(({ name }) => name === row.name);
  const lead = leadJudge(result);

  const figures: KeyFigure[] = [];
  if (isOnePair && judged.lower !== null) {
    figures.push({
      label: `As judged${on}`,
      value: signed(judged.difference),
      detail: `${interval(judged, signed)}, with ${confidence(settings.alpha)}`,
      tone: AS_JUDGED_CELLS[judged.asJudged!].tone,
    });
  }
  if (isOnePair && corrected && corrected.lower !== null) {
    figures.push({
      label: `With ${count(corrected.labelled, "human label")}${on}`,
      value: signed(corrected.estimate),
      detail: `${interval(corrected, signed)}, with ${confidence(settings.correctedAlpha)}`,
      tone: RESULT_CELLS[corrected.result!].tone,
    });
  }
  if (lead && lead.labelled > 0) {
    figures.push({
      label: `${lead.judge === PANEL ? "The panel" : lead.judge} matches people`,
      value: percent(lead.agreed / lead.labelled),
      detail: `of ${count(lead.labelled, "case")}; kappa ${decimal(lead.kappa, 2)}`,
      tone: "plain",
    });
  }
  return {
    title: isOnePair ? `Verdicts: ${row.candidate} against ${row.incumbent}` : title,
    label: "Exploratory, not a gate",
    headline,
    tone,
    summary: "",
    figures,
  };
}

/**
 * Saved verdicts in History: the panel's rows for one pair of systems, corrected where that is
 * sound.
 */
export function verdictsHistory({ rows, corrected }: SavedResult): HistoryEntry {
  const ofPanel = rows.filter((row) => row.isPanel);
  const isOnePair = new Set(ofPanel.map((row) => row.name)).size === ofPanel.length;
  const best = (row: SavedRow): SavedRow => {
    const checked = corrected.find(({ name, reason }) => name === row.name && reason === null);
    return checked?.result ? { ...checked, difference: checked.estimate } : row;
  };
  return { rows: isOnePair ? ofPanel.map(best) : [], cost: () => null };
}
