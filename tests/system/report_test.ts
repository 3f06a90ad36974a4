import { deepEqual, equal, ok } from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { freeze, gate, readTrials, renderReport, sizeHoldout, trialsFrom } from "../../lib/mod.ts";
import { folder, has, near, pairedRows, parityProcess, ROOT } from "../support.ts";
import { launchChromium, seriousFindings } from "./browser.ts";
import { run } from "./processes.ts";

const STUDY = join(ROOT, "data/support-triage");
const report = renderReport(await readTrials(join(STUDY, "development.csv")), {
  incumbent: "large",
  reviewRate: 40,
});

/** Opens a page, and collects its errors and whatever it asks of the network. */
async function open(browser, address, options = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  const url = address.startsWith("http") ? address : pathToFileURL(address).href;
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on(
    "request",
    (request) =>
      /^http/.test(request.url()) && !request.url().startsWith(new URL(url).origin) &&
      faults.push(request.url()),
  );
  await page.goto(url);
  return { page, faults };
}

Deno.test("reports fit a phone, and have no serious accessibility finding in light or dark", async () => {
  await using dir = await folder({ "report.html": report });
  await cp(STUDY, dir.path("study"), { recursive: true });
  await freeze(dir.path("study"));
  const decision = await gate(dir.path("study"), dir.path("study/holdout.csv"));
  await using browser = await launchChromium();
  for (const file of [dir.path("report.html"), decision.report]) {
    for (const [width, colorScheme] of [[1200, "light"], [360, "dark"]]) {
      const { page, faults } = await open(browser, file, {
        viewport: { width, height: 740 },
        colorScheme,
      });
      await page.evaluate("dispatchEvent(new Event('beforeprint'))"); // opens every detail
      deepEqual([...await seriousFindings(page), ...faults], []);
      equal(await page.evaluate("document.documentElement.scrollWidth"), width);
      const verdict = await page.locator(".verdict").boundingBox();
      ok(verdict.y + verdict.height < 740, "the answer is on the first screen");
      await page.emulateMedia({ media: "print" });
      equal(
        await page.evaluate("getComputedStyle(document.body).backgroundColor"),
        "rgb(255, 255, 255)",
      );
    }
  }
});

Deno.test("each slider moves the number and the curve, to what the library gives", async () => {
  const options = { sd: 15, margin: 5, range: [0, 100] };
  await using dir = await folder({ "size.html": renderReport(sizeHoldout(options)) });
  await using browser = await launchChromium();
  const { page, faults } = await open(browser, dir.path("size.html"), { offline: true });
  equal(await page.textContent("[data-part=families]"), "113");
  for (
    const [name, value] of [["sd", 20], ["margin", 7.5], ["power", 0.9], ["confidence", 0.975]]
  ) {
    const curve = await page.innerHTML("[data-part=curve]");
    await page.fill(`input[name=${name}]`, `${value}`);
    Object.assign(options, name === "confidence" ? { alpha: 1 - value } : { [name]: value });
    equal(
      await page.textContent("[data-part=families]"),
      `${sizeHoldout(options).rows[0].families}`,
    );
    ok(curve !== await page.innerHTML("[data-part=curve]"));
  }
  deepEqual(faults, []);
});

Deno.test("tables turn pages, exports download, and hostile text runs nothing", async () => {
  const hostile = '</script><img src=x onerror="document.title=1">';
  const rows = pairedRows(
    Array.from({ length: 60 }, (_, i) => [1, i % 2]),
    (i) => ({ bank: `${i}${hostile}`, case_id: `=${i}${hostile}` }),
  );
  await using dir = await folder({ "report.html": renderReport(trialsFrom(rows)) });
  await using browser = await launchChromium();
  const { page, faults } = await open(browser, dir.path("report.html"));
  const table = page.locator("[data-pages]").first();
  await page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)");
  const visible = () => table.locator("tbody tr:visible").count();
  equal(await visible(), 25);
  for (const _ of [1, 2]) await table.getByText("Next").click();
  equal(await visible(), 10);
  const download = async (selector) => {
    const [file] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
    return Deno.readTextFile(await file.path());
  };
  near(JSON.parse(await download("[data-json-export]")).results[0].rows[0].difference, -1);
  has(await download("#cases [data-part=csv]"), "\"'=0</script>", ",-1");
  deepEqual([await page.locator("img[src=x]").count(), faults], [0, []]);
});

Deno.test("a served report works under the server's policy", async () => {
  await using dir = await folder({ "report.html": report });
  await using server = parityProcess(["serve", dir.root, "--port", "0", "--json"], {
    stderr: "null",
  }).spawn();
  const reader = server.stdout.getReader();
  const { url } = JSON.parse(new TextDecoder().decode((await reader.read()).value));
  await reader.cancel();
  await using browser = await launchChromium();
  const { page, faults } = await open(browser, url);
  await page.click("a:text('small against large')");
  await page.click("#cases [name=step]:text('Next')");
  has(await page.textContent("#cases [role=status]"), /^2 of /);
  await page.click("#size summary");
  const before = await page.textContent("[data-part=families]");
  await page.selectOption("select[name=row]", "edge");
  ok(before !== await page.textContent("[data-part=families]"));
  deepEqual(faults, []);
});

Deno.test("the committed browser script is what its source builds", async () => {
  await using dir = await folder();
  const { tasks } = JSON.parse(await Deno.readTextFile(join(ROOT, "deno.json")));
  const built = "lib/views/browser/bundle.txt";
  await run(
    Deno.execPath(),
    tasks.bundle.split(" ").slice(1).map((word) => word === built ? dir.path("bundle.txt") : word),
  );
  ok(
    await dir.read("bundle.txt") === await Deno.readTextFile(join(ROOT, built)),
    "run deno task bundle",
  );
});
