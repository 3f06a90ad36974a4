import { MODEL_FAMILY } from "../../models/model_names.ts";

/** A model's id in a file. */
export interface ModelMention {
  model: string;
  /** From 1. */
  line: number;
  /** The setting or flag that it is the value of, if any. */
  setting: string;
}

/** How a file writes a text value. In `settings`, such as YAML, quotes are optional. */
export type Syntax = "code" | "code_with_backticks" | "settings";

/** Longer than any id with its hosts, and than any setting's name. */
const REACH = 120;

/** Where to look closer: at a family's name, or at the value of a setting that names a model. */
const LEAD = new RegExp(
  String.raw`\b(?:${MODEL_FAMILY})|model(?:_?(?:name|id))?\\?["']?[ \t]*[:=(][ \t]*\\?["']?(?=\w)`,
  "gi",
);
const WORD_START = /[\w.:/@-]*$/;
const WORD_END = /^[\w.:/@-]*/;

/** Any hosts, such as `openrouter/meta-llama/` or `us.anthropic.`, then a family. */
const FAMILY_ID = new RegExp(
  String.raw`^(@cf/)?(\w[\w.-]*/){0,5}([a-z_-]+[:.]){0,3}(${MODEL_FAMILY})[\w.:@-]*$`,
  "i",
);
/** In an API's address: `…/models/gemini-2.5-pro:generateContent`, `…/deployments/gpt-4o/chat`. */
const IN_ADDRESS = /\/models\/([\w.@-]+):[a-z]{5}|\/deployments\/([\w.-]+)\//i;
/** The setting before a value: `model="`, `"model": "`, `MODEL=`, `--model `, `${MODEL:-`. */
const SETTING = /(?:(--[\w-]+)[ =]|([\w-]+)\\?["']?\]?\s*(?::?=|:-?|\()\s*)\\?["'`]?$/;
const MODEL_SETTING = /model(_?(name|id))?$|(^|_)llm$/i;
const COMMENT = /^\s*"?\s*(#(?!define)|\/\/|\/?\*|-- |<!--|>>> )|\s(#|\/\/) /;
/** Text that another name is searched for, which is often only part of one. */
const SEARCH_CALL = /\b(starts_?with|ends_?with|includes|contains|indexOf|hasPrefix)\(+\\?["'`]$/i;
const SEARCH_OPERATOR = /^\\?["'] (not )?in [\w.]*(model|name)(?![\w]*s\b)/i;
const FILE_NAME = /\.(?!gguf$)[a-z]{2,10}$/i;
/** These makers' ids are in lower case, so `GPT-4o` is a label for people. */
const LABEL = /^(GPT|Gpt|ChatGPT|Claude|Command|Gemini|Grok|DALL|O\d)/;
/** What no id has, and a key or a hash does. */
const RANDOM_TEXT = /[a-z]{24}|(?=[a-z]*\d)[a-z\d]{14}|[\da-f]{8}(-[\da-f]{4}){3}/i;

/**
 * The ids of models that a file gives as values: not in comments, sentences or file names. An id
 * counts if it is of a known family, or if `hasPrice` knows it and a model's setting holds it.
 */
export function modelMentions(
  text: string,
  syntax: Syntax,
  hasPrice: (name: string) => boolean,
): ModelMention[] {
  const mentions: ModelMention[] = [];
  const lineAt = lineCounter(text);
  let wordEnd = 0;
  for (const lead of text.matchAll(LEAD)) {
    const at = lead.index + (/^model/i.test(lead[0]) ? lead[0].length : 0);
    if (at < wordEnd) continue;
    const head = text.slice(Math.max(0, at - REACH), at).split("\n").at(-1)!;
    const tail = text.slice(at, at + REACH).split(/\r?\n/)[0];
    // In `${MODEL:-gpt-4o}` and `model:gpt-4o`, the setting is no host.
    const start = head.match(WORD_START)![0].replace(/^(.*:-|\w*model:)/i, "");
    const end = tail.match(WORD_END)![0];
    wordEnd = at + end.length;
    const before = head.slice(0, head.length - start.length);
    const found = readWord({ before, word: start + end, after: tail.slice(end.length) }, syntax);
    if (!found || RANDOM_TEXT.test(found.model)) continue;
    const isOfFamily = FAMILY_ID.test(found.model) && !LABEL.test(found.model);
    if (isOfFamily || (MODEL_SETTING.test(found.setting) && hasPrice(found.model))) {
      mentions.push({ ...found, line: lineAt(at) });
    }
  }
  return mentions;
}

/** The value that a word stands for, going by the rest of its line. */
function readWord(
  { before, word, after }: Record<"before" | "word" | "after", string>,
  syntax: Syntax,
): Omit<ModelMention, "line"> | undefined {
  if (COMMENT.test(before)) return undefined;
  const [, flag, key] = before.match(SETTING) ?? [];
  const setting = flag ?? key ?? "";
  const [, called, deployed] = word.match(IN_ADDRESS) ?? [];
  if (called ?? deployed) return { model: called ?? deployed, setting };

  const quote = before.match(syntax === "code_with_backticks" ? /["'`]$/ : /["']$/)?.[0];
  const isQuoted = quote !== undefined && after.replace(/^\\/, "").startsWith(quote);
  const isBareValue = syntax === "settings" && /([:=[,]\s*|:-|^\s*- )$/.test(before) &&
    /^(\s*$|\s+#|[,\]}])/.test(after);
  const isArgument = MODEL_SETTING.test(setting) && /^(\s|["'\\]|$)/.test(after) &&
    (flag !== undefined || /[A-Z]=$/.test(before)) && word.includes("-");
  // One of a list in a text of several lines. With a hyphen it is no variable.
  const isWholeLine = (before + after).trim() === "" && word.includes("-");
  if (!isQuoted && !isBareValue && !isArgument && !isWholeLine) return undefined;
  const isPart = SEARCH_CALL.test(before) || SEARCH_OPERATOR.test(after) || /\W$/.test(word);
  return isPart || FILE_NAME.test(word) ? undefined : { model: word, setting };
}

/** The line of each position, for positions that rise. */
function lineCounter(text: string): (position: number) => number {
  let line = 1;
  let nextBreak = text.indexOf("\n");
  return (position) => {
    for (; nextBreak >= 0 && nextBreak < position; line++) {
      nextBreak = text.indexOf("\n", nextBreak + 1);
    }
    return line;
  };
}
