import { count, integer } from "../../core/format.ts";
import { hashText } from "../../core/random.ts";
import type { ReviewQuestion } from "../../judges/labels/labels.ts";
import type { ReviewStep } from "../../study/review/review_session.ts";
import type { ReviewItem } from "../../study/review/task.ts";
import { comparedHtml, textHtml } from "../../views/answers/answer_html.ts";
import { askedHtml } from "../../views/cases/case_html.ts";
import { type Html, html, raw } from "../../views/html/markup.ts";
import { type Allowed, pageHtml, SCRIPT_HASH } from "../../views/html/page.ts";
import { nextStep } from "../../views/runner/next_step.ts";
import styles from "./review.css" with { type: "text" };

/** What the review's pages may do. */
export const PAGE_POLICY: Allowed = { scriptHash: SCRIPT_HASH, hasForm: true };

/** The buttons of each question: the label, its key and its text. */
const CHOICES: Record<ReviewQuestion, [human: string, key: string, text: string][]> = {
  accept: [["accept", "a", "Accept"], ["reject", "r", "Reject"], ["abstain", "x", "Abstain"]],
  preference: [
    ["1", "1", "1 is better"],
    ["tie", "s", "Same"],
    ["2", "2", "2 is better"],
    ["abstain", "x", "Abstain"],
  ],
};

const PAST: Record<string, string> = {
  accept: "accepted",
  reject: "rejected",
  abstain: "abstained",
};

/** Asks who is reviewing. */
export function namePage(): string {
  return page(html`
    <h1>Review answers</h1>
    <p>You will see requests with their answers, and not which system gave which.
      Each label is saved as you give it, so you can stop at any time.</p>
    <form class="name" action="/">
      <label>Your name <input name="reviewer" required maxlength="80" autofocus autocomplete="name"></label>
      <button>Start</button>
    </form>
  `);
}

/** Says why there is nothing to label, or why a label was not taken. */
export function messagePage(text: string, reviewer = ""): string {
  return page(html`
    <h1>Review answers</h1>
    <p role="alert">${text}</p>
    <p><a href="${addressOf(reviewer)}">Look for more to label</a></p>
  `);
}

/** One item to label, or the end of the work. It shows no running result. */
export function stepPage(
  step: ReviewStep,
  { reviewer, isRepeated }: { reviewer: string; isRepeated: boolean },
): string {
  const { task: { stage }, item, needed, left, latest } = step;
  const undo = latest && html`
    <button class="quiet" name="undo" value="${latest.review_id}"
      aria-keyshortcuts="u">Undo <kbd>U</kbd></button>
  `;
  return page(html`
    <form method="post" action="${addressOf(reviewer)}">
      <button disabled hidden></button>
      <header>
        <span><b>${integer(left)}</b> of ${count(needed, "label")} left${stage && stage.of > 1 &&
          ` in stage ${stage.number} of ${stage.of}`}</span>
        <progress max="${Math.max(1, needed)}" value="${needed -
          left}" aria-label="Labels given"></progress>
        <span class="muted">${reviewer}</span>
      </header>
      ${isRepeated && html`
        <p class="note"
          role="status">You had labelled that answer in another tab, and that label stands.</p>
      `}
      ${left === 0 && doneHtml(step)}
      ${item ? itemHtml(item, step, undo) : html`<footer>${undo}</footer>`}
    </form>
  `);
}

function doneHtml({ task: { next, stage }, item, optional }: ReviewStep): Html {
  const more = item
    ? ` You can stop here, or give ${
      count(optional, "second opinion")
    }, from which reviewers' agreement is measured.`
    : stage && stage.number < stage.of && " If the gate needs its next stage, reload this page.";
  return html`
    <div class="note done" role="status">
      <p><b>Every label that is needed is in.</b>${more}</p>
      ${next.length > 0 && html`<p>Next: <code>${nextStep(...next)}</code></p>`}
    </div>
  `;
}

function itemHtml(item: ReviewItem, { given }: ReviewStep, undo: Html | undefined): Html {
  const { caseId, input, expected, criteria, answers } = item.shown();
  const isPair = answers.length > 1;
  const compared = isPair && comparedHtml(answers[0], answers[1]);
  const texts = compared ? [compared.before, compared.after] : [textHtml(answers[0])];
  const question = item.question === "preference"
    ? "Which answer is better?"
    : `Is ${isPair ? `answer ${item.focus + 1}` : "this answer"} acceptable?`;
  const sides = texts.map((text, i) =>
    html`
      <section class="answer-card ${item.question === "accept" && i === item.focus &&
        "asked-about"}">
        <h2>Answer ${isPair && i + 1} <span class="muted">${given[i] &&
          `You ${PAST[given[i]]}`}</span></h2>
        ${text}
      </section>
    `
  );
  const buttons = CHOICES[item.question].map(([human, key, text]) =>
    html`
      <button name="human" value="${human}"
        aria-keyshortcuts="${key}">${text} <kbd>${key.toUpperCase()}</kbd></button>
    `
  );
  return html`
    <input type="hidden" name="item" value="${item.id}">
    <input type="hidden" name="case" value="${caseId}">
    <article data-screen="${hashText(item.screen)}">
      <h1>Case ${caseId}</h1>
      ${askedHtml("Request", input)} ${askedHtml("Answer key", expected)} ${askedHtml(
        "Accept if",
        criteria,
      )}
      <div class="answer-cards">${sides}</div>
    </article>
    <footer>
      <div class="choices"><b aria-live="polite">${question}</b> ${buttons} ${undo}</div>
      <div class="remarks">
        <label>Reason <kbd>W</kbd>
          <input name="reason" maxlength="2000" autocomplete="off" aria-keyshortcuts="w" placeholder="Optional. Enter, then your label"></label>
        <label><input type="checkbox" name="appeal" aria-keyshortcuts="k"> The key or rubric is wrong <kbd>K</kbd></label>
      </div>
    </footer>
  `;
}

function addressOf(reviewer: string): string {
  return `/?${new URLSearchParams({ reviewer })}`;
}

function page(content: Html): string {
  // A form's origin, which the server checks, is sent only where its referrer may be.
  const head = raw(`<meta name="referrer" content="same-origin"><style>${styles}</style>`);
  const body = html`<main class="review" data-review>${content}</main>`;
  return pageHtml({ title: "Review", body, head, hasScript: true, hasForm: true });
}
