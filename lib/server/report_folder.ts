import { join } from "node:path";
import * as z from "zod";
import { ParityError } from "../core/error.ts";
import { byText } from "../core/order.ts";
import { ROLES } from "../gate/contract/contract.ts";
import { statIfExists } from "../io/files.ts";
import { namedReceipt } from "../results/receipt.ts";
import { embeddedReport, type ReportData } from "../results/report.ts";
import { signaturePath } from "../study/verify/signatures.ts";
import type { ServedReceipt } from "./receipt_files.ts";

/** A report in the served folder. */
export interface SavedReport {
  /** Within the folder, with forward slashes and without `.html`. */
  name: string;
  page: string;
  data: ReportData;
  scriptHash: string | undefined;
  receipt?: ServedReceipt;
}

/** A report's name and JSON, less the receipt that it may carry. */
export interface ListedReport extends Pick<SavedReport, "name" | "data"> {
  hasReceipt: boolean;
}

/** A report that has been read. A receipt's page is drawn only when it is asked for. */
interface Loaded extends Pick<SavedReport, "data" | "receipt"> {
  page(): string;
}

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
 * seen. A receipt's report is made again from the receipt, with the signatures that it has today.
 */
export class ReportFolder {
  #root: string;
  #listed = new Map<string, { stamp: string; report: ListedReport | undefined }>();
  #lastOpened: { stamp: string; report: SavedReport } | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  /** Every report's name and data, newest first. A file is read again only when it has changed. */
  async list(): Promise<ListedReport[]> {
    const known = this.#listed;
    const listed: typeof known = new Map();
    for await (const name of this.#names("", 0)) {
      const earlier = known.get(name);
      const stamp = await this.#stamp(name, earlier?.report?.hasReceipt ?? true);
      const report = earlier?.stamp === stamp ? earlier.report : await this.#summary(name);
      const isPlain = report?.hasReceipt === false;
      listed.set(name, { stamp: isPlain ? stamp.split("\n")[0] : stamp, report });
    }
    this.#listed = listed;
    return [...listed.values()].flatMap(({ report }) => report ?? []).sort((a, b) =>
      Date.parse(b.data.created) - Date.parse(a.data.created) || byText(b.name, a.name)
    );
  }

  /** One report; `undefined` for any name that `list` would not give. */
  async open(name: string): Promise<SavedReport | undefined> {
    const steps = name.split("/");
    if (steps.length > DEEPEST_FOLDER + 1 || !steps.every(isVisible)) return undefined;
    const stamp = await this.#stamp(name, true);
    const last = this.#lastOpened;
    if (last?.report.name === name && last.stamp === stamp) return last.report;
    const loaded = await this.#load(name);
    if (!loaded) return undefined;
    const page = loaded.page();
    const scriptHash = page.match(/script-src 'sha256-([\w+/=]{44})'/)?.[1];
    const report = { ...loaded, name, page, scriptHash };
    this.#lastOpened = { stamp, report };
    return report;
  }

  /** What changes when a page does: a line for it, and one for each signature's file. */
  async #stamp(name: string, withSignatures: boolean): Promise<string> {
    const page = join(this.#root, `${name}.html`);
    const signatures = withSignatures ? ROLES.map((role) => signaturePath(page, role)) : [];
    const infos = await Promise.all(
      [page, ...signatures].map((path) => Deno.lstat(path).catch(() => undefined)),
    );
    return infos.map((info) => `${info?.mtime?.getTime()} ${info?.size}`).join("\n");
  }

  async #summary(name: string): Promise<ListedReport | undefined> {
    const loaded = await this.#load(name);
    if (!loaded) return undefined;
    const { receipt: _, ...data } = loaded.data;
    return { name, data, hasReceipt: loaded.receipt !== undefined };
  }

  async #load(name: string): Promise<Loaded | undefined> {
    try {
      const path = join(await Deno.realPath(this.#root), `${name}.html`);
      const info = await Deno.stat(path);
      if (await Deno.realPath(path) !== path || !info.isFile || info.size > LARGEST_REPORT) {
        return undefined;
      }
      const page = await Deno.readTextFile(path);
      const data = embeddedReport(page);
      if (!data || !LISTED.safeParse(data).success) return undefined;
      const saved = { data, page: () => page };
      if (!data.receipt && !namedReceipt(data)) return saved;
      const { currentReceipt } = await import("./current_receipt.ts"); // loads Plot
      return await currentReceipt(path, data) ?? saved;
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
