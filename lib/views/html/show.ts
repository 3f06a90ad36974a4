import { checkOptions } from "../../core/options.ts";
import type { Receipt } from "../../gate/records.ts";
import type { AnyResult } from "../../results/report.ts";
import { isTable, type Table } from "../../table/table.ts";
import { draw, reportAnswer, withReceiptsOpened, word } from "../kinds.ts";
import { terminalText } from "../terminal/terminal.ts";
import { answerHtml, answerText } from "./answer.ts";
import { html } from "./markup.ts";
import { RESULT_STYLES, SCRIPT } from "./page.ts";
import { listHtml, sectionHtml } from "./section.ts";
import { wordTable } from "./table_wording.ts";

/** Options for showing a table. */
export interface ShowOptions {
  /** The most rows to show. Default: 10. */
  limit?: number;
  /** Show private text. Default: false. */
  evidence?: boolean;
}

/** What `show` would draw, for use outside a notebook. It prints as its text. */
export interface Shown {
  /** For a page or a notebook. */
  html: string;
  /** For a terminal. */
  text: string;
}

/**
 * Draws any result, receipt or Arquero table in a notebook; of a list of results, what they add up
 * to. Outside a notebook it draws nothing, and returns the HTML and the text.
 *
 * ```ts
 * import { show, sizeHoldout } from "@parity-kit/parity";
 *
 * show(sizeHoldout({ sd: 0.15, margin: 0.05 }));
 * ```
 */
export function show(
  value: Table | AnyResult | Receipt | readonly AnyResult[],
  options: ShowOptions = {},
): Shown | undefined {
  checkOptions("show", options, ["limit", "evidence"]);
  if (Array.isArray(value)) {
    const answer = reportAnswer(value);
    return shown(`${answerHtml(answer)}`, answerText(answer));
  }
  const result = isTable(value) ? undefined : withReceiptsOpened([value as AnyResult | Receipt])[0];
  const wording = result
    ? word(result)
    : wordTable(value as Table, { limit: 10, evidence: false, ...options });
  const body = html`${sectionHtml(wording, result ? draw(result, "notebook") : [])}${
    listHtml(result?.warnings ?? [], "warnings")
  }`;
  return shown(
    `${body}`,
    terminalText({ ...wording, notes: [...result?.warnings ?? [], ...wording.notes] }),
  );
}

function shown(body: string, text: string): Shown | undefined {
  const script = /<div [^<>]*data-(explorer|pages|cases|expires)/.test(body) ? SCRIPT : "";
  // MathJax would read the text between two dollar signs as a formula.
  const root = '<div class="pk in-notebook tex2jax_ignore mathjax_ignore">';
  const markup = `${root}${RESULT_STYLES}${body.replace(/\n\s+/g, "\n")}${script}</div>`;
  const bundle = { "text/html": markup, "text/plain": text };
  const kernel = jupyterKernel();
  if (kernel) return void kernel.display(bundle, { raw: true });
  return Object.defineProperties({ html: markup, text }, {
    [Symbol.for("Jupyter.display")]: { value: () => bundle },
    [Symbol.for("Deno.customInspect")]: { value: () => text },
  });
}

function jupyterKernel(): typeof Deno.jupyter | undefined {
  try {
    return Deno.jupyter;
  } catch {
    return undefined; // outside a kernel, reading it throws
  }
}
