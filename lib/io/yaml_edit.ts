import { isDeepStrictEqual } from "node:util";
import { isMap, isNode, isScalar, parseDocument, stringify } from "yaml";

/** A key with its text, and the keys that lead to the map which holds it. */
export interface Setting {
  path: readonly string[];
  key: string;
  value: string;
}

/**
 * A YAML (or JSON) text with one setting changed or added. The rest keeps its layout and comments,
 * unless an anchor ties the setting to another place: then the whole is written out anew.
 */
export function withSetting(text: string, setting: Setting): string {
  // By way of JSON, so that an alias becomes a copy.
  const wanted = JSON.parse(JSON.stringify(read(text)));
  setting.path.reduce((map, step) => map[step], wanted)[setting.key] = setting.value;
  const edited = editInPlace(text, setting);
  return isDeepStrictEqual(read(edited), wanted) ? edited : stringify(wanted, { lineWidth: 0 });
}

function read(text: string): unknown {
  try {
    const document = parseDocument(text, { merge: true });
    return document.errors.length > 0 ? undefined : document.toJS();
  } catch {
    // An alias has lost its anchor.
    return undefined;
  }
}

function editInPlace(text: string, { path, key, value }: Setting): string {
  const settings = parseDocument(text).getIn(path, true);
  if (!isMap(settings)) return text;
  const own = settings.items.find((pair) => isScalar(pair.key) && pair.key.value === key);
  const first = (own ?? settings.items[0])?.key;
  if (!isNode(first)) return text;
  const start = first.range![0];
  const end = isNode(own?.value) ? own.value.range![1] : start;
  if (settings.flow) {
    const name = text[start] === '"' ? JSON.stringify(key) : key;
    const pair = `${name}: ${JSON.stringify(value)}${own ? "" : ", "}`;
    return text.slice(0, start) + pair + text.slice(end);
  }
  const lineStart = text.lastIndexOf("\n", start) + 1;
  const lineEnd = own ? text.indexOf("\n", end - 1) + 1 || text.length : lineStart;
  const lines = stringify({ [key]: value }, { lineWidth: 0, blockQuote: "literal" })
    .replace(/^(?=.)/gm, " ".repeat(start - lineStart))
    .replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n");
  return text.slice(0, lineStart) + lines + text.slice(lineEnd);
}
