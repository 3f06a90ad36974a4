import type { CaseTrial } from "../../analysis/cases/details.ts";
import type { ShownPair } from "../../analysis/cases/shown_pair.ts";
import type { PairSettings } from "../../analysis/settings.ts";
import { dollars, series } from "../../core/format.ts";
import type { Tone } from "../../results/report.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { textHtml } from "../answers/answer_html.ts";
import { type Html, html } from "../html/markup.ts";
import { isRate, score } from "../scores.ts";
import { cellText, sentences } from "../wording.ts";

/** A status in words: `rate limit`. */
export function statusText({ status }: CaseTrial): string {
  return status.replaceAll("_", " ");
}

/** A trial's score, its status if the call failed, its cost, and the checks that it failed. */
export function resultHtml(trial: CaseTrial, settings: PairSettings, hasCosts: boolean): Html {
  const { range: [low, high], lowerIsBetter } = settings;
  const isBest = trial.score === (lowerIsBetter ? low : high);
  const isWorst = trial.score === (lowerIsBetter ? high : low);
  const tone: Tone = trial.score === null ? "open" : isBest ? "good" : isWorst ? "bad" : "plain";
  const scored = isRate(settings) && tone !== "plain"
    ? isBest ? "pass" : "fail"
    : score(trial.score, settings);
  const text = trial.score === null
    ? `${statusText(trial)}, left out`
    : sentences(scored, trial.status !== "ok" && statusText(trial)).join(", ");
  const cost = trial.cost === null ? "cost unknown" : dollars(trial.cost);
  const failed = trial.checks.filter(({ passed }) => passed === false).map(({ name }) => name);
  return html`
    <b class="result ${tone}">${cellText({ text, tone })}</b>
    ${hasCosts && html`<span class="cost muted">${cost}</span>`}
    ${failed.length > 0 && html`<span class="failed">failed ${series(failed, 3)}</span>`}
  `;
}

/** Each check's result with its reason, the grader's reason for the score, and the tools called. */
export function gradingHtml({ checks, reason, tools }: CaseTrial): Html {
  const items = checks.map(({ name, passed, reason }) => {
    const tone: Tone = passed === null ? "plain" : passed ? "good" : "bad";
    const word = passed !== null &&
      html`<span class="muted">${passed ? "passed" : "failed"}</span>`;
    return html`
      <li>
        <b class="result ${tone}">${cellText({ text: name, tone })}</b> ${word}
        ${reason !== null && textHtml(reason)}
      </li>
    `;
  });
  return html`
    ${items.length > 0 && html`
      ${labelHtml("Checks")}
      <ul class="checks">${items}</ul>
    `}
    ${reason !== null && html`${labelHtml("Grader's reason")}${textHtml(reason)}`}
    ${tools !== null && html`
      ${labelHtml("Tools called")}
      <p>${tools}</p>
    `}
  `;
}

/** Every wording and repeat of a case. Each is a button that shows it, where scripts run. */
export function trialGrid(
  trials: readonly CaseTrial[],
  pair: ShownPair,
  { settings, hasCosts, isLive }: { settings: PairSettings; hasCosts: boolean; isLive: boolean },
): Html {
  const trialHtml = (trial: CaseTrial): Html => {
    const body = html`
      ${trial.repeat !== null && html`<span class="muted">#${trial.repeat}</span>`}
      ${resultHtml(trial, settings, hasCosts)}
    `;
    const isShown = pair[trial.arm] === trial;
    return isLive
      ? html`
        <button type="button" class="trial" name="trial" value="${trials.indexOf(trial)}"
          aria-pressed="${String(isShown)}">${body}</button>
      `
      : html`<span class="trial ${isShown && "shown"}">${body}</span>`;
  };
  const cells = [...Map.groupBy(trials, ({ wording }) => wording)].flatMap(([wording, ofWording]) =>
    ARMS.map((arm) => {
      const own = ofWording.filter((trial) => trial.arm === arm);
      const which = wording !== null && html`<span class="muted">wording ${wording}</span>`;
      return html`
        <div class="repeats" role="group" aria-label="${settings[arm]} ${wording}">
          <div><b>${settings[arm]}</b> ${which}</div>
          ${own.length > 0 ? own.map(trialHtml) : html`<span class="muted">Not run</span>`}
        </div>
      `;
    })
  );
  return html`${labelHtml("Every trial")}<div class="trials">${cells}</div>`;
}

/**
 * The title of a part of a case. It is bold markup, because an untrusted notebook has no styles.
 */
export function labelHtml(title: string, note?: string): Html {
  return html`<p class="label"><b>${title}</b> ${note}</p>`;
}
