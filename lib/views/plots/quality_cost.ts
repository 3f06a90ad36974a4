import * as Plot from "@observablehq/plot";
import { count, dollars, plain } from "../../core/format.ts";
import { VERDICT_SCALE } from "../../judges/verdicts/schema.ts";
import { difference, isRate, score, scoreAxis, type Unit } from "../scores.ts";
import { shortened } from "./figure.ts";
import { COLORS } from "./palette.ts";
import { LABEL_SIZE, labelDots, type Labelling, LINE_HEIGHT, type Spot } from "./place_labels.ts";

/** A system or a mix on the figure. */
export interface Dot {
  label: string;
  cost: number;
  quality: number;
  color: string;
  symbol: "circle" | "square" | "diamond" | "triangle";
  /** What the reader should see first. It is labelled first, and in bold. */
  isKey?: boolean;
  /** Bounds on its quality. */
  span?: [number, number];
}

/** What a figure of quality against cost shows. */
export interface QualityCost {
  dots: Dot[];
  lines: {
    points: { cost: number; quality: number }[];
    color: string;
    style?: "dashed" | "steps";
  }[];
  /** The quality beyond which a system is worse than the margin allows. */
  limit: number | null;
  lowerIsBetter: boolean;
  axes: { cost: string; quality: QualityAxis };
  /** For costs that span more than a factor of ten; a cost of 0 rules it out. */
  prefersLog: boolean;
}

/** The upright axis. */
export interface QualityAxis {
  label: string;
  tick(value: number): string;
  /** A value in a sentence. */
  describe(value: number): string;
  /** The room for its ticks, in pixels. */
  width: number;
}

const MARGINS = { top: 26, right: 14, bottom: 44 };
/** A narrow screen has room for about this many names. */
const MOST_NARROW_NAMES = 8;

/** The upright axis in the unit of the page, on one bank if that is given. */
export function qualityAxis(settings: Unit & { asJudged: boolean }, bank?: string): QualityAxis {
  const on = bank === undefined ? "" : ` on ${shortened(bank, 24)}`;
  if (settings.asJudged) {
    return {
      label: `Points, as judged${on}`,
      tick: (value) =>
        value === 0 ? "equal" : `${plain(100 * Math.abs(value))} ${value < 0 ? "worse" : "better"}`,
      describe: (value) => difference(value, VERDICT_SCALE),
      width: 76,
    };
  }
  const name = isRate(settings) && !settings.lowerIsBetter ? "Pass rate" : "Mean score";
  return {
    label: `${name}${on}${settings.lowerIsBetter ? " (lower is better)" : ""}`,
    tick: scoreAxis(settings),
    describe: (value) => score(value, settings),
    width: 50,
  };
}

/**
 * Quality against cost. Better is up, and cheaper left. A dot with no room for its name gets a
 * number, and a key below the plot gives the name.
 */
export function qualityCostPlot(figure: QualityCost, width: number): Plot.PlotOptions {
  const { lines, limit, lowerIsBetter, axes } = figure;
  const dots = figure.dots.toSorted((a, b) => Number(b.isKey ?? 0) - Number(a.isKey ?? 0));
  const isWide = width > 500;
  const height = dots.length > 12 ? isWide ? 560 : 420 : isWide ? 400 : 340;
  const points = [...dots, ...lines.flatMap((line) => line.points)];
  const qualities = [
    ...points.map((point) => point.quality),
    ...dots.flatMap((dot) => dot.span ?? []),
    ...limit === null ? [] : [limit],
  ];
  const least = Math.min(...qualities);
  const most = Math.max(...qualities);
  const room = (most - least) * 0.07 || 0.05;
  const [worst, best] = lowerIsBetter ? [most + room, least - room] : [least - room, most + room];

  const frame = {
    left: axes.quality.width,
    right: width - MARGINS.right,
    top: MARGINS.top,
    bottom: height - MARGINS.bottom,
  };
  const x = costAxis(points.map((point) => point.cost), figure.prefersLog, width);
  const y = { domain: [worst, best], ticks: 6, tickFormat: axes.quality.tick };
  const toX = Plot.scale({ x: { ...x, range: [frame.left, frame.right] } });
  const toY = Plot.scale({ y: { ...y, range: [frame.bottom, frame.top] } });
  const spot = (cost: number, quality: number): Spot => ({
    x: toX.apply(cost),
    y: toY.apply(quality),
  });
  const spots = dots.map((dot) => ({
    ...spot(dot.cost, dot.quality),
    label: shortened(dot.label, isWide ? 32 : 18),
    isKey: dot.isKey,
  }));
  const back = (spot: Spot): [number, number] => [toX.invert!(spot.x), toY.invert!(spot.y)];
  const paths = [
    ...lines.map(({ points, style }) =>
      points.flatMap(({ cost, quality }, i) => [
        ...style === "steps" && i > 0 ? [spot(cost, points[i - 1].quality)] : [],
        spot(cost, quality),
      ])
    ),
    ...dots.map(({ cost, span = [] }) => span.map((quality) => spot(cost, quality))),
  ];
  const bounds = { ...frame, left: frame.left + 2, right: width };
  const mostNames = isWide || dots.length <= MOST_NARROW_NAMES
    ? dots.length
    : dots.filter((dot) => dot.isKey).length;
  const labelling = labelDots(spots, bounds, { paths, mostNames });
  const labels = labelling.labels.flatMap((label, i) =>
    label
      ? { ...dots[i], text: label.text, at: back(label), end: label.leader && back(label.leader) }
      : []
  );
  const key = numberKey(labelling, dots, { width, left: frame.left });
  const text = (isKey: boolean): Plot.Markish =>
    Plot.text(labels.filter((label) => (label.isKey ?? false) === isKey), {
      x: (label) => label.at[0],
      y: (label) => label.at[1],
      text: "text",
      fontSize: LABEL_SIZE,
      fontWeight: isKey ? 650 : 400,
      fill: "currentColor",
      stroke: COLORS.paper,
      strokeOpacity: 0.7,
    });

  return {
    height: height + key.height,
    marginTop: MARGINS.top,
    marginRight: MARGINS.right,
    marginBottom: MARGINS.bottom + key.height,
    marginLeft: frame.left,
    x: { ...x, label: axes.cost + (x.type === "log" ? " (log scale)" : "") },
    y: { ...y, label: axes.quality.label, labelArrow: false, grid: true },
    symbol: { type: "identity" },
    marks: [
      limit === null ? null : [
        Plot.rectY([limit], {
          y1: () => worst,
          y2: (at) => at,
          fill: COLORS.bad,
          fillOpacity: 0.06,
        }),
        Plot.ruleY([limit], { stroke: COLORS.bad, strokeDasharray: "4 3" }),
        Plot.text(["Worse than the margin allows"], {
          frameAnchor: "bottom-right",
          dx: -6,
          dy: -4,
          fill: COLORS.bad,
          fontSize: LABEL_SIZE,
        }),
      ],
      lines.map(({ points, color, style }) =>
        Plot.line(points, {
          x: "cost",
          y: "quality",
          stroke: color,
          strokeWidth: 2,
          strokeOpacity: 0.7,
          strokeDasharray: style === "dashed" ? "5 4" : undefined,
          curve: style === "steps" ? "step-after" : "linear",
        })
      ),
      Plot.ruleX(dots.filter((dot) => dot.span), {
        x: "cost",
        y1: (dot) => dot.span[0],
        y2: (dot) => dot.span[1],
        stroke: "color",
        strokeWidth: 2,
        strokeOpacity: 0.55,
      }),
      Plot.link(labels.filter((label) => label.end), {
        x1: "cost",
        y1: "quality",
        x2: (label) => label.end[0],
        y2: (label) => label.end[1],
        stroke: COLORS.plain,
        strokeWidth: 0.75,
      }),
      Plot.dot(dots.toReversed(), {
        x: "cost",
        y: "quality",
        symbol: "symbol",
        r: 5,
        fill: "color",
        stroke: COLORS.paper,
        strokeWidth: 1,
        title: "label",
      }),
      text(false),
      text(true),
      key.marks,
    ],
  };
}

/** The names of the numbered dots in columns below the plot, and a count of any left out. */
function numberKey(
  { labels, numbered, passedOver }: Labelling,
  dots: readonly Dot[],
  { width, left }: { width: number; left: number },
): { marks: Plot.Markish; height: number } {
  const [columns, room] = width > 500 ? [3, 36] : [2, 23];
  const entries = numbered.map((dot) => {
    const mark = labels[dot]?.text ?? "No room";
    return `${mark}: ${shortened(dots[dot].label, room - mark.length)}`;
  });
  if (passedOver > 0) entries.push(`Not named: ${count(passedOver, "more dot")}`);
  const lines = Math.ceil(entries.length / columns);
  const marks = entries.map((entry, i) =>
    Plot.text([entry], {
      frameAnchor: "bottom-left",
      dx: Math.floor(i / lines) * width / columns - left,
      dy: MARGINS.bottom + (i % lines + 1) * LINE_HEIGHT,
      fontSize: LABEL_SIZE,
    })
  );
  return { marks, height: lines === 0 ? 0 : (lines + 0.5) * LINE_HEIGHT };
}

/** A dollar axis over these costs, with some room at the ends. */
export function costAxis(
  costs: readonly number[],
  prefersLog: boolean,
  width: number,
): Plot.ScaleOptions {
  const least = Math.min(...costs);
  const most = Math.max(...costs);
  const axis = {
    labelAnchor: "center",
    labelArrow: false,
    labelOffset: 38,
    tickFormat: dollars,
  } as const;
  if (!prefersLog || least <= 0 || most < 10 * least) {
    return { ...axis, type: "linear", domain: [0, most * 1.08 || 1], ticks: width > 500 ? 6 : 3 };
  }
  const room = (most / least) ** 0.06;
  const domain = [least / room, most * room];
  const decades = Math.log10(domain[1] / domain[0]);
  // Plot leaves a log tick unlabelled once its first digit times the decades passes about ten.
  const fits = (steps: number[]): boolean =>
    steps.length * decades < width / 75 && steps.at(-1)! * decades < 10;
  const steps = [[1, 2, 5], [1, 3]].find(fits) ?? [1];
  const ticks = Array.from(
    { length: Math.ceil(decades) + 1 },
    (_, i) => steps.map((step) => Number(`${step}e${Math.floor(Math.log10(domain[0])) + i}`)),
  )
    .flat().filter((tick) => tick >= domain[0] && tick <= domain[1]);
  return { ...axis, type: "log", domain, ticks };
}
