/**
 * Errors and warnings as data. A message names an option with `option`, and each front end spells
 * that in its own way: `--range 0,100` in a terminal, `range: [0, 100]` in a notebook.
 */

/** Where a reader would set an option. */
export type FrontEnd = "terminal" | "library" | "contract" | "run_file";

/** An option that a message names. Its value is written as the command line takes it. */
export interface NamedOption {
  option: string;
  value?: string;
}

/** An error or a warning: what kind it is, what it is about, and its text around the options. */
export interface Notice {
  /** What kind it is. docs/library.md lists them. */
  code: string;
  /** What it is about, such as a path or a name. */
  values: Record<string, unknown>;
  /** The text, in pieces around the options that it names. */
  parts: (string | NamedOption)[];
}

/** The warnings of a result: as data, and as sentences that name the library's options. */
export interface Warned {
  notices: Notice[];
  warnings: string[];
}

// Unicode reserves these code points for a program's own use, so no user's text holds them.
const START = "\ufdd0";
const SEPARATOR = "\ufdd1";
const END = "\ufdd2";
const MARK = /\ufdd0(\w+)(?:\ufdd1([^\ufdd2]*))?\ufdd2/g;

const LIST_OPTIONS = ["range", "wide", "panel", "on", "systems", "blocking"];
const SCORING_KEYS =
  "range lowerIsBetter acceptAt reviewRate gradingInProduction column status scorer " +
  "filter metric sheet wide decimal scoreWord";
const CONTRACT_KEYS = new Map([
  ...SCORING_KEYS.split(" ").map((name) => [name, `scoring.${separated(name, "_")}`] as const),
  ["margin", "parity_gate.margin"],
  ["alpha", "parity_gate.alpha"],
  ["costCap", "production_test.cost_cap"],
]);
const RUN_FILE_KEYS = new Map([["column", "columns"], ["priceFile", "prices"]]);

/** What the library has in place of a flag of the same name. */
const LIBRARY_CALLS = new Map([["prices", "priceTrials()"], ["queue", "reviewQueue()"]]);

/** Names a library option inside the text of a message. */
export function option(name: string, value?: string): string {
  return START + name + (value === undefined ? "" : SEPARATOR + value) + END;
}

/** A text with each option as its bare name in the library. */
export function optionsNamed(text: string): string {
  return text.replace(MARK, "$1");
}

/** A notice whose text may name options. */
export function notice(code: string, text: string, values: Notice["values"] = {}): Notice {
  const parts: Notice["parts"] = [];
  let from = 0;
  for (const { 0: mark, 1: name, 2: value, index } of text.matchAll(MARK)) {
    parts.push(text.slice(from, index), { option: name, ...value !== undefined && { value } });
    from = index + mark.length;
  }
  return { code, values, parts: [...parts, text.slice(from)].filter((part) => part !== "") };
}

/** A notice's text with its options still unspelled, to quote in another message. */
export function noticeText({ parts }: Pick<Notice, "parts">): string {
  return parts.map((part) => typeof part === "string" ? part : option(part.option, part.value))
    .join("");
}

/** Spells the options of a text. Those that a contract or a run file lacks are left unspelled. */
export function spell(text: string | Pick<Notice, "parts">, frontEnd: FrontEnd): string {
  const marked = typeof text === "string" ? text : noticeText(text);
  return marked.replace(MARK, (mark, name, value) => spellOption(name, value, frontEnd) ?? mark);
}

/** The two warning fields of a result. A notice that occurs twice is kept once. */
export function warned(notices: readonly Notice[] = []): Warned {
  const bySentence = new Map(notices.map((one) => [spell(one, "library"), one]));
  return { warnings: [...bySentence.keys()], notices: [...bySentence.values()] };
}

/** A result's warnings for a front end. A report saved before notices has only the sentences. */
export function warningsFor(
  result: { warnings: readonly string[]; notices?: readonly Notice[] },
  frontEnd: FrontEnd,
): string[] {
  return result.notices?.map((one) => spell(one, frontEnd)) ?? [...result.warnings];
}

/** `lowerIsBetter` as `--lower-is-better`. */
export function flagName(name: string): string {
  return `--${separated(name, "-")}`;
}

function spellOption(
  name: string,
  value: string | undefined,
  frontEnd: FrontEnd,
): string | undefined {
  if (frontEnd === "terminal") return flagName(name) + (value === undefined ? "" : ` ${value}`);
  const setting = value === undefined ? "" : `: ${literal(name, value)}`;
  if (frontEnd === "library") return `\`${LIBRARY_CALLS.get(name) ?? name + setting}\``;
  const key = (frontEnd === "contract" ? CONTRACT_KEYS : RUN_FILE_KEYS).get(name);
  return key && `${key}${setting} in the ${frontEnd.replace("_", " ")}`;
}

/** A flag's value as TypeScript and YAML both write it. */
function literal(name: string, value: string): string {
  const scalar = (text: string): string =>
    name === "range" || /^(-?[\d.]+|DOLLARS|SHARE|N)$/.test(text) ? text : JSON.stringify(text);
  if (LIST_OPTIONS.includes(name)) return `[${value.split(",").map(scalar).join(", ")}]`;
  const [, key, meaning] = value.match(/^([^=]+)=(.*)$/s) ?? [];
  if (key === undefined) return scalar(value);
  return `{ ${/^\w+$/.test(key) ? key : JSON.stringify(key)}: ${scalar(meaning)} }`;
}

function separated(name: string, separator: string): string {
  return name.replace(/[A-Z]/g, (letter) => separator + letter.toLowerCase());
}
