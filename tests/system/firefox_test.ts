import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { pairedVariance, readTrials, renderReport, sizeHoldout } from "../../lib/mod.ts";
import { folder, ROOT } from "../support.ts";
import { launchFirefox } from "./browser.ts";

Deno.test("in Firefox a report is drawn, fits a phone, and its sliders follow the keys", async () => {
  const trials = await readTrials(join(ROOT, "data/support-triage/development.csv"));
  const options = { incumbent: "large", reviewRate: 40 };
  await using dir = await folder({ "report.html": renderReport(trials, options) });
  await using browser = await launchFirefox();
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.setViewport({ width: 1200, height: 800 });
  await page.goto(pathToFileURL(dir.path("report.html")).href);
  await page.$$eval("details", (all) => all.forEach((details) => details.open = true));

  const answer = await page.$eval(".answer", (element) => ({
    top: element.getBoundingClientRect().top,
    border: getComputedStyle(element).borderTopColor,
  }));
  ok(answer.top < 400);
  equal(answer.border, "rgb(133, 93, 0)", "the colour of an open result, by light-dark()");
  const heights = await page.$$eval(".wide svg", (all) => all.map((svg) => svg.clientHeight));
  ok(heights.length > 0 && heights.every((height) => height > 50), `${heights}`);

  const size = () => page.$eval("[data-part=families]", (part) => Number(part.textContent));
  const variance = pairedVariance(trials, options);
  const expected = (row, changes) => sizeHoldout({ variance, ...changes }).rows[row].families;
  equal(await size(), expected(0, {}));
  for (const name of ["margin", "power", "confidence", "row"]) {
    await page.focus(`[data-explorer] [name=${name}]`);
    await page.keyboard.press(name === "row" ? "ArrowDown" : "ArrowRight");
  }
  equal(await size(), expected(1, { margin: 0.051, power: 0.81, alpha: 0.049 }));
  ok(await page.$("[data-part=curve] svg polyline"));

  await page.setViewport({ width: 360, height: 740 });
  ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
  deepEqual(faults, []);
});
