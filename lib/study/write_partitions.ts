import { dirname } from "node:path";
import { ParityError } from "../core/error.ts";
import { readFrame } from "../formats/read_file.ts";
import { withColumn } from "../formats/tables/with_column.ts";
import { clearDrafts, draftPath, systemReason, writeWhole } from "../io/files.ts";
import type { Frame } from "../table/frame.ts";
import { columnName } from "../table/header.ts";
import { CASE_SCHEMA } from "../trials/schema/trial_schema.ts";

/**
 * Writes each row's partition into a cases file, and leaves every other cell as it was typed. The
 * new text is read back before it replaces the old. `asTyped` spares reading the file again.
 */
export async function writePartitions(
  path: string,
  partitions: readonly string[],
  { column = {}, asTyped }: { column?: Readonly<Record<string, string>>; asTyped?: Frame },
): Promise<void> {
  const read = async (path: string): Promise<Frame> =>
    (await readFrame([path], CASE_SCHEMA, { column })).frame;
  const before = asTyped ?? await read(path);
  const old = before.columns.get("partition");
  const changes = partitions.map((partition, row) =>
    partition === (old?.at(row) ?? "") ? undefined : partition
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
    const after = await read(draft);
    const isKept = (name: string): boolean => {
      const [own, earlier] = [after, before].map(({ columns }) => columns.get(name));
      return partitions.every((partition, row) =>
        own?.at(row) === (name === "partition" ? partition || null : earlier!.at(row))
      );
    };
    const isSame = after.length === before.length &&
      [...before.columns.keys(), "partition"].every(isKept);
    if (!isSame) throw new Error("differs");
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
