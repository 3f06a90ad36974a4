/** Users' texts as markup, alone or as two to compare. The styles are in cases.css. */

import { capitalized } from "../../core/format.ts";
import { type Html, html, raw } from "../html/markup.ts";
import type { Block } from "./blocks.ts";
import { findChanges, type Span } from "./changes.ts";
import { type Passage, textPassages } from "./turns.ts";

/** Two texts, each with what the other lacks marked. */
export interface Compared {
  before: Html;
  after: Html;
  /** `unrelated`: they differ too much to mark. `unmarked`: they differ, and nothing is marked. */
  likeness: "same" | "marked" | "spacing" | "unrelated" | "unmarked";
}

/** A whole text, with its code, JSON or turns laid out. */
export function textHtml(text: string): Html {
  return passagesHtml(textPassages(text), [], "ins");
}

/** Two whole texts for showing side by side. */
export function comparedHtml(before: string, after: string, isMarked = true): Compared {
  const old = textPassages(before);
  const now = textPassages(after);
  const needsDiff = isMarked && before !== after;
  const changes = needsDiff ? findChanges(plainText(old), plainText(now)) : null;
  const { removed = [], added = [] } = changes ?? {};
  const unspaced = (text: string): string => text.replace(/\s+/g, "");
  const likeness = (): Compared["likeness"] => {
    if (before === after) return "same";
    if (removed.length + added.length > 0) return "marked";
    if (unspaced(before) === unspaced(after)) return "spacing";
    return needsDiff && !changes ? "unrelated" : "unmarked";
  };
  return {
    before: passagesHtml(old, removed, "del"),
    after: passagesHtml(now, added, "ins"),
    likeness: likeness(),
  };
}

/** What the diff compares: every speaker, label and block, each followed by a line break. */
function plainText(passages: readonly Passage[]): string {
  return passages.flatMap(({ speaker, blocks }) => [
    ...speaker ? [speakerName(speaker)] : [],
    ...blocks.flatMap(({ label, text }) => label ? [label, text] : [text]),
  ]).map((text) => `${text}\n`).join("");
}

function speakerName({ role, name }: NonNullable<Passage["speaker"]>): string {
  return name ? `${capitalized(role)}: ${name}` : capitalized(role);
}

function passagesHtml(passages: readonly Passage[], spans: Span[], tag: "ins" | "del"): Html {
  const mark = marker(spans, tag);
  const blockHtml = ({ text, isCode, label }: Block): Html[] => [
    ...label ? [html`<p class="call">${mark(label)}</p>`] : [],
    html`<pre class="${isCode ? "code" : "prose"}" dir="auto"><span>${mark(text)}</span></pre>`,
  ];
  const parts = passages.map(({ speaker, blocks }) => {
    if (!speaker) return blocks.map(blockHtml);
    const name = html`<p class="speaker">${mark(speakerName(speaker))}</p>`;
    const said = blocks.map(blockHtml);
    return html`<div class="turn" data-role="${speaker.role}">${name}${said}</div>`;
  });
  return html`<div class="text">${parts}</div>`;
}

/** Marks the pieces of `plainText`, which it must be given in order. */
function marker(spans: readonly Span[], tag: "ins" | "del"): (piece: string) => Html {
  let offset = 0;
  let next = 0;
  return (piece) => {
    let markup = "";
    let done = 0;
    for (; next < spans.length && spans[next].start - offset < piece.length; next++) {
      const start = Math.max(0, spans[next].start - offset);
      const end = Math.max(start, spans[next].end - offset);
      markup += escaped(piece.slice(done, start));
      if (end > start) markup += `<${tag}>${escaped(piece.slice(start, end))}</${tag}>`;
      done = end;
      if (end > piece.length) break;
    }
    offset += piece.length + 1;
    return raw(markup + escaped(piece.slice(done)));
  };
}

/** Line breaks are entities, because `show` trims the lines of its markup. */
function escaped(text: string): string {
  return `${html`${text}`}`.replaceAll("\n", "&#10;");
}
