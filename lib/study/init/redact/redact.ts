import type { Conversation } from "../../../formats/traces/conversation.ts";
import type { PrivateKind } from "../../../results/init.ts";
import { type Find, findPrivate, toFind } from "./find_private.ts";

const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*|[[\]{}]/g;
/**
 * A secret is also looked for where nothing marks it, unless it could be a word or a small number.
 */
const DISTINCTIVE = /^(?=.*[^\p{L}\s]).{6}|^\S{16}/su;

type Rewrite = (text: string, keys: readonly string[]) => string;

/**
 * Replaces emails, phone and card numbers and secrets. A value gets the same stand-in everywhere,
 * or stays everywhere, so a tool's arguments still match what the user said. Stand-ins are numbered
 * as they are met, so nothing about a value can be worked out from its stand-in.
 */
export function redactConversations(
  conversations: readonly Conversation[],
): { conversations: Conversation[]; replaced: Record<PrivateKind, number> } {
  const { isPrivate, secrets } = survey(conversations);
  const replaced = { email: 0, phone: 0, card: 0, secret: 0 };
  const standIns = new Map<string, string>();
  const standIn = (find: Find): string => {
    const { kind } = find;
    if (!standIns.has(identity(find))) {
      const name = `${kind}-${++replaced[kind]}`;
      standIns.set(identity(find), kind === "email" ? `${name}@example.com` : `[${name}]`);
    }
    return standIns.get(identity(find))!;
  };
  const redact = remembered((text, keys) => {
    const repeats = [...text.matchAll(secrets)].map((match) =>
      toFind(match, "secret", match[0], "sure")
    );
    const finds = [...findPrivate(text, keys), ...repeats].filter(isPrivate);
    let result = "";
    let from = 0;
    for (const find of withoutOverlaps(finds, text.length)) {
      result += text.slice(from, find.start) + standIn(find);
      from = find.end;
    }
    return result + text.slice(from);
  });
  return { conversations: conversations.map((one) => rewritten(one, redact)), replaced };
}

/** Decides on each value from all the places where it stands. */
function survey(
  conversations: readonly Conversation[],
): { isPrivate(find: Find): boolean; secrets: RegExp } {
  const shown = { sure: new Set(), likely: new Set(), reference: new Set(), none: new Set() };
  const secrets = new Set<string>();
  const note = remembered((text, keys) => {
    for (const find of findPrivate(text, keys)) {
      shown[find.evidence].add(identity(find));
      if (find.kind === "secret" && DISTINCTIVE.test(find.value)) secrets.add(find.value);
    }
    return text;
  });
  for (const conversation of conversations) rewritten(conversation, note);
  const longestFirst = [...secrets].sort((a, b) => b.length - a.length).map(RegExp.escape);
  return {
    isPrivate: (find) =>
      shown.sure.has(identity(find)) ||
      (shown.likely.has(identity(find)) && !shown.reference.has(identity(find))),
    secrets: new RegExp(`(?<![A-Za-z\\d])(?:${longestFirst.join("|") || "(?!)"})(?!\\d)`, "g"),
  };
}

function identity({ kind, value }: Find): string {
  return `${kind} ${value}`;
}

/** In the order of the text. */
function withoutOverlaps(finds: readonly Find[], length: number): Find[] {
  const isTaken = new Uint8Array(finds.length > 0 ? length : 0);
  const kept: Find[] = [];
  for (const find of finds) {
    if (isTaken.subarray(find.start, find.end).includes(1)) continue;
    isTaken.fill(1, find.start, find.end);
    kept.push(find);
  }
  return kept.sort((a, b) => a.start - b.start);
}

/** Every conversation repeats the prompt and the tools. */
function remembered(rewrite: Rewrite): Rewrite {
  const results = new Map<string, string>();
  return (text, keys) => {
    const place = `${keys.slice(-2)}\0${text}`;
    if (!results.has(place)) results.set(place, rewrite(text, keys));
    return results.get(place)!;
  };
}

function rewritten(conversation: Conversation, rewrite: Rewrite): Conversation {
  const { id, source, messages, tools, settings, labels } = conversation;
  const texts = JSON.stringify({ id, source, messages, tools, settings, labels });
  return { ...conversation, ...JSON.parse(rewrittenText(texts, [], rewrite)) };
}

/**
 * JSON is rewritten a key or a value at a time, at any depth of quoting. So it stays valid, and
 * keeps its layout and every digit of its long numbers.
 */
function rewrittenText(text: string, outerKeys: readonly string[], rewrite: Rewrite): string {
  if (!isJson(text)) return rewrite(text, outerKeys);
  const path: (string | undefined)[] = [...outerKeys];
  return text.replace(JSON_TOKEN, (token, quoted?: string, colon?: string) => {
    if (token === "{" || token === "[") path.push(undefined);
    else if (token === "}" || token === "]") path.pop();
    else {
      const value: string = quoted ? JSON.parse(quoted) : token;
      if (colon) path[path.length - 1] = value;
      const keys = colon ? [] : path.filter((key) => key !== undefined);
      const changed = rewrittenText(value, keys, rewrite);
      if (changed !== value) return JSON.stringify(changed) + (colon ?? "");
    }
    return token;
  });
}

function isJson(text: string): boolean {
  try {
    return /^\s*["[{]/.test(text) && JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}
