/** The file of people's labels: a line of JSON for each, which is only ever added to. */

import { ParityError } from "../../core/error.ts";
import { readText, statIfExists, withFile } from "../../io/files.ts";
import type { HumanLabel } from "../../judges/labels/labels.ts";

const VERSION = 1;
const NEW_LINE = 10;

/** The name of the labels on results under development, which sit beside those. */
export const LABELS_FILE = "labels.jsonl";

/** The labels in a file, in the order in which they were given; none if there is no file. */
export async function readLabelLog(path: string): Promise<HumanLabel[]> {
  if (!await statIfExists(path)) return [];
  const lines = (await readText(path)).split("\n");
  return lines.flatMap((line, i) => {
    const label = parsed(line);
    // A last line that a kill cut short was never confirmed to its reviewer.
    if (line.trim() === "" || (!label && i === lines.length - 1)) return [];
    if (label?.version! > VERSION) {
      throw new ParityError(
        "later_release",
        `${path} is from a later release of Parity Kit. Upgrade to read it.`,
        { path },
      );
    }
    if (label?.version === VERSION && [label.review_id, label.reviewer].every(Boolean)) {
      return label;
    }
    throw new ParityError(
      "record_damaged",
      `${path}, line ${i + 1} is no label of parity review. Restore the file, or remove that line.`,
      { path },
    );
  });
}

/** Adds labels for good, before it returns. Several processes may add to one file. */
export function appendLabels(
  path: string,
  labels: readonly HumanLabel[],
  now: Date,
): Promise<void> {
  const date = now.toISOString();
  const lines = labels.map((label) => `${JSON.stringify({ version: VERSION, date, ...label })}\n`);
  return withFile(path, async () => {
    using file = await Deno.open(path, { create: true, append: true, write: true });
    await file.lock(true);
    const bytes = await Deno.readFile(path);
    const end = bytes.lastIndexOf(NEW_LINE) + 1;
    if (parsed(new TextDecoder().decode(bytes.subarray(end)))) lines.unshift("\n");
    else await file.truncate(end);
    await Deno.writeTextFile(path, lines.join(""), { append: true });
    await file.syncData();
  });
}

function parsed(line: string): HumanLabel & { version?: number } | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}
