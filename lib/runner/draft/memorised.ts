import type { DroppedPrompt } from "../../results/runner.ts";
import { normalized } from "../../trials/check/copies.ts";
import type { Case } from "../plan/cases.ts";
import { parseChat, userTexts } from "../plan/chat.ts";
import { asText, parsedJson } from "../plan/json_text.ts";
import type { RunSpec } from "../plan/run_file.ts";
import { placeholders } from "../plan/template.ts";

/** This many words in a row are a quotation. A shorter text must be there whole. */
const QUOTED_WORDS = 8;
/** In characters. Shorter ones, such as "3", "thanks" or "yes please", turn up by chance. */
const SHORTEST = { key: 4, input: 8, message: 20 };
/** Chinese and Japanese have no spaces, so each character counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[[\p{L}\p{M}\p{N}]--[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]]+/gv;

/**
 * What a proposal copies from the cases that the drafter saw, if the present prompt lacks it. A key
 * that several families share is a label, such as the name of a queue, which a prompt may use.
 */
export function findMemorised(
  proposal: string,
  given: {
    prompt: string;
    shown: readonly Case[];
    development: readonly Case[];
    checks: RunSpec["checks"];
  },
): DroppedPrompt | undefined {
  const before = ` ${words(given.prompt).join(" ")} `;
  const after = ` ${words(proposal).join(" ")} `;
  const quotes = (text: string, shortest: number): boolean =>
    phrases(text).some((phrase) =>
      phrase.length >= shortest && after.includes(` ${phrase} `) && !before.includes(` ${phrase} `)
    );
  const checked = Object.values(given.checks).flatMap(({ value }) => placeholders(`${value}`));
  const columns = new Set(["expected", "finding", ...checked]);
  for (const { id, input, family, fields } of given.shown) {
    const quotesCase = parseChat(input) === undefined
      ? quotes(input, SHORTEST.input)
      : userTexts(input).some((text) => quotes(text, SHORTEST.message));
    const quotesScript = [fields.turns, fields.goal].some((text = "") =>
      [parsedJson(text) ?? text].flat().some((turn) => quotes(asText(turn), SHORTEST.message))
    );
    if (quotesCase || quotesScript) return { reason: "quotes_case", case: id };
    const isLabel = (column: string): boolean =>
      given.development.some((other) =>
        other.family !== family && other.fields[column] === fields[column]
      );
    const quotesKey = [...columns].some((column) =>
      quotes(fields[column] ?? "", SHORTEST.key) && !isLabel(column)
    );
    if (quotesKey) return { reason: "quotes_answer_key", case: id };
  }
}

function words(text: string): string[] {
  return normalized(text).match(WORD) ?? [];
}

function phrases(text: string): string[] {
  const all = words(text);
  const length = Math.max(1, all.length - QUOTED_WORDS + 1);
  return Array.from({ length }, (_, i) => all.slice(i, i + QUOTED_WORDS).join(" "));
}
