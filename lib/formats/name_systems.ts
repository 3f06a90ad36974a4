import { parse } from "node:path";
import { listOf, ParityError } from "../core/error.ts";
import { Labels } from "../trials/columns.ts";
import { type Frame, labelsOf } from "../trials/frame.ts";
import { missingColumn } from "../trials/header.ts";
import type { Input } from "./inputs.ts";

/** An input, and the rows of the frame that came from it. */
export interface ReadInput extends Input {
  start: number;
  end: number;
}

/**
 * Gives each input's rows their system: the user's NAME, else the file's own column, else, among
 * several files, the file's name. Returns the systems of two inputs that hold one each.
 */
export function nameSystems(
  frame: Frame,
  inputs: readonly ReadInput[],
  headers: Iterable<string>,
): [string, string] | undefined {
  const column = labelsOf(frame, "system") ??
    new Labels("system", new Int32Array(frame.length), [null]);
  const { codes, values } = column;
  frame.columns.set("system", column);

  const named = inputs.map(({ path, system, start, end }) => {
    const isUsed = new Uint8Array(values.length);
    for (let row = start; row < end; row++) isUsed[codes[row]] = 1;
    const found = values.filter((value, code) => value !== null && isUsed[code]).map(String);
    if (system === undefined && found.length > 0) return found;
    if (system === undefined && inputs.length === 1) {
      const { message } = missingColumn(path, "system", [...headers]);
      throw new ParityError(`${message} If all its rows are of one system, write NAME=${path}.`);
    }
    if (found.length > 1) {
      throw new ParityError(
        `${system}=${path} names one system, but the file holds ${found.length}: ` +
          `${listOf(found)}. Drop the name, and choose with --incumbent and --candidate.`,
      );
    }
    const name = system ?? nameOfFile(path, inputs);
    codes.fill(values.includes(name) ? values.indexOf(name) : values.push(name) - 1, start, end);
    return [name];
  });
  const isOneEach = named.length === 2 && named.every(({ length }) => length === 1);
  return isOneEach ? [named[0][0], named[1][0]] : undefined;
}

/** `old.csv` is `old`; of `old/results.csv` and `new/results.csv`, the folder tells them apart. */
function nameOfFile(path: string, inputs: readonly Input[]): string {
  const stem = (file: string): string => parse(file).name;
  const withFolder = (file: string): string => `${parse(parse(file).dir).base}/${stem(file)}`;
  const spell = [stem, withFolder].find((spell) =>
    inputs.every((other) => other.path === path || spell(other.path) !== spell(path))
  );
  return spell?.(path) ?? path;
}
