import { type Context, Hono } from "hono";
import { ParityError } from "../core/error.ts";
import { checkOptions, optionNames } from "../core/options.ts";
import { runHistory } from "../history/history.ts";
import type { HistoryResult } from "../results/history.ts";
import { contentSecurityPolicy } from "../views/html/page.ts";
import { type Access, checkHost, checkToken, isLoopback } from "./access.ts";
import { indexPage } from "./index_page.ts";
import { ReportFolder } from "./report_folder.ts";

/**
 * A read-only app over a folder of reports: an index at `/`, the runs at `/history` and
 * `/history.json`, and each report at `/reports/NAME.html` and `/reports/NAME.json`. It serves
 * nothing else from the folder.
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
  if (!isLoopback(access.host ?? "127.0.0.1") && !access.token) {
    throw new ParityError("missing_option", `Sharing reports on ${access.host} needs a token.`);
  }
  const reports = new ReportFolder(folder);
  const policy = (scriptHash?: string): string =>
    `${contentSecurityPolicy(scriptHash)}; frame-ancestors 'none'`;
  const app = new Hono();

  app.use(async (context, next) => {
    context.header("Content-Security-Policy", policy());
    context.header("X-Content-Type-Options", "nosniff");
    context.header("Referrer-Policy", "no-referrer");
    context.header("Cross-Origin-Resource-Policy", "same-origin");
    context.header("Cache-Control", "no-store");
    if (["GET", "HEAD"].includes(context.req.method)) return await next();
    return context.text("This server is read-only.", 405, { Allow: "GET, HEAD" });
  });
  app.use(checkHost(access), checkToken(access));

  const pageOf = (context: Context): number => Number(context.req.query("page") ?? 1);
  const history = async (context: Context): Promise<HistoryResult> =>
    runHistory(await reports.list(), { page: pageOf(context) });
  app.onError((error, context) => {
    if (error instanceof ParityError) return context.text("There is no such page.", 404);
    console.error(error);
    return context.text("This page could not be made.", 500);
  });

  app.get("/", async (context) => context.html(indexPage(await reports.list(), pageOf(context))));
  app.get("/history.json", async (context) => context.json(await history(context)));
  app.get("/history", async (context) => {
    const { historyPage } = await import("./history_page.ts"); // loads Plot
    return context.html(historyPage(await history(context)));
  });
  app.get("/reports/:file{.+}", async (context) => {
    const [, name, extension] = context.req.param("file").match(/^(.+)\.(html|json)$/s) ?? [];
    const report = name === undefined ? undefined : await reports.open(name);
    if (!report) return context.text("There is no such report.", 404);
    if (extension === "json") {
      return context.body(report.json, 200, { "Content-Type": "application/json" });
    }
    context.header("Content-Security-Policy", policy(report.scriptHash));
    return context.html(report.page);
  });
  return app;
}
