import { sizingGoal } from "../../analysis/size/settings.ts";
import type { SizeResult } from "../../analysis/size/size_holdout.ts";
import { MOST_STAGES } from "../../stats/bounds/stages.ts";
import { rangeWidth } from "../../trials/scoring/scale.ts";
import {
  explore,
  type ExplorerData,
  initialState,
  type Slider,
  SLIDERS,
} from "../browser/explorer_model.ts";
import { type Html, html } from "../html/markup.ts";
import { MOST_DRAWN_ROWS, svgImage } from "../plots/figure.ts";
import type { Unit } from "../scores.ts";

const CURVE_WIDTH = 520;

/** Sliders over the sizing code. The answer is drawn in advance, for where scripts do not run. */
export function sizeExplorer({ rows: all, settings }: SizeResult): Html[] {
  const span = rangeWidth(settings);
  const rows = all.slice(0, MOST_DRAWN_ROWS).map(({ name, noise, differing }) => ({
    name,
    noise,
    differing,
  }));
  const { range, lowerIsBetter, isGraded }: Unit = settings;
  const data: ExplorerData = {
    rows,
    goal: sizingGoal(settings),
    unit: { range, lowerIsBetter, isGraded },
    noun: all.some((row) => row.cases > row.families) ? "families" : "cases",
  };
  const state = initialState(data);
  const view = explore(data, state, CURVE_WIDTH);
  const step = 10 ** (Math.round(Math.log10(span)) - 3);
  const reach = {
    margin: { min: 5 * step, max: Math.max(span / 4, state.margin), step },
    sd: { min: 0, max: span, step },
    power: { min: 0.5, max: 0.99, step: 0.01 },
    confidence: { min: 0.75, max: 0.999, step: 0.001 },
    stages: { min: 1, max: MOST_STAGES, step: 1 },
  };
  const sliders = (Object.keys(SLIDERS) as Slider[]).map((name) => {
    const { min, max, step } = reach[name];
    const { label, format } = SLIDERS[name];
    return html`
      <label>
        <span>${label} <b data-part="${name}">${format(state[name], data.unit)}</b></span>
        <input type="range" name="${name}" min="${min}" max="${max}" step="${step}"
          value="${state[name]}" autocomplete="off" disabled>
      </label>
    `;
  });
  const options = rows.map(({ name }, i) => html`<option value="${i}">${name}</option>`);
  const curve = svgImage(view.curve, `The chance to pass against the number of ${data.noun}`);
  return [html`
    <div class="explorer" data-explorer="${JSON.stringify(data)}">
      <div class="controls">
        ${rows.length > 1 &&
          html`<label><span>Size for </span><select name="row" autocomplete="off" disabled>${options}</select></label>`}
        ${sliders}
      </div>
      <div class="outcome">
        <p aria-live="polite">
          <strong data-part="families">${view.families}</strong>
          <span data-part="sentence">${view.sentence}</span>
        </p>
        <div data-part="curve">${curve}</div>
      </div>
    </div>
  `];
}
