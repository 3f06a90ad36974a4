import { closest, distance } from "fastest-levenshtein";
import { quote } from "./error.ts";

/** ` Did you mean "x"?` when one of `options` is a likely typo away from `typed`; else nothing. */
export function suggest(typed: string, options: readonly string[]): string {
  if (options.length === 0 || typed.length > 200) return "";
  const nearest = closest(typed, options);
  const isNear = distance(typed.toLowerCase(), nearest.toLowerCase()) <= 1 + typed.length / 4;
  return isNear ? ` Did you mean ${quote(nearest)}?` : "";
}

/** The name that is spelled so, or else one that differs only in case. */
export function findName(names: readonly string[], typed: string): string | undefined {
  const folded = String(typed).trim().toLowerCase();
  return names.includes(typed) ? typed : names.find((name) => name.toLowerCase() === folded);
}
