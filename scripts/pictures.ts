// Retakes the manual's screenshots, from a temporary copy of the synthetic data. Needs Chromium.
import { cp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { reviewServer } from "../lib/mod.ts";
import { launchChromium } from "./chromium.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const WIDTH = 1100;
const MOST_BYTES = 150_000;

const scratch = await Deno.makeTempDir();
const browser = await launchChromium();

/** Runs a file of scripts/ in the scratch folder. The arguments are split at spaces. */
async function run(script: string, args = ""): Promise<void> {
  const deno = ["run", "-A", "--config", join(ROOT, "deno.json"), join(ROOT, "scripts", script)];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: [...deno, ...args.split(" ").filter(Boolean)],
    cwd: scratch,
  }).output();
  if (!success) throw new Error(`${script} ${args}\n${new TextDecoder().decode(stderr)}`);
}

const fileUrl = (path: string): string => pathToFileURL(join(scratch, path)).href;

interface Shot {
  /** Of the window, in pixels. */
  height: number;
  /** What to do on the page first. */
  prepare?(page: Page): Promise<unknown>;
}

/** Saves a window on `url` as docs/NAME.png. */
async function shoot(name: string, url: string, { height, prepare }: Shot): Promise<void> {
  const page = await browser.newPage({ viewport: { width: WIDTH, height } });
  await page.goto(url);
  await prepare?.(page);
  const { length } = await page.screenshot({ path: join(ROOT, "docs", `${name}.png`) });
  await page.close();
  console.log(`docs/${name}.png: ${Math.round(length / 1000)} KB`);
  if (length > MOST_BYTES) throw new Error(`docs/${name}.png is over ${MOST_BYTES} bytes.`);
}

const showCases = (page: Page): Promise<void> =>
  page.locator("#cases").evaluate((section) => section.scrollIntoView({ behavior: "instant" }));

/** Labels the cases that have one answer, until a case with two comes up. */
async function showTwoAnswers(page: Page): Promise<void> {
  while (await page.getByText("Answer 2").count() === 0) {
    const before = await page.innerText("body");
    await page.keyboard.press("a");
    await page.waitForFunction((text) => (document.body?.innerText ?? text) !== text, before);
    await page.waitForLoadState();
  }
}

async function shootReports(): Promise<void> {
  await run("demo.ts");
  await shoot("report", fileUrl("out/demo/development.html"), { height: 700 });

  const receipts = "out/demo/receipts";
  const receipt = (await readdir(join(scratch, receipts))).find((name) => name.endsWith(".html"));
  await shoot("guides/receipt", fileUrl(`${receipts}/${receipt}`), { height: 620 });

  await run(
    "parity.ts",
    "report data/candidates/trials.csv --incumbent large --candidate small " +
      "--prices data/candidates/prices.yaml --volume 200000",
  );
  await shoot("guides/compare", fileUrl("parity-report.html"), { height: 606 });

  await run("parity.ts", "run data/runner/run.yaml --evidence");
  await run(
    "parity.ts",
    "report data/runner/out/run/trials.csv --incumbent large --candidate small --evidence",
  );
  await shoot("guides/why", fileUrl("parity-report.html"), { height: 820, prepare: showCases });

  await run("demo_run.ts");
  await shoot("guides/agent", fileUrl("out/demo-run/out/first.html"), {
    height: 820,
    prepare: showCases,
  });
}

async function shootReview(): Promise<void> {
  const app = await reviewServer(join(scratch, "data/review/answers.csv"), { incumbent: "large" });
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, app.fetch);
  await shoot("review", `http://127.0.0.1:${server.addr.port}/?reviewer=example`, {
    height: 440,
    prepare: showTwoAnswers,
  });
}

try {
  await cp(join(ROOT, "data"), join(scratch, "data"), { recursive: true });
  await shootReports();
  await shootReview();
} finally {
  await browser.close();
  await rm(scratch, { recursive: true });
}
