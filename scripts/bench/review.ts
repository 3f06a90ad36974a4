import { join } from "node:path";
import { integer } from "../../lib/core/format.ts";
import { reviewServer, toCsv } from "../../lib/mod.ts";
import { launchChromium } from "../chromium.ts";
import { markdownTable } from "../measured_page.ts";
import { median, timeCall } from "./timing.ts";

const LABELS = 30;

/** Accepts the answer on screen, and resolves to the milliseconds until the next is laid out. */
const LABEL = `new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    document.body.getBoundingClientRect();
    resolve(performance.now() - start);
  }).observe(document.querySelector("main"), { childList: true });
  document.querySelector("[aria-keyshortcuts=a]").click();
})`;

/** The review page in Chromium, on results whose answers differ on one case in five. */
export async function reviewPage(folder: string): Promise<string> {
  await using browser = await launchChromium();
  const rows = [];
  for (const cases of [360, 5000, 50_000]) {
    const results = join(folder, `${cases}.csv`);
    await Deno.writeTextFile(results, toCsv(answers(cases)));
    const start = performance.now();
    const { fetch } = await reviewServer(results, { incumbent: "incumbent" });
    await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, fetch);
    const ready = performance.now() - start;
    const page = await browser.newPage();
    const opens = await timeCall(() =>
      page.goto(`http://127.0.0.1:${server.addr.port}/?reviewer=bench`)
    );
    const times = [];
    for (let i = 0; i < LABELS; i++) times.push(await page.evaluate<number>(LABEL));
    await page.close();
    const figures = [ready + 1000 * opens, median(times), Math.max(...times)];
    rows.push([integer(cases), ...figures.map((time) => time.toFixed(0))]);
  }
  return markdownTable(["Milliseconds, by cases", "First case", "Median label", "Slowest"], rows);
}

function answers(cases: number): object[] {
  return Array.from({ length: cases }, (_, c) =>
    ["incumbent", "candidate"].map((system, s) => ({
      case_id: `case-${c}`,
      system,
      input: `Request ${c}. ${"Some more of it. ".repeat(20)}`,
      output: `Answer ${c}${c % 5 ? "" : ` in ${2 + s} steps`}. ${"And so on. ".repeat(40)}`,
    }))).flat();
}
