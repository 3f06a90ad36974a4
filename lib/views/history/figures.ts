import * as Plot from "@observablehq/plot";
import { dollars, percent } from "../../core/format.ts";
import type { HistoryResult, Measure } from "../../results/history.ts";
import type { Figure } from "../plots/figure.ts";
import { CATEGORY_COLORS, COLORS } from "../plots/palette.ts";

/** The charts show this many of the latest runs. */
const MOST_DRAWN_RUNS = 60;

const CHARTS: Record<Measure, { title: string; format(value: number): string }> = {
  quality: { title: "Quality: the mean score, as a share of the best", format: (v) => percent(v) },
  checks: { title: "Failing checks, as a share of those run", format: (v) => percent(v) },
  cost: { title: "Cost per accepted task", format: dollars },
};

/** Quality, failing checks and cost by run. A line joins the runs of one set, and no others. */
export function historyFigures({ sets, denominators: { runs } }: HistoryResult): Figure[] {
  const oldest = Math.max(1, runs - MOST_DRAWN_RUNS + 1);
  // The latest sets that have a line get a colour each. The last colour, grey, is for the rest.
  const named = sets.filter((set) => set.runs.length > 1 && set.runs.at(-1)!.run >= oldest)
    .sort((a, b) => a.runs.at(-1)!.run - b.runs.at(-1)!.run).slice(1 - CATEGORY_COLORS.length)
    .sort((a, b) => a.set - b.set);

  return (Object.keys(CHARTS) as Measure[]).flatMap((measure): Figure[] => {
    const { title, format } = CHARTS[measure];
    const lines = sets.map((set) => ({
      ...set,
      label: named.includes(set) ? `Set ${set.set}, on ${set.name}` : "Other sets",
      color: CATEGORY_COLORS.at(named.indexOf(set))!,
      points: set.runs.map(({ run, title, measures }) => ({ run, title, ...measures[measure] }))
        .filter(({ run, candidate }) => run >= oldest && candidate !== null),
    })).filter(({ points }) => points.length > 0);
    if (lines.length === 0) return [];
    const isDashed = lines.some(({ isConfirmed, points }) => !isConfirmed && points.length > 1);
    const step = (width: number): number => Math.ceil((runs - oldest + 1) / (width / 45));
    return [{
      caption: "Dots are candidates, and dashes their incumbents. A line joins one set" +
        (isDashed ? ", and is dotted if its scorer or criteria are not recorded." : ".") +
        (oldest > 1 ? ` These are the last ${MOST_DRAWN_RUNS} runs.` : ""),
      description: `${title}. ` +
        lines.slice(-4).map(({ set, points }) =>
          `Set ${set}: ` +
          `${points.slice(-6).map((p) => `run ${p.run} ${format(p.candidate!)}`).join(", ")}`
        ).join("; "),
      legend: [...new Map(lines.map(({ label, color }) => [label, { label, color }])).values()],
      plot: (width) => ({
        height: 220,
        marginTop: 34,
        marginLeft: 58,
        marginBottom: 40,
        x: {
          domain: [oldest - 0.5, runs + 0.5],
          ticks: Array.from({ length: runs - oldest + 1 }, (_, i) => oldest + i)
            .filter((run) => run % step(width) === 0),
          tickFormat: "d",
          label: "Run",
          labelAnchor: "center",
          labelArrow: false,
        },
        y: {
          label: null,
          grid: true,
          nice: true,
          ticks: 4,
          zero: measure !== "quality",
          tickFormat: format,
        },
        marks: [
          Plot.text([title], {
            frameAnchor: "top-left",
            dx: -58,
            dy: -28,
            fontSize: 13,
            fontWeight: 620,
          }),
          lines.map(({ points, color, isConfirmed }) => [
            Plot.ruleY(points, {
              x1: ({ run }) => run - 0.22,
              x2: ({ run }) => run + 0.22,
              y: "incumbent",
              stroke: COLORS.plain,
              strokeWidth: 2,
            }),
            Plot.line(points, {
              x: "run",
              y: "candidate",
              stroke: color,
              strokeWidth: 2,
              strokeDasharray: isConfirmed ? undefined : "1 5",
            }),
            Plot.dot(points, {
              x: "run",
              y: "candidate",
              r: 5,
              fill: color,
              stroke: COLORS.paper,
              title: ({ run, title, candidate }) => `Run ${run}, ${title}: ${format(candidate)}`,
            }),
          ]),
        ],
      }),
    }];
  });
}
