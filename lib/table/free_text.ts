import { sha256 } from "@noble/hashes/sha2.js";
import { type Label, Labels } from "./columns.ts";
import { type Frame, labelColumn } from "./frame.ts";
import { renameChoices } from "./header.ts";

/** The labels that results show, and the most words that each can have and still be a name. */
const SHOWN_LABELS = {
  case_id: 3,
  family: 3,
  variant: 3,
  bank: 6,
  condition: 6,
  request_type: 6,
  model_used: 6,
};

/** Headers that hold a case's own words. */
const TEXT_HEADER =
  /(^|[._])(inputs?|outputs?|questions?|prompt|query|text|description|expected)($|\.|_text$)/;
/** A field of a case, which may hold its words or, as `vars.topic` does, the name of a group. */
const FIELD_HEADER = /^(doc|vars)\./;
/**
 * Under a text header, a longer label is the text itself, and not a name such as `short prompt`.
 */
const MOST_NAME_WORDS = 2;
/** Words rather than a key: spaces, a script that needs none, or more than any key's length. */
const PROSE = /[\s\p{Lo}]|.{65}/u;
const SENTENCE = /\s.*(\p{L}{3}\.|[?!])$|\n|[。？！]|\p{Lo}{12}|[\w.+-]@[\w-]+\.[a-z]{2}/u;

/** The values that a column of hashed labels had in its file, by the array that replaced them. */
const typedValues = new WeakMap<readonly Label[], Label[]>();

/** Whether a label is somebody's words and not a name: a sentence, or an email address. */
export function isFreeText(label: Label, mostWords: number = SHOWN_LABELS.bank): boolean {
  if (typeof label !== "string" || !/[^!-?A-~]/.test(label)) return false;
  return SENTENCE.test(label) || (label.match(/\p{L}\S*/gu)?.length ?? 0) > mostWords;
}

/** Whether a label that would name a group is private, given the header of its column. */
export function isPrivateGroup(header: string, label: Label): boolean {
  return isFreeText(label, TEXT_HEADER.test(header) ? MOST_NAME_WORDS : SHOWN_LABELS.bank);
}

/** A case id as results show it. */
export function shownId(id: string): string {
  return isFreeText(id, SHOWN_LABELS.case_id) ? hashed(id) : id;
}

/**
 * The one rule for labels that leave the kit in a page, receipt or export: free text is replaced
 * by its hash, which still pairs and groups. `renames` shows which were made from a column of text.
 * With `onlyRenamed`, the others stay as typed.
 */
export function hashFreeText(
  frame: Frame,
  renames: ReadonlyMap<string, string>,
  { onlyRenamed = false } = {},
): void {
  for (const [name, mostWords] of Object.entries(SHOWN_LABELS)) {
    const column = labelColumn(frame, name);
    const headers = renameChoices(renames.get(name) ?? "");
    const header = headers.find((text) => TEXT_HEADER.test(text)) ?? headers[0];
    const isFromText = (TEXT_HEADER.test(header) || FIELD_HEADER.test(header)) &&
      (!onlyRenamed || name === "case_id");
    if (!column || (onlyRenamed && !isFromText)) continue;

    const isKey = mostWords === SHOWN_LABELS.case_id;
    const isPrivate = (label: Label): boolean =>
      label !== null &&
      (isKey
        ? isFreeText(label, mostWords) || (isFromText && PROSE.test(`${label}`))
        : isPrivateGroup(header, label));
    if (!column.values.some(isPrivate)) continue;
    const values = column.values.map((label) => isPrivate(label) ? hashed(`${label}`) : label);
    typedValues.set(values, column.values);
    frame.columns.set(name, new Labels(name, column.codes, values));
  }
}

/** A column as it was typed, if any of its labels were hashed. */
export function typedLabels(column: Labels | undefined): Labels | undefined {
  const typed = column && typedValues.get(column.values);
  return typed && new Labels(column.name, column.codes, typed);
}

function hashed(text: string): string {
  return sha256(new TextEncoder().encode(text)).toHex().slice(0, 16);
}
