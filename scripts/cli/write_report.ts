import { ParityError } from "../../lib/core/error.ts";
import { resolveInputs } from "../../lib/formats/inputs.ts";
import { readText, statIfExists, writeWhole } from "../../lib/io/files.ts";
import { type AnyResult, embeddedReport, type ReportData } from "../../lib/results/report.ts";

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
  inputs: readonly string[] = [],
): Promise<void> {
  if (flags.out === undefined) return;
  const { reportData } = await import("../../lib/views/html/report.ts");
  await writeReport(flags.out, reportData([result], flags), inputs);
}

/**
 * Writes a report as a page or, if the name ends in .json, as its JSON. `inputs` are the files of
 * trials that it is on.
 */
export async function writeReport(
  path: string,
  report: ReportData,
  inputs: readonly string[] = [],
): Promise<void> {
  await requireReplaceable(path, (text) => text.includes('"parity-report"'));
  const earlier = await statIfExists(path) && embeddedReport(await readText(path));
  if (earlier?.receipt) {
    throw new ParityError(
      "file_exists",
      `${path} is the page of a receipt, so it is left as it is. Choose another name.`,
      { path },
    );
  }
  const data = { ...report, ranAt: report.ranAt ?? await firstKnown(report, earlier, inputs) };
  if (/\.json$/i.test(path)) return await writeWhole(path, `${JSON.stringify(data, null, 2)}\n`);
  const { reportHtml } = await import("../../lib/views/html/report.ts");
  await writeWhole(path, reportHtml(data, "terminal"));
}

/** When data with no timestamps were first there: in their files, or in the page being replaced. */
async function firstKnown(
  report: ReportData,
  earlier: ReportData | undefined,
  inputs: readonly string[],
): Promise<string | undefined> {
  const files = inputs.length > 0
    ? (await resolveInputs(inputs)).flatMap(({ files }) => files)
    : [];
  const modified = await Promise.all(
    files.map(async (file) => (await statIfExists(file))?.mtime?.toISOString()),
  );
  const written = earlier && isSameRun(earlier, report) && (earlier.ranAt ?? earlier.created);
  return [modified.filter(Boolean).sort().at(-1), written || undefined].sort()[0];
}

function isSameRun(a: ReportData, b: ReportData): boolean {
  return a.run?.scoresHash && b.run?.scoresHash
    ? a.run.scoresHash === b.run.scoresHash
    : JSON.stringify(a.results[0]?.rows) === JSON.stringify(b.results[0].rows);
}
