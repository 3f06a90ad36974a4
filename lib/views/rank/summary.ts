import { canVeto } from "../../analysis/compare/overall_result.ts";
import type { Obstacle, RankResult, Standing } from "../../choose/rank/rank.ts";
import type { RankRow } from "../../choose/rank/rows.ts";
import type { Tone } from "../../results/report.ts";
import { toQualityDifference } from "../../trials/scoring/scale.ts";
import { RESULT_CELLS, shownSide, type Unit } from "../scores.ts";
import { BREAKS_A_CHECK, choiceCell, wordScale } from "./choice.ts";

/** One candidate, as every sentence, table and figure of a ranking tells it. */
export interface CandidateSummary extends Standing {
  /** The bank that counts most against it. */
  weakest: RankRow;
  /** Its bounds are better than the incumbent on every deciding bank. */
  isBetter: boolean;
  outcome: { text: string; tone: Tone };
}

/** A ranking, ready to be worded and drawn. */
export interface RankSummary {
  unit: Unit;
  banks: string[];
  /** Some candidate's cost can be set against the incumbent's. */
  hasCosts: boolean;
  /** The cheapest first; of those with no cost, the best first. */
  candidates: CandidateSummary[];
  leader: CandidateSummary | undefined;
}

const OBSTACLE_CELLS: Record<Exclude<Obstacle, "inconclusive">, CandidateSummary["outcome"]> = {
  inferior: RESULT_CELLS.inferior,
  broken_check: BREAKS_A_CHECK,
  unmeasured_check: { text: "check missing", tone: "open" },
  cost_unknown: { text: "cost unknown", tone: "open" },
  not_cheaper: { text: "not cheaper", tone: "bad" },
  saving_not_shown: { text: "saving unsure", tone: "open" },
};

/** Where each candidate stands over all its banks. */
export function rankSummary(result: RankResult): RankSummary {
  const { settings, standings } = result;
  const unit = wordScale(settings);
  const gain = (row: RankRow): number => toQualityDifference(row.difference ?? 0, unit);
  const rowsBySystem = Map.groupBy(result.rows, (row) => row.system);
  const candidates = standings.map((standing): CandidateSummary => {
    const rows = rowsBySystem.get(standing.system)!.toSorted((a, b) => gain(a) - gain(b));
    const decides = (row: RankRow): boolean => settings.deciding.includes(row.bank);
    const counting = rows.filter((row) =>
      decides(row) || canVeto(row.bank) && (row.result === "inferior" || row.mayHideLoss)
    );
    const weakest = counting.find((row) => row.result === standing.result) ?? rows[0];
    return {
      ...standing,
      weakest,
      isBetter: standing.result === "non_inferior" &&
        counting.every((row) => shownSide(row, unit) === "better"),
      outcome: outcomeCell(standing, weakest, result),
    };
  });
  const price = ({ cost }: Standing): number => cost.ratio ?? Number.MAX_VALUE;
  return {
    unit,
    banks: [...new Set(result.rows.map((row) => row.bank))],
    hasCosts: standings.some(({ cost }) => cost.ratio !== null),
    candidates: candidates.sort((a, b) => price(a) - price(b) || gain(b.weakest) - gain(a.weakest)),
    leader: candidates.find(({ system }) => system === result.leader),
  };
}

function outcomeCell(
  { system, obstacle, result }: Standing,
  weakest: RankRow,
  { settings, recommended }: RankResult,
): CandidateSummary["outcome"] {
  if (obstacle !== null && obstacle !== "inconclusive") return OBSTACLE_CELLS[obstacle];
  if (result !== "non_inferior") return choiceCell({ ...weakest, result }, wordScale(settings));
  return { text: system === recommended ? "recommended" : "qualifies", tone: "good" };
}
