import { dirname } from "node:path";
import { ParityError } from "../core/error.ts";
import { clearDrafts, draftPath, systemReason, writeWhole } from "../io/files.ts";
import { readCases } from "../formats/read_trials.ts";
import { withColumn } from "../formats/tables/with_column.ts";
import { columnName } from "../table/header.ts";

/**
 * Writes each row's partition into a cases file, and leaves every other cell as it was typed. The
 * new text is read back before it replaces the old.
 */
export async function writePartitions(
  path: string,
  partitions: readonly string[],
  column: Readonly<Record<string, string>> = {},
): Promise<void> {
  const before = await readCases(path, { column });
  const old = before.columnNames().includes("partition") ? before.array("partition") : [];
  const changes = partitions.map((partition, row) =>
    partition === (old[row] ?? "") ? undefined : partition
  );
  await clearDrafts(dirname(await Deno.realPath(path)));
  if (changes.every((change) => change === undefined)) return;

  const name = Object.entries(column).find(([ours]) => columnName(ours) === "partition")?.[1] ??
    "partition";
  const target = await Deno.realPath(path);
  const draft = draftPath(target);
  try {
    const bytes = await Deno.readFile(path);
    await writeWhole(
      draft,
      withColumn(
        new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes),
        name,
        changes,
      ),
    );
    const after = await readCases(draft, { column });
    const expected = (name: string): unknown =>
      name === "partition" ? partitions.map((value) => value || null) : before.array(name);
    const names = new Set([...before.columnNames(), "partition"]);
    if (
      ![...names].every((name) =>
        JSON.stringify(after.array(name)) === JSON.stringify(expected(name))
      )
    ) throw new Error("differs");
    await Deno.chmod(draft, (await Deno.stat(target)).mode! & 0o777).catch(() => {});
    await Deno.rename(draft, target);
  } catch (cause) {
    await Deno.remove(draft).catch(() => {});
    const reason = systemReason(cause instanceof ParityError ? cause.cause : cause);
    if (reason) {
      throw new ParityError("file_error", `${path} is left as it is: ${reason}.`, { path, cause });
    }
    throw new ParityError(
      "unsupported_format",
      `${path} is left as it is, because partitions can be written only into plain UTF-8 CSV or ` +
        "JSON Lines. Save the cases as one of those.",
      { path, cause },
    );
  }
}
