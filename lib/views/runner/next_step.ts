import { isAbsolute, relative } from "node:path";

/** A path as someone in the current folder would type it. */
export function shortPath(path: string): string {
  const near = isAbsolute(path) ? relative(Deno.cwd(), path) : path;
  return near.startsWith("..") ? path : near;
}

/** A command to paste into a shell, in which every argument stays text. */
export function nextStep(...args: readonly string[]): string {
  const quoted = (word: string): string =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return ["parity", ...args.map((word) => quoted(shortPath(word)))].join(" ");
}
