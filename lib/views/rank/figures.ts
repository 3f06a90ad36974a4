import type { RankResult } from "../../choose/rank/rank.ts";
import type { RankPoint, RankRow } from "../../choose/rank/rows.ts";
import { dollars, series } from "../../core/format.ts";
import { compareFigures } from "../compare/figures.ts";
import type { Figure } from "../plots/figure.ts";
import { COLORS } from "../plots/palette.ts";
import { type Dot, qualityAxis, qualityCostPlot } from "../plots/quality_cost.ts";
import { confidence, score } from "../scores.ts";
import { standingCell } from "./words.ts";

const MOST_FIGURES = 3;
/** Past this many candidates, only the leader's bounds are drawn on the main figure. */
const MOST_SPANS = 10;

const AS_JUDGED =
  "Dots are differences as judged, and lines their intervals. On verdicts alone, a " +
  "line that clears the shaded area is still inconclusive.";

const KINDS = {
  good: { label: "Qualifies (diamond)", symbol: "diamond" },
  open: { label: "Undecided (circle)", symbol: "circle" },
  bad: { label: "Ruled out (triangle)", symbol: "triangle" },
  plain: { label: "Incumbent (square)", symbol: "square" },
} as const;

/** Quality against cost on each deciding row. Where no cost is known, quality alone. */
export function rankFigures(result: RankResult): Figure[] {
  const { settings } = result;
  return settings.deciding.slice(0, MOST_FIGURES).flatMap((bank) => {
    const rows = result.rows.filter((row) => row.bank === bank);
    if (rows.some(isPlaced)) return [frontierFigure(result, bank, rows)];
    const forest = rows.map(({ system, result, ...row }) => (
      {
        ...row,
        name: system,
        result: result === "within_margin_as_judged" ? "inconclusive" : result,
      }
    ));
    return compareFigures({ rows: forest, settings: { ...settings, alpha: settings.sharedAlpha } })
      .map((figure) => settings.asJudged ? { ...figure, caption: AS_JUDGED } : figure);
  });
}

function isPlaced(point: RankPoint): boolean {
  return point.mean !== null && point.costPerAccepted !== null;
}

function frontierFigure(result: RankResult, bank: string, rows: RankRow[]): Figure {
  const { settings, standings, leader } = result;
  const base = result.incumbent.find((point) => point.bank === bank)!;
  const at = (point: RankPoint): Pick<Dot, "label" | "cost" | "quality"> => (
    { label: point.system, cost: point.costPerAccepted!, quality: point.mean! }
  );
  const tones = new Map(standings.map((one) => [one.system, standingCell(one, result).tone]));
  const placed = rows.filter(isPlaced).sort((a, b) => Number(b.onFrontier) - Number(a.onFrontier));
  const dots = placed.map((row): Dot => {
    const tone = tones.get(row.system)!;
    const hasSpan = row.lower !== null && (rows.length <= MOST_SPANS || row.system === leader);
    return {
      ...at(row),
      color: COLORS[tone],
      symbol: KINDS[tone].symbol,
      isKey: row.system === leader,
      span: hasSpan ? [base.mean! + row.lower!, base.mean! + row.upper!] : undefined,
    };
  });
  if (isPlaced(base)) {
    dots.push({ ...at(base), color: COLORS.plain, symbol: "square", isKey: true });
  }
  const frontier = [base, ...rows].filter((point) => point.onFrontier).map(at)
    .sort((a, b) => a.cost - b.cost);
  const missing = [base, ...rows].filter((point) => !isPlaced(point)).map(({ system }) => system);
  const legend = (Object.keys(KINDS) as (keyof typeof KINDS)[])
    .map((tone) => ({ label: KINDS[tone].label, color: COLORS[tone] }))
    .filter(({ color }) => dots.some((dot) => dot.color === color));
  return {
    caption: `${result.incumbent.length > 1 ? `On ${bank}. ` : ""}Higher is better and left is ` +
      "cheaper. Nothing lies above or to the left of the Pareto frontier." +
      (dots.some((dot) => dot.span)
        ? ` Upright lines are bounds at ${confidence(settings.sharedAlpha)}, which must stay ` +
          "clear of the shaded area."
        : " To qualify, a candidate's whole interval, which is in the table, must clear the " +
          "shaded area.") +
      (missing.length > 0 ? ` Not drawn, for lack of a cost or a score: ${series(missing)}.` : ""),
    description: "Quality against cost. On the frontier: " +
      series(
        frontier.map((dot) =>
          `${dot.label} (${score(dot.quality, settings)}, ${dollars(dot.cost)})`
        ),
      ),
    legend: [...legend, { label: "Pareto frontier (line)", color: COLORS.accent }],
    plot: (width) =>
      qualityCostPlot({
        dots,
        lines: [{ points: frontier, color: COLORS.accent, style: "steps" }],
        limit: base.mean! + (settings.lowerIsBetter ? settings.margin : -settings.margin),
        lowerIsBetter: settings.lowerIsBetter,
        axes: { cost: "Cost per accepted task", quality: qualityAxis(settings) },
        prefersLog: true,
      }, width),
  };
}
