import type { CaseTrial } from "../../analysis/cases/details.ts";
import { unpack } from "../../analysis/cases/packed.ts";
import {
  askedText,
  type CaseOutcome,
  type ShownPair,
  shownPair,
} from "../../analysis/cases/shown_pair.ts";
import type { Tone } from "../../results/report.ts";
import { type Arm, ARMS, type ByArm, byArm } from "../../trials/pairing/arms.ts";
import { type Compared, comparedHtml, textHtml } from "../answers/answer_html.ts";
import { openingText } from "../answers/turns.ts";
import { type Html, html } from "../html/markup.ts";
import { difference, score } from "../scores.ts";
import { cellText, sentences } from "../wording.ts";
import { columnTitle } from "./filters.ts";
import { isFlaky, type ListedCase, type Listing, trialsOf } from "./listing.ts";
import { gradingHtml, labelHtml, resultHtml, statusText, trialGrid } from "./trial_html.ts";

/** How to draw a case. */
export interface CaseView {
  /** The trials to show, by their places in the case. Default: those that show how it went. */
  picked?: Partial<ByArm<number>>;
  /** Mark where the answers differ. Default: true. */
  isMarked?: boolean;
  /** A script will answer its buttons. Default: false. */
  isLive?: boolean;
}

const OUTCOMES: Record<CaseOutcome, { text: string; tone: Tone }> = {
  lost: { text: "Lost", tone: "bad" },
  won: { text: "Won", tone: "good" },
  same: { text: "Same", tone: "plain" },
  unpaired: { text: "Not paired", tone: "open" },
};

const LIKENESS: Partial<Record<Compared["likeness"], string>> = {
  same: "The two are the same.",
  spacing: "The two differ only in spacing.",
  unrelated: "The two differ too much to mark the changes.",
};

/** A case in two lines, for a list. */
export function caseLine(listing: Listing, item: ListedCase): Html {
  const { row } = item;
  const { settings } = listing;
  const trials = trialsOf(listing, item);
  const failures = ARMS.flatMap((arm) => {
    const failed = trials.find((trial) => trial.arm === arm && trial.status !== "ok");
    return failed ? `${settings[arm]}: ${statusText(failed)}` : [];
  });
  const about = sentences(
    ...failures,
    isFlaky(listing, item) && "flaky",
    row.input ? openingText(row.input).slice(0, 120) : item.group,
  );
  const scores = row.difference !== null &&
    `${score(row.incumbent, settings)} → ${score(row.candidate, settings)}`;
  return html`
    <b class="id">${row.case_id}</b> ${outcomeHtml(item)}
    <span class="about">${about.join(" · ")}</span> <span class="scores">${scores}</span>
  `;
}

/** A whole case: its scores, every trial, what was asked, and two answers to one wording. */
export function caseHtml(listing: Listing, item: ListedCase, view: CaseView = {}): Html {
  const { picked, isMarked = true, isLive = false } = view;
  const { settings, details } = listing;
  const trials = trialsOf(listing, item);
  const pair = picked
    ? byArm((arm): CaseTrial | undefined => trials[picked[arm] ?? -1])
    : shownPair(trials, item.outcome, settings);
  const hasCosts = details?.cost.values.some((cost) => cost !== null) ?? false;
  const hasMore = trials.some((trial) => pair[trial.arm] !== trial);
  return html`
    <article class="case">
      <h3><span>${item.row.case_id}</span> ${outcomeHtml(item)}</h3>
      <p>${scoreSentences(listing, item).join(" ")}</p>
      ${slicesHtml(listing, item)}
      ${hasMore && trialGrid(trials, pair, { settings, hasCosts, isLive })}
      ${askedHtml("Input", askedText(pair, "input"))}
      ${askedHtml("Expected", askedText(pair, "expected"))}
      ${trials.length > 0 && sidesHtml(listing, pair, { hasCosts, isMarked })}
    </article>
  `;
}

function outcomeHtml({ outcome }: ListedCase): Html {
  const cell = OUTCOMES[outcome];
  return html`<span class="badge ${cell.tone}">${cellText(cell)}</span>`;
}

function scoreSentences(listing: Listing, item: ListedCase): string[] {
  const { incumbent, candidate, difference: change } = item.row;
  const { settings } = listing;
  return sentences(
    change === null
      ? "It has no pair of scores to compare."
      : `${settings.incumbent} scores ${score(incumbent, settings)}, and ${settings.candidate} ` +
        `${score(candidate, settings)}: ${difference(change, settings)}.`,
    isFlaky(listing, item) && "It is flaky: one system's repeats of one wording score differently.",
  );
}

function slicesHtml(
  { settings, details }: Listing,
  { row, place, group }: ListedCase,
): Html | false {
  const labels = [
    { name: settings.by, label: group },
    { name: "family", label: row.family === row.case_id ? null : row.family },
    ...(details?.slices ?? []).map(({ name, labels }) => ({ name, label: unpack(labels, place) })),
  ].filter(({ label }) => label !== null);
  const items = labels.map(({ name, label }) =>
    html`<li>${columnTitle(name)} <b>${label}</b></li>`
  );
  return items.length > 0 && html`<ul class="labels">${items}</ul>`;
}

/** A text that belongs to the whole case, under its title; nothing if there is none. */
export function askedHtml(title: string, text: string | null): Html | false {
  return text !== null && html`
    ${labelHtml(title)}
    <div class="asked" tabindex="0" role="group" aria-label="${title}">${textHtml(text)}</div>
  `;
}

function sidesHtml(
  { settings, details }: Listing,
  pair: ShownPair,
  { hasCosts, isMarked }: { hasCosts: boolean; isMarked: boolean },
): Html {
  const answers = textsHtml(pair, "output", isMarked);
  const transcripts = textsHtml(pair, "transcript", isMarked);
  const sideHtml = (arm: Arm): Html => {
    const trial = pair[arm];
    const role = settings[arm] !== arm && html`<span class="muted">${arm}</span>`;
    const which = sentences(
      trial?.wording && `wording ${trial.wording}`,
      details!.repeat.values.length > 1 && trial?.repeat != null && `repeat ${trial.repeat}`,
    ).join(", ");
    const noAnswer = details!.texts.output && html`<p class="muted">No answer was recorded.</p>`;
    return html`
      <div class="side" data-arm="${arm}">
        <div class="who">
          <h4>${settings[arm]} ${role}</h4>
          <p>
            ${trial ? resultHtml(trial, settings, hasCosts) : "Not run"}
            <span class="muted">${which}</span>
          </p>
        </div>
        <div class="said">${trial && (answers[arm] ?? noAnswer)}</div>
        <div class="graded">${trial && gradingHtml(trial)}</div>
        <div class="steps">
          ${transcripts[arm] && html`${labelHtml("Transcript")}${transcripts[arm]}`}
        </div>
      </div>
    `;
  };
  return html`
    ${labelHtml(details!.texts.output ? "Answers" : "Results", answers.note)}
    <div class="sides">${ARMS.map(sideHtml)}</div>
  `;
}

/** Each arm's text of this name, compared if both have one. */
function textsHtml(
  pair: ShownPair,
  name: "output" | "transcript",
  isMarked: boolean,
): ByArm<Html | undefined> & { note?: string } {
  const texts = byArm((arm) => pair[arm]?.[name]);
  if (!texts.incumbent || !texts.candidate) {
    return byArm((arm) => texts[arm] ? textHtml(texts[arm]) : undefined);
  }
  const { before, after, likeness } = comparedHtml(texts.incumbent, texts.candidate, isMarked);
  return { incumbent: before, candidate: after, note: LIKENESS[likeness] };
}
