import * as Plot from "@observablehq/plot";
import { integer } from "../../core/format.ts";
import type { MonitorResult } from "../../gate/monitor/monitor.ts";
import type { Figure } from "../plots/figure.ts";
import { COLORS } from "../plots/palette.ts";
import { differenceAxis, differenceRange, isRate, RESULT_CELLS } from "../scores.ts";

const MOST_PATHS = 6;

/** Each row's bounds, narrowing as traffic comes in. */
export function monitorFigures({ rows, settings }: MonitorResult): Figure[] {
  return rows.filter(({ path }) => path.length > 1).slice(0, MOST_PATHS).map((row) => {
    const limit = settings.lowerIsBetter ? row.margin : -row.margin;
    const reach = 1.2 * Math.max(3 * row.margin, Math.abs(row.lower), Math.abs(row.upper));
    const within = (value: number): number => Math.max(-reach, Math.min(reach, value));
    const color = COLORS[RESULT_CELLS[row.result].tone];
    const decided = row.decidedAt === null ? [] : [row.decidedAt];
    return {
      caption: `${row.name}: the bounds on the difference as requests came in. The verdict comes ` +
        "when the band first clears the margin.",
      description: `After ${integer(row.units)} requests the bounds are ` +
        `${differenceRange(row, settings)}.`,
      plot: (width) => ({
        height: 260,
        marginLeft: 50,
        marginBottom: 44,
        x: {
          label: "Requests, by start time",
          labelAnchor: "center",
          labelArrow: false,
          labelOffset: 38,
          ticks: width > 500 ? 8 : 4,
          tickFormat: integer,
        },
        y: {
          domain: [-reach, reach],
          label: `↑ ${settings.lowerIsBetter ? "Worse" : "Better"}` +
            `${isRate(settings) ? ", in points" : ""}`,
          labelArrow: false,
          ticks: 5,
          grid: true,
          tickFormat: differenceAxis(settings).format,
        },
        marks: [
          Plot.areaY(row.path, {
            x: "units",
            y1: (point) => within(point.lower),
            y2: (point) => within(point.upper),
            fill: color,
            fillOpacity: 0.25,
          }),
          Plot.ruleY([0], { stroke: COLORS.plain }),
          Plot.ruleY([limit], { stroke: COLORS.bad, strokeDasharray: "4 3" }),
          Plot.text([limit], {
            y: (y) => y,
            text: () => "margin",
            frameAnchor: "right",
            dy: 10,
            fill: COLORS.bad,
          }),
          Plot.ruleX(decided, { stroke: color }),
          Plot.text(decided, {
            x: (x) => x,
            text: (units) => `decided at ${integer(units)}`,
            frameAnchor: "top",
            textAnchor: row.decidedAt! > row.units / 2 ? "end" : "start",
            dx: row.decidedAt! > row.units / 2 ? -5 : 5,
            fill: color,
          }),
        ],
      }),
    };
  });
}
