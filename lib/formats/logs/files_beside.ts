/** The other files of a run that is saved as a folder. */

import { ParityError } from "../../core/error.ts";
import { byText } from "../../core/order.ts";
import { readText, statIfExists, withFile } from "../../io/files.ts";
import { requireShortRecord } from "../bytes/text_chunks.ts";
import { parseJson } from "../json/lines.ts";

/** The names in a folder, in order; none if there is no such folder. */
export async function namesIn(folder: string): Promise<string[]> {
  if (!(await statIfExists(folder))?.isDirectory) return [];
  const entries = await withFile(folder, () => Array.fromAsync(Deno.readDir(folder)));
  return entries.map(({ name }) => name).filter((name) => !name.startsWith(".")).sort(byText);
}

/** A file's text; `undefined` if there is no such file. */
export async function readTextIfExists(path: string): Promise<string | undefined> {
  const info = await statIfExists(path);
  if (!info?.isFile) return undefined;
  requireShortRecord({ length: info.size }, path, 1);
  return await readText(path);
}

/** A JSON file's value; `undefined` if there is no such file. */
export async function readJsonIfExists(path: string): Promise<unknown> {
  const text = await readTextIfExists(path);
  if (text === undefined) return undefined;
  const value = parseJson(text);
  if (value !== undefined) return value;
  throw new ParityError("malformed_file", `${path} is not valid JSON, or it is cut off.`, { path });
}
