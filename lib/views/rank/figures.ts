import type { RankResult } from "../../choose/rank/rank.ts";
import type { RankPoint, RankRow } from "../../choose/rank/rows.ts";
import { dollars, integer, series } from "../../core/format.ts";
import { sum } from "../../stats/descriptive.ts";
import { toQualityDifference } from "../../trials/scoring/scale.ts";
import type { Figure } from "../plots/figure.ts";
import { intervalFigures } from "../plots/intervals.ts";
import { COLORS } from "../plots/palette.ts";
import { type Dot, qualityAxis, qualityCostPlot } from "../plots/quality_cost.ts";
import { difference, differenceAxis, groupNoun } from "../scores.ts";
import { choiceCell } from "./choice.ts";
import { type RankSummary, rankSummary } from "./summary.ts";

const MOST_FIGURES = 3;
/** Past this many candidates, only the leader's bounds are drawn on the main figure. */
const MOST_SPANS = 10;

const KINDS = {
  good: { label: "Qualifies (diamond)", symbol: "diamond" },
  open: { label: "Undecided (circle)", symbol: "circle" },
  bad: { label: "Ruled out (triangle)", symbol: "triangle" },
  plain: { label: "In use (square)", symbol: "square" },
} as const;

/** Quality against cost on the deciding banks, the worst first. With no costs, quality alone. */
export function rankFigures(result: RankResult): Figure[] {
  const summary = rankSummary(result);
  const { deciding, by } = result.settings;
  const rows = result.rows.filter((row) => deciding.includes(row.bank));
  const gain = (rows: RankRow[]): number =>
    sum(rows.map((row) => toQualityDifference(row.difference ?? 0, summary.unit))) / rows.length;
  const drawn = [...Map.groupBy(rows, (row) => row.bank).values()]
    .filter((rows) => rows.some(isPlaced))
    .sort((a, b) => gain(a) - gain(b))
    .slice(0, MOST_FIGURES);
  if (drawn.length === 0) return qualityFigures(result, summary, rows);
  const figures = drawn.map((rows) => frontierFigure(result, summary, rows));
  if (drawn.length < deciding.length) {
    figures[0].caption += ` Of ${integer(deciding.length)} ${groupNoun(by)}s, only the ` +
      `${drawn.length} with costs on which the candidates do worst are drawn.`;
  }
  return figures;
}

function isPlaced(point: RankPoint): boolean {
  return point.mean !== null && point.costPerAccepted !== null;
}

function qualityFigures({ settings }: RankResult, { unit }: RankSummary, all: RankRow[]): Figure[] {
  const name = ({ system, bank }: RankRow): string =>
    settings.deciding.length === 1
      ? system
      : settings.candidates.length === 1
      ? bank
      : `${system} on ${bank}`;
  const gain = (row: RankRow): number => toQualityDifference(row.difference ?? 0, unit);
  const rows = all.toSorted((a, b) => gain(b) - gain(a));
  return intervalFigures(
    rows.map((row) => ({
      ...row,
      label: name(row),
      series: 0,
      value: row.difference,
      verdict: choiceCell(row, unit),
    })),
    {
      ...differenceAxis(unit),
      even: { at: 0, label: "equal" },
      limit: settings.lowerIsBetter ? settings.margin : -settings.margin,
      description: rows.slice(0, 8)
        .map((row) => `${name(row)}: ${difference(row.difference, unit)}`).join("; "),
      caption: `Dots are differences from ${settings.incumbent}, the best first, and lines their ` +
        "bounds, which must stay clear of the shaded area.",
    },
  );
}

function frontierFigure(result: RankResult, summary: RankSummary, rows: RankRow[]): Figure {
  const { settings, leader } = result;
  const [{ bank }] = rows;
  const base = result.incumbent.find((point) => point.bank === bank)!;
  const at = (point: RankPoint): Pick<Dot, "label" | "cost" | "quality"> => (
    { label: point.system, cost: point.costPerAccepted!, quality: point.mean! }
  );
  const tones = new Map(summary.candidates.map(({ system, outcome }) => [system, outcome.tone]));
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
    dots.unshift({ ...at(base), color: COLORS.plain, symbol: "square", isKey: true });
  }
  const frontier = [base, ...rows].filter((point) => point.onFrontier).map(at)
    .sort((a, b) => a.cost - b.cost);
  const missing = [base, ...rows].filter((point) => !isPlaced(point)).map(({ system }) => system);
  const legend = (Object.keys(KINDS) as (keyof typeof KINDS)[])
    .map((tone) => ({ label: KINDS[tone].label, color: COLORS[tone] }))
    .filter(({ color }) => dots.some((dot) => dot.color === color));
  const quality = qualityAxis(settings, summary.banks.length > 1 ? bank : undefined);
  const best = frontier.map((dot) =>
    `${dot.label} (${quality.describe(dot.quality)}, ${dollars(dot.cost)})`
  );
  return {
    caption: "Up is better and left is cheaper. " +
      (dots.some((dot) => dot.span)
        ? "Upright lines are bounds, which must stay clear of the shaded area."
        : "To qualify, a candidate's bounds, and not just its dot, must clear the shaded area.") +
      (missing.length > 0 ? ` Not drawn, for lack of a cost or a score: ${series(missing)}.` : ""),
    description: `Quality against cost. The best for their cost: ${series(best)}`,
    legend: frontier.length > 1
      ? [...legend, { label: "Best for the cost (line)", color: COLORS.accent }]
      : legend,
    plot: (width) =>
      qualityCostPlot({
        dots,
        lines: [{ points: frontier, color: COLORS.accent, style: "steps" }],
        limit: base.mean! + (settings.lowerIsBetter ? settings.margin : -settings.margin),
        lowerIsBetter: settings.lowerIsBetter,
        axes: { cost: "Cost per accepted task", quality },
        prefersLog: true,
      }, width),
  };
}
