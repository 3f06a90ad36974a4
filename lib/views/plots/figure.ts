import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { dataUrl, type Html, html, raw } from "../html/markup.ts";
import colors from "../html/styles/colors.css" with { type: "text" };

/**
 * A figure, described once. A report draws it for wide and narrow screens; a notebook as an image.
 */
export interface Figure {
  /** How to read it. */
  caption: string;
  /** What it shows, for someone who cannot see it. */
  description: string;
  legend?: { label: string; color: string }[];
  /** Plot's options at a width in pixels. Ask for no Plot legend: use `legend`. */
  plot(width: number): Plot.PlotOptions;
}

/** Where markup will be shown. */
export type Medium = "report" | "notebook";

const WIDTHS = { wide: 860, notebook: 720, narrow: 330 };

/** The most rows that a figure draws; the table beside it has them all. */
export const MOST_DRAWN_ROWS = 40;

/** A figure as markup. */
export function figureHtml(figure: Figure, medium: Medium): Html {
  const { caption, description, legend = [] } = figure;
  const svg = (size: keyof typeof WIDTHS): string => renderSvg(figure, WIDTHS[size]);
  const picture = medium === "notebook" ? svgImage(svg("notebook"), description) : html`
    <div role="img" aria-label="${description}">
      <div class="wide">${raw(svg("wide"))}</div>
      <div class="narrow">${raw(svg("narrow"))}</div>
    </div>
  `;
  const keys = legend.map(({ label, color }) =>
    html`<span><span aria-hidden="true" style="color: ${color}">■</span> ${label} </span>`
  );
  return html`
    <figure>
      ${keys.length > 0 && html`<div class="legend">${keys}</div>`}
      ${picture}
      <figcaption>${caption}</figcaption>
    </figure>
  `;
}

/**
 * SVG as an image, which survives where untrusted notebooks lose their inline SVG and styles. It
 * takes the light or dark scheme of the page around it.
 */
export function svgImage(svg: string, description: string): Html {
  const root = "svg{color-scheme:light dark;color:var(--ink);font-family:system-ui,sans-serif}";
  const style = `<style>${colors}${root}</style>`;
  const standalone = svg
    .replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"')
    .replace(">", `>${style}<rect width="100%" height="100%" fill="var(--paper)"/>`);
  return html`<img alt="${description}" src="${dataUrl("image/svg+xml", standalone)}">`;
}

/** Options for a plot with one labelled band per row, whose y values are the rows' indexes. */
export function rowBands(
  labels: readonly string[],
  width: number,
  rowHeight = 34,
): Plot.PlotOptions {
  const room = Math.floor(width * 0.36 / 7);
  const short = labels.map((label) => shortened(label, room));
  return {
    height: labels.length * rowHeight + 68,
    marginTop: 24,
    marginBottom: 44,
    marginLeft: 14 + 7 * Math.max(3, ...short.map((label) => label.length)),
    marginRight: 20,
    y: {
      type: "band",
      domain: labels.map((_, i) => i),
      label: null,
      tickSize: 0,
      padding: 0.3,
      tickFormat: (i: number) => short[i],
    },
  };
}

/** A label cut in the middle, since names of systems often differ only at the end. */
export function shortened(label: string, room: number): string {
  const text = label.replace(/\p{Cc}/gu, " ");
  if (text.length <= room) return text;
  return `${text.slice(0, Math.ceil(room / 2))}…${text.slice(1 - Math.floor(room / 2))}`
    .toWellFormed();
}

let page: Document | undefined;

function renderSvg(figure: Figure, width: number): string {
  page ??= (parseHTML("<html></html>") as unknown as { document: Document }).document;
  const svg = Plot.plot({ document: page, width, ...figure.plot(width) });
  svg.querySelector("style")?.remove();
  svg.removeAttribute("font-family");
  svg.setAttribute("font-size", "12");
  svg.setAttribute("aria-hidden", "true");
  return svg.outerHTML.replace(/(?<=="[^"<>]*\d\.\d\d)\d{6,}/g, "");
}
