import { isWithinMargin } from "../../choose/candidate_set.ts";
import { capitalized, count, integer, percent, series } from "../../core/format.ts";
import { PANEL, type VerdictsResult } from "../../judges/analyse_verdicts.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import type { Answer, KeyFigure } from "../../results/report.ts";
import type { SavedResult, SavedRow } from "../../results/saved_report.ts";
import type { HistoryEntry } from "../kind.ts";
import { difference, differenceRange, groupNoun } from "../scores.ts";
import { basis, verdictsHeadline } from "./headline.ts";
import { leadJudge, verdictsSubject } from "./labels.ts";
import {
  type Comparison,
  correctedReading,
  judgedReading,
  overrulesJudges,
  type Reading,
  verdictsSummary,
} from "./summary.ts";

/** The first screen of a report on verdicts. */
export function verdictsAnswer(result: VerdictsResult): Answer {
  return {
    title: verdictsSubject(result),
    label: "Exploratory, not a gate",
    ...verdictsHeadline(result),
    summary: "",
    figures: [...differenceTiles(result), ...agreementTile(result)],
  };
}

/** For one pair of systems: its only bank, or else the worst bank and all of them. */
function differenceTiles(result: VerdictsResult): KeyFigure[] {
  if (result.settings.judged === "single") return [];
  const { comparisons, isOnePair } = verdictsSummary(result);
  if (!isOnePair) return [];
  const [worst] = comparisons;
  const tile = (label: string, reading: Reading, tone = reading.cell.tone): KeyFigure[] =>
    reading.lower === null ? [] : [{
      label,
      value: difference(reading.difference, VERDICT_SCALE),
      detail: differenceRange(reading, VERDICT_SCALE),
      tone,
    }];
  if (comparisons.length === 1) {
    const { judged, corrected, isByPeople } = worst;
    if (!isByPeople) return tile("As judged", worst);
    return [
      ...tile(`With ${count(corrected!.labelled, "human label")}`, correctedReading(corrected!)),
      ...tile("By the judges alone", judgedReading(judged), "plain"),
    ];
  }
  const noun = groupNoun(result.settings.by);
  const caveat = (some: Comparison[]): string =>
    some.every(({ isByPeople }) => isByPeople) ? "" : `, ${basis(some)}`;
  const passed = comparisons.filter(({ result }) => isWithinMargin(result));
  const others = comparisons.filter(({ result }) => !isWithinMargin(result));
  const listed = others.length > 0 ? others : passed;
  return [...tile(`Worst ${noun}: ${worst.name}${caveat([worst])}`, worst), {
    label: `${capitalized(noun)}s within the margin${caveat(comparisons)}`,
    value: `${integer(passed.length)} of ${integer(comparisons.length)}`,
    detail: (others.length > 0 ? "Not shown for " : "") + series(listed.map(({ name }) => name), 4),
    tone: worst.cell.tone,
  }];
}

function agreementTile(result: VerdictsResult): KeyFigure[] {
  const lead = leadJudge(result);
  return !lead?.labelled ? [] : [{
    label: `${lead.judge === PANEL ? "The panel" : lead.judge} matches people`,
    value: percent(lead.agreement.value),
    detail: `${integer(lead.agreed)} of ${count(lead.labelled, "case")}`,
    tone: "plain",
  }];
}

/**
 * Saved verdicts in History: the panel's rows for one pair of systems, corrected where that is
 * sound.
 */
export function verdictsHistory({ rows, corrected }: SavedResult): HistoryEntry {
  const ofPanel = rows.filter((row) => row.isPanel);
  const isOnePair = new Set(ofPanel.map((row) => row.name)).size === ofPanel.length;
  const best = (row: SavedRow): SavedRow => {
    const checked = corrected.find(({ name }) => name === row.name);
    const isByPeople = checked?.result && overrulesJudges(checked, row);
    return isByPeople ? { ...checked, difference: checked.estimate } : row;
  };
  return { rows: isOnePair ? ofPanel.map(best) : [], everyRowDecides: true, cost: () => null };
}
