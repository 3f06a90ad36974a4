import { join } from "node:path";
import { integer } from "../../lib/core/format.ts";
import { markdownTable } from "../measured_page.ts";
import { type Format, TABLE_FORMATS, writeFormatFiles } from "./format_files.ts";
import { writeStudy } from "./inputs.ts";
import { medianTime, parity, seconds, timeProcess } from "./timing.ts";

const SIZES = [720, 1e5, 1e6];

/** Harness logs hold whole transcripts, so real ones never have a million rows. */
const LOGS: Format[] = ["inspect", "promptfoo"];

/** `parity compare` on the same trials in each format. */
export async function formats(folder: string): Promise<string> {
  const rows = new Map<string, string[]>();
  for (const size of SIZES) {
    const csv = await writeStudy(join(folder, `${size}`), { rows: size, design: [1, 3] });
    const files = await writeFormatFiles(csv, join(folder, `${size}`), [
      ...TABLE_FORMATS,
      ...size < 1e6 ? LOGS : [],
    ]);
    for (const [format, path] of Object.entries({ csv, ...files })) {
      const time = await medianTime(
        size < 1e6 ? 3 : 1,
        async () => (await timeProcess(parity("compare", path))).seconds,
      );
      rows.set(format, [...rows.get(format) ?? [format], seconds(time)]);
      console.error(rows.get(format)!.join("  "));
    }
  }
  return markdownTable(
    ["Seconds", "720 rows", "100,000", "A million"],
    [...rows.values()].map((row) => [...row, "–"].slice(0, 4)),
  );
}

/** How a report's time, memory and size grow from one million rows to ten. */
export async function growth(folder: string): Promise<string> {
  const rows = [];
  const shapes = ([[4, 3], [1, 1]] as [number, number][]).flatMap((design) =>
    [1e6, 1e7].map((rows) => ({ rows, design }))
  );
  for (const { rows: size, design } of shapes) {
    const trials = await writeStudy(folder, { rows: size, design });
    const out = join(folder, "report.html");
    const usage = await timeProcess(parity("report", trials, "--out", out));
    rows.push([
      `${size / 1e6} million`,
      integer(size / (2 * design[0] * design[1])),
      seconds(usage.seconds),
      usage.megabytes.toFixed(0),
      ((await Deno.stat(out)).size / 1024).toFixed(0),
    ]);
  }
  return markdownTable(["Rows", "Cases", "Seconds", "Peak MB", "Page, KB"], rows);
}
