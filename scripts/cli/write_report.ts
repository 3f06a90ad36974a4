import { ParityError } from "../../lib/core/error.ts";
import { readText, statIfExists, writeWhole } from "../../lib/io/files.ts";
import type { AnyResult, ReportData } from "../../lib/results/report.ts";

/** Refuses to write over a file unless it starts or reads like what is about to be written. */
export async function requireReplaceable(
  path: string,
  isOurs: (text: string) => boolean,
  what = "an earlier report",
): Promise<void> {
  if (!(await statIfExists(path))?.size || isOurs(await readText(path))) return;
  throw new ParityError(
    "file_exists",
    `${path} exists and is not ${what}, so it is left as it is. Choose another name.`,
    { path },
  );
}

/** Writes a report of one result, if `--out` asks for one. */
export async function reportIfAsked(
  result: AnyResult,
  flags: { out?: string; title?: string },
): Promise<void> {
  if (flags.out === undefined) return;
  const { reportData } = await import("../../lib/views/html/report.ts");
  await writeReport(flags.out, reportData([result], flags));
}

/** Writes a report as a page or, if the name ends in .json, as its JSON. */
export async function writeReport(path: string, data: ReportData): Promise<void> {
  await requireReplaceable(path, (text) => text.includes('"parity-report"'));
  if (/\.json$/i.test(path)) return await writeWhole(path, `${JSON.stringify(data, null, 2)}\n`);
  const { reportHtml } = await import("../../lib/views/html/report.ts");
  await writeWhole(path, reportHtml(data, "terminal"));
}
