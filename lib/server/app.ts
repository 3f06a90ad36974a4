import type { Context } from "hono";
import { ParityError } from "../core/error.ts";
import { checkOptions, optionNames } from "../core/options.ts";
import { runHistory } from "../history/history.ts";
import type { HistoryResult } from "../results/history.ts";
import { pendingExpiry } from "../results/receipt.ts";
import { hasExpired } from "../views/gate/expiry.ts";
import { asServed } from "../views/html/served.ts";
import { type Access, guardedApp, servedPolicy } from "./access.ts";
import { indexPage } from "./index_page.ts";
import { receiptFiles, receiptFilesPage } from "./receipt_files.ts";
import { ReportFolder } from "./report_folder.ts";
import { notFoundPage, receiptUrl } from "./site.ts";

/**
 * A read-only app over a folder of reports: an index at `/`, the runs at `/history` and
 * `/history.json`, each report at `/reports/NAME.html` and `/reports/NAME.json`, and a receipt's
 * files at `/receipts/NAME`. It serves nothing else from the folder.
 *
 * ```ts
 * import { reportServer } from "@parity-kit/parity";
 *
 * const server = reportServer(await Deno.makeTempDir()); // Give it to Deno.serve.
 * console.log((await server.fetch(new Request("http://localhost/"))).status); // 200
 * ```
 */
export function reportServer(
  folder: string,
  access: Access = {},
): { fetch(request: Request): Response | Promise<Response> } {
  checkOptions("reportServer", access, optionNames<Access>()("host", "token"));
  const app = guardedApp(access, { hasForm: true });
  const reports = new ReportFolder(folder);
  app.use(async (context, next) => {
    if (["GET", "HEAD"].includes(context.req.method)) return await next();
    return context.text("This server is read-only.", 405, { Allow: "GET, HEAD" });
  });

  const pageOf = (context: Context): number => Number(context.req.query("page") ?? 1);
  const history = async (context: Context): Promise<HistoryResult> =>
    runHistory(await reports.list(), { page: pageOf(context) });
  const notFound = async (context: Context): Promise<Response> => {
    const names = (await reports.list()).map(({ name }) => name);
    return context.html(notFoundPage(context.req.path, names), 404);
  };
  app.notFound(notFound);
  app.onError((error, context) => {
    if (error instanceof ParityError) return notFound(context);
    console.error(error);
    return context.text("This page could not be made.", 500);
  });

  app.get("/", async (context) => {
    const search = context.req.query("q")?.trim() ?? "";
    const options = { page: pageOf(context), search, now: new Date() };
    return context.html(indexPage(await reports.list(), options));
  });
  app.get("/history.json", async (context) => context.json(await history(context)));
  app.get("/history", async (context) => {
    const { historyPage } = await import("./history_page.ts"); // loads Plot
    return context.html(historyPage(await history(context)));
  });
  app.get("/reports/:file{.+}", async (context) => {
    const [, name, extension] = context.req.param("file").match(/^(.+)\.(html|json)$/s) ?? [];
    const report = name === undefined ? undefined : await reports.open(name);
    if (!report) return notFound(context);
    if (extension === "json") return context.json(report.data);
    context.header("Content-Security-Policy", servedPolicy({ scriptHash: report.scriptHash }));
    const expires = pendingExpiry(report.data);
    return context.html(asServed(report.page, {
      receiptUrl: report.receipt && receiptUrl(name),
      isExpired: expires !== undefined && hasExpired(expires, new Date()),
    }));
  });
  app.get("/receipts/:name{.+}", async (context) => {
    const report = await reports.open(context.req.param("name"));
    if (!report?.receipt) return notFound(context);
    const files = receiptFiles(report.receipt, report.page);
    const wanted = context.req.query("file");
    if (!wanted) return context.html(receiptFilesPage(report.name, report.receipt, files));
    const download = files.find(({ file }) => file === wanted);
    if (!download) return notFound(context);
    return context.body(download.content as Uint8Array<ArrayBuffer>, 200, {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": `attachment; filename="${download.file}"`,
    });
  });
  return app;
}
