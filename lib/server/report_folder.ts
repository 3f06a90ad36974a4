import { join } from "node:path";
import * as z from "zod";
import { ParityError } from "../core/error.ts";
import { byText } from "../core/order.ts";
import { statIfExists } from "../io/files.ts";
import { embeddedReport, type ReportData } from "../results/report.ts";

/** A report in the served folder. */
export interface SavedReport {
  /** Within the folder, with forward slashes and without `.html`. */
  name: string;
  page: string;
  /** The embedded JSON, as text and parsed. */
  json: string;
  data: ReportData;
  scriptHash: string | undefined;
}

/** A report's name and JSON. */
export type ListedReport = Pick<SavedReport, "name" | "data">;

const DEEPEST_FOLDER = 4;
const LARGEST_REPORT = 256 * 2 ** 20;

/** What the index reads of a report. A page that lacks any of it is not listed or served. */
const LISTED = z.object({
  format: z.literal("parity-report"),
  created: z.string().refine((date) => !Number.isNaN(Date.parse(date))),
  answer: z.object({
    ...{ title: z.string(), label: z.string(), headline: z.string(), tone: z.string() },
    figures: z.array(z.object({ label: z.string(), value: z.string() })),
  }),
  results: z.array(z.unknown()),
});

/** Refuses a path that is not a folder. */
export async function requireFolder(path: string): Promise<void> {
  if ((await statIfExists(path))?.isDirectory) return;
  throw new ParityError(
    "file_error",
    `${path} is not a folder. Give the folder that holds the reports.`,
    { path },
  );
}

/**
 * The name and JSON of every report page in a folder and its subfolders, newest first.
 *
 * ```ts
 * import { analyse, readReports, readTrials, renderReport } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * const folder = await Deno.makeTempDir();
 * const page = renderReport(analyse(trials, { incumbent: "large" }));
 * await Deno.writeTextFile(`${folder}/first.html`, page);
 * console.log((await readReports(folder)).map(({ name }) => name));
 * ```
 */
export async function readReports(folder: string): Promise<ListedReport[]> {
  await requireFolder(folder);
  return await new ReportFolder(folder).list();
}

/**
 * The reports under a folder. Hidden files, links and pages that the kit did not write are not
 * seen.
 */
export class ReportFolder {
  #root: string;
  #read = new Map<string, { stamp: string; data: ReportData | undefined }>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Every report's name and data, newest first. A file is read again only when it has changed. */
  async list(): Promise<ListedReport[]> {
    const reports = [];
    for await (const name of this.#names("", 0)) {
      const info = await Deno.lstat(join(this.#root, `${name}.html`)).catch(() => undefined);
      const stamp = `${info?.mtime?.getTime()} ${info?.size}`;
      if (this.#read.get(name)?.stamp !== stamp) {
        this.#read.set(name, { stamp, data: (await this.open(name))?.data });
      }
      const { data } = this.#read.get(name)!;
      if (data) reports.push({ name, data });
    }
    const listed = new Set(reports.map(({ name }) => name));
    for (const [name, { data }] of this.#read) {
      if (data && !listed.has(name)) this.#read.delete(name);
    }
    return reports.sort((a, b) =>
      Date.parse(b.data.created) - Date.parse(a.data.created) || byText(b.name, a.name)
    );
  }

  /** One report; `undefined` for any name that `list` would not give. */
  async open(name: string): Promise<SavedReport | undefined> {
    const steps = name.split("/");
    if (steps.length > DEEPEST_FOLDER + 1 || !steps.every(isVisible)) return undefined;
    try {
      const path = join(await Deno.realPath(this.#root), `${name}.html`);
      const info = await Deno.stat(path);
      if (await Deno.realPath(path) !== path || !info.isFile || info.size > LARGEST_REPORT) {
        return undefined;
      }
      return parseReport(name, await Deno.readTextFile(path));
    } catch {
      return undefined; // gone, unreadable or damaged: not a report
    }
  }

  async *#names(folder: string, depth: number): AsyncGenerator<string> {
    const entries = await Array.fromAsync(Deno.readDir(join(this.#root, folder))).catch(() => []);
    for (const { name, isFile, isDirectory } of entries.filter(({ name }) => isVisible(name))) {
      if (isFile && name.endsWith(".html")) yield folder + name.slice(0, -".html".length);
      if (isDirectory && depth < DEEPEST_FOLDER) yield* this.#names(`${folder}${name}/`, depth + 1);
    }
  }
}

function isVisible(name: string): boolean {
  return /^[^.\\\0][^\\\0]*$/.test(name) && name !== "node_modules";
}

function parseReport(name: string, page: string): SavedReport | undefined {
  const embedded = embeddedReport(page);
  if (!embedded || !LISTED.safeParse(embedded.data).success) return undefined;
  const scriptHash = page.match(/script-src 'sha256-([\w+/=]{44})'/)?.[1];
  return { name, page, ...embedded, scriptHash };
}
