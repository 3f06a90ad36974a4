import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { readTrials, renderReport, reportServer } from "../../lib/mod.ts";
import { launchChromium } from "../chromium.ts";
import { markdownTable } from "../measured_page.ts";
import { writeStudy } from "./inputs.ts";
import { medianTime, timeCall } from "./timing.ts";

const REPORTS = 100;

/** The slowest of 100 slider moves, each to a finished layout, in milliseconds. */
const DRAG = `(() => {
  const slider = document.querySelector("input[name=margin]");
  return Math.max(...Array.from({ length: 100 }, (_, i) => {
    const start = performance.now();
    slider.value = 0.01 + i / 500;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    document.querySelector("[data-part=curve] svg").getBoundingClientRect();
    return performance.now() - start;
  }));
})()`;

/** The slowest of some steps, filters and searches in the case explorer, in milliseconds. */
const EXPLORE = `(() => {
  const find = (selector) => document.querySelector(selector);
  const search = (i) => {
    find("[type=search]").value = "case-" + i;
    find("[type=search]").dispatchEvent(new Event("input", { bubbles: true }));
  };
  const actions = [
    () => find("[name=step][value='1']").click(),
    (i) => find("[name=outcome][value='" + i % 2 + "']").click(),
    search,
  ];
  return Math.max(...actions.flatMap((action) => Array.from({ length: 10 }, (_, i) => {
    const start = performance.now();
    action(i);
    document.body.getBoundingClientRect();
    return performance.now() - start;
  })));
})()`;

/** The server over loopback, and a report in Chromium. */
export async function pages(folder: string): Promise<string> {
  await using browser = await launchChromium();
  const rows = [];
  for (const size of [720, 1e5, 1e6]) {
    const reports = join(folder, `${size}`);
    const report = renderReport(await readTrials(await writeStudy(reports, { rows: size })));
    for (let i = 0; i < REPORTS; i++) await Deno.writeTextFile(join(reports, `${i}.html`), report);

    await using server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      reportServer(reports).fetch,
    );
    const get = (path: string): Promise<number> =>
      timeCall(async () => (await fetch(`http://127.0.0.1:${server.addr.port}${path}`)).bytes());
    const times = [await get("/")];
    for (const path of ["/", "/history", "/reports/0.html", "/reports/0.json"]) {
      times.push(await medianTime(9, () => get(path)));
    }

    const page = await browser.newPage();
    times.push(
      await timeCall(() => page.goto(pathToFileURL(join(reports, "0.html")).href)),
      await page.evaluate<number>(EXPLORE) / 1000,
    );
    await page.click("#size summary");
    times.push(await page.evaluate<number>(DRAG) / 1000);
    rows.push([size.toLocaleString("en"), ...times.map((time) => (1000 * time).toFixed(0))]);
  }
  return markdownTable([
    "Milliseconds, by rows",
    "Index, first",
    "Index, later",
    "History",
    "Report",
    "JSON",
    "Opens in Chromium",
    "Slowest click on a case",
    "Slowest slider move",
  ], rows);
}
