import { integer } from "../../core/format.ts";

const HEIGHT = 240;
const LEFT = 42;
const RIGHT = 18;
const TOP = 26;
const BOTTOM = 40;
const POINTS = 80;

/**
 * Power against holdout size, as SVG. It is drawn by hand because the sliders redraw it in the
 * browser, where Plot would add 200 KB to every report. It holds numbers only, no user's text.
 */
export function powerCurve(
  options: {
    families: number;
    textbookPairs: number;
    powerOf(n: number): number;
    width: number;
    noun: string;
  },
): string {
  const { families, textbookPairs, powerOf, width, noun } = options;
  const step = roundStep(Math.max(families, textbookPairs) * 1.7 / 5);
  const x = (n: number): string => (LEFT + n / (5 * step) * (width - LEFT - RIGHT)).toFixed(1);
  const y = (power: number): string => (TOP + (1 - power) * (HEIGHT - TOP - BOTTOM)).toFixed(1);
  const label = (
    at: [string | number, string | number],
    anchor: string,
    text: string,
    more = "",
  ): string => `<text x="${at[0]}" y="${at[1]}" text-anchor="${anchor}" ${more}>${text}</text>`;

  const line = Array.from({ length: POINTS + 1 }, (_, i) => 5 * step * i / POINTS)
    .map((n) => `${x(n)},${y(powerOf(n))}`).join(" ");
  const isCrowded = textbookPairs > families / 2 && textbookPairs <= families;
  const marker = (n: number, color: string): string =>
    `<path d="M${x(n)},${y(0)}V${y(powerOf(n))}" stroke="${color}" stroke-dasharray="3 3"/>` +
    `<circle cx="${x(n)}" cy="${y(powerOf(n))}" r="4.5" fill="${color}"/>`;
  return [
    `<svg viewBox="0 0 ${width} ${HEIGHT}" width="${width}" height="${HEIGHT}" aria-hidden="true" ` +
    `font-size="12" fill="currentColor">`,
    ...[0, 0.25, 0.5, 0.75, 1].map((power) =>
      `<path d="M${x(0)},${y(power)}H${x(5 * step)}" stroke="var(--line)"/>` +
      label([LEFT - 6, y(power)], "end", `${power * 100}%`, 'dy="4"')
    ),
    ...[0, 1, 2, 3, 4, 5].map((i) =>
      label([x(i * step), HEIGHT - 22], "middle", integer(i * step))
    ),
    label([0, 12], "start", "Chance to pass"),
    label([width - RIGHT, HEIGHT - 4], "end", `Fresh ${noun}`),
    `<polygon points="${line} ${x(5 * step)},${y(0)}" fill="var(--accent)" opacity=".1"/>`,
    `<polyline points="${line}" fill="none" stroke="var(--accent)" stroke-width="2.5"/>`,
    marker(textbookPairs, "var(--muted)"),
    label(
      [x(textbookPairs), y(0)],
      isCrowded ? "end" : "start",
      "textbook",
      `dx="${isCrowded ? -5 : 5}" dy="-6" fill="var(--muted)"`,
    ),
    marker(families, "var(--accent)"),
    label(
      [x(families), y(powerOf(families))],
      "start",
      integer(families),
      'dx="8" dy="16" font-weight="700"',
    ),
    "</svg>",
  ].join("");
}

/** The next round number up. */
function roundStep(least: number): number {
  const decade = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  return [1, 2, 3, 4, 5, 6, 8, 10].map((factor) => factor * decade).find((step) => step >= least)!;
}
