/** A stretch of text in one typeface. */
export interface Block {
  text: string;
  isCode: boolean;
  /** What it is, such as a call to a tool. */
  label?: string;
}

/** From a line that opens a fence to the line that closes it, or to the end. */
const FENCED = /^[ \t]*(`{3,}|~{3,})[^\n`]*\n(?:[^]*?^[ \t]*\1[ \t\r]*$|[^]*)/gm;
const INDENTED_LINE = /^(?: {2,}|\t+)[^\s*\d•-]/m;
const CODE_LINE_END = /[{};:(>]\r?$/m;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const DEEPEST_INDENT = 20;

/**
 * A text as prose and code. JSON is indented; any other text loses only blank lines at its edges.
 */
export function textBlocks(text: string): Block[] {
  const json = indentedJson(text);
  if (json !== null) return [{ text: json, isCode: true }];
  const blocks: Block[] = [];
  let end = 0;
  const addUnfenced = (upTo: number): void => {
    const between = text.slice(end, upTo).replace(/^[\r\n]+/, "").trimEnd();
    if (between.trim() === "") return;
    const isCode = INDENTED_LINE.test(between) && CODE_LINE_END.test(between);
    blocks.push({ text: between, isCode });
  };
  for (const { 0: code, index } of text.matchAll(FENCED)) {
    addUnfenced(index);
    blocks.push({ text: code, isCode: true });
    end = index + code.length;
  }
  addUnfenced(text.length);
  return blocks;
}

/**
 * An object or a list with one item to a line; `null` for any other text. It is laid out from its
 * tokens, because parsing would round long numbers, reorder keys and drop repeated ones.
 */
function indentedJson(text: string): string | null {
  if (!/^\s*[{[]/.test(text) || !isJson(text)) return null;
  let depth = 0;
  const newLine = (): string => "\n" + "  ".repeat(Math.min(depth, DEEPEST_INDENT));
  return text.match(JSON_TOKEN)!.map((token) => {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") {
      depth--;
      return newLine() + token;
    } else if (token !== ",") return token === ":" ? ": " : token;
    return token + newLine();
  }).join("");
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
