import { basename, dirname, resolve } from "node:path";
import { listOf, ParityError } from "../core/error.ts";
import { noticeText, option } from "../core/notice.ts";
import { Labels } from "../table/columns.ts";
import { type Frame, labelColumn } from "../table/frame.ts";
import { missingColumn } from "../table/header.ts";
import type { Input } from "./inputs.ts";
import type { LogFacts } from "./target.ts";

/** A file that has been read, and the rows of the frame that came from it. */
export interface ReadFile {
  path: string;
  input: Input;
  start: number;
  end: number;
  log?: LogFacts;
}

/**
 * Gives each file's rows their system: the user's NAME, else the file's own column, else, among
 * several, the name of the file or folder. Returns the systems of two inputs that hold one each.
 */
export function nameSystems(
  frame: Frame,
  files: readonly ReadFile[],
  headers: Iterable<string>,
): [string, string] | undefined {
  const hasColumn = frame.columns.has("system");
  const column = labelColumn(frame, "system") ??
    new Labels("system", new Int32Array(frame.length), [null]);
  const { codes, values } = column;
  frame.columns.set("system", column);
  const codeOf = (name: string): number =>
    values.includes(name) ? values.indexOf(name) : values.push(name) - 1;

  const byInput = Map.groupBy(files, ({ input }) => input);
  const paths = byInput.size > 1 ? [...byInput.keys()] : files;
  const named = [...byInput].map(([input, own]) => {
    const { path, system } = input;
    const span = { start: own[0].start, end: own.at(-1)!.end };
    const found = system === undefined ? [] : systemsIn(column, span);
    if (system === undefined) {
      for (const file of own.filter((file) => systemsIn(column, file).length === 0)) {
        if (files.length === 1 && !file.log) {
          const message = hasColumn
            ? `${path} has a system column, but it is blank.`
            : noticeText(missingColumn(path, "system", [...headers]));
          throw new ParityError(
            "missing_column",
            `${message} If all its rows are of one system, write NAME=${path}.`,
            { path },
          );
        }
        const name = nameOfPath(byInput.size > 1 ? path : file.path, paths);
        codes.fill(codeOf(name), file.start, file.end);
      }
    } else if (found.length <= 1) codes.fill(codeOf(system), span.start, span.end);
    else if (byInput.size > 1 || own.every(({ log }) => log)) {
      // Two runs of the same systems can be told apart in no other way.
      const recoded = new Map(found.map((name) => [codeOf(name), codeOf(`${system}/${name}`)]));
      for (let row = span.start; row < span.end; row++) codes[row] = recoded.get(codes[row]) ?? 0;
    } else {
      throw new ParityError(
        "ambiguous_input",
        `${system}=${path} names one system, but it holds ${found.length}: ` +
          `${listOf(found)}. Drop the name, and choose with ${option("incumbent")} and ` +
          `${option("candidate")}.`,
        { system, path },
      );
    }
    return byInput.size === 2 ? systemsIn(column, span) : [];
  });
  const isOneEach = named.length === 2 && named.every(({ length }) => length === 1);
  return isOneEach ? [named[0][0], named[1][0]] : undefined;
}

/** The systems that some rows name. */
export function systemsIn(
  { codes, values }: Labels,
  { start, end }: Pick<ReadFile, "start" | "end">,
): string[] {
  const isUsed = new Uint8Array(values.length);
  for (let row = start; row < end; row++) isUsed[codes[row]] = 1;
  return values.filter((value, code) => value !== null && isUsed[code]).map(String);
}

/** `old.csv` is `old`; of `old/results.csv` and `new/results.csv`, the folder tells them apart. */
function nameOfPath(path: string, all: readonly { path: string }[]): string {
  // `old/.deepeval/.latest_test_run.json` is `old`.
  const shown = (file: string): string =>
    resolve(file).replace(/([/\\]\.(deepeval|latest_\w+\.json))+$/, "");
  const stem = (file: string): string =>
    basename(shown(file)).replace(
      /(\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx))?(\.gz)?$/i,
      "",
    );
  const withFolder = (file: string): string => `${basename(dirname(shown(file)))}/${stem(file)}`;
  const spell = [stem, withFolder, basename].find((spell) =>
    all.every((other) => other.path === path || spell(other.path) !== spell(path))
  );
  return spell?.(path) ?? path;
}
