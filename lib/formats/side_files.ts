import { basename, relative } from "node:path";
import { listOf, ParityError } from "../core/error.ts";
import { count } from "../core/format.ts";
import { type Notice, notice, noticeText, option } from "../core/notice.ts";
import type { FrameBuilder } from "../table/build/frame_builder.ts";
import { missingColumn } from "../table/header.ts";
import { readInto } from "./read_file.ts";
import type { LogFacts, Target } from "./target.ts";

/** A file in a folder of results that holds none, and what reading it alone would have said. */
export interface SideFile {
  path: string;
  refusal: ParityError;
  rows: number;
}

const SIDE_NAME =
  /(^|[^a-z])(summary|totals?|metrics|stats|aggregated?|config|meta(data)?|manifest|pred(iction)?s|leaderboard)([^a-z]|$)/i;

/**
 * Reads a file that was found in a folder, unless it is a side file: one with no rows, or with
 * neither ids nor scores. A table that lacks just one may be results with a misnamed column, so it
 * is passed over only if it has one row or a name such as `summary`.
 */
export async function readUnlessSideFile(
  builder: FrameBuilder,
  path: string,
  settings: Partial<Target>,
): Promise<{ log?: LogFacts; side?: SideFile }> {
  let table: { header: readonly string[]; absent: string[]; rows: number } | undefined;
  const divert: Target["divert"] = (header) => {
    const absent = builder.schema.required.filter((name) =>
      !builder.finds(name, header) && !(name === "score" && settings.options?.wide)
    );
    const own = table ??= { header, absent, rows: 0 };
    return own.absent.length === 0 ? undefined : (rows) => void (own.rows += rows.length);
  };
  const rowsBefore = builder.length;
  try {
    return { log: await readInto(builder, path, { ...settings, divert }) };
  } catch (error) {
    if (!(error instanceof ParityError) || builder.length > rowsBefore) throw error;
    const isNamedSo = SIDE_NAME.test(basename(path));
    if (!table?.absent.length) {
      if (error.values.hasNoTable || (isNamedSo && error.code === "missing_column")) {
        return { side: { path, refusal: error, rows: 0 } };
      }
      throw error;
    }
    const { header, absent, rows } = table;
    const refusal = missingColumn(path, absent[0], header);
    if (absent.length > 1 || rows <= 1 || isNamedSo) return { side: { path, refusal, rows } };
    throw new ParityError(
      "missing_column",
      `${noticeText(refusal)} If it is the case table, give it as ${option("cases", path)}. If ` +
        "it holds no results, give the other files in place of their folder.",
      refusal.values,
    );
  }
}

/** Where a folder has only side files, the longest is most likely the results. */
export function likeliestRefusal(sides: readonly SideFile[]): ParityError {
  return sides.reduce((longest, side) => side.rows > longest.rows ? side : longest).refusal;
}

/** Says which files of a folder were passed over. */
export function sideFilesWarning(folder: string, sides: readonly SideFile[]): Notice {
  const names = sides.map(({ path }) => relative(folder, path));
  const text = `${basename(folder)}: passed over ${count(names.length, "file")} with no score ` +
    `for each case: ${listOf(names, 4)}.`;
  return notice("side_files", text, { files: names.length });
}
