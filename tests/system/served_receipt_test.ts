import { deepEqual, equal, ok } from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { daysFromNow, signedStudy } from "../study/signed_study.ts";
import { folder, has, parity, parityProcess } from "../support.ts";
import { launchChromium, seriousFindings } from "./browser.ts";

/** The real `parity serve` on a free port, for `await using`. */
async function serve(root, ...flags) {
  const server = parityProcess(["serve", root, "--port", "0", "--json", ...flags], {
    stderr: "null",
  }).spawn();
  const output = server.stdout.getReader();
  const { url } = JSON.parse(new TextDecoder().decode((await output.read()).value));
  await output.cancel();
  return { url, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}

async function signedByBoth(options) {
  const made = await signedStudy(options);
  await made.signAs("owner");
  await made.signAs("reviewer");
  return made;
}

/** Clicks a link, and saves what it downloads under the name that it offers. */
async function download(page, link, dir) {
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  await file.saveAs(dir.path(file.suggestedFilename()));
  return dir.path(file.suggestedFilename());
}

/** How many elements are drawn in the light scheme's green. */
const greens = (page) =>
  page.evaluate(`[...document.querySelectorAll("body *")].filter((element) => {
    const { color, fill, stroke, borderTopColor } = getComputedStyle(element);
    return [color, fill, stroke, borderTopColor].includes("rgb(0, 115, 95)");
  }).length`);

Deno.test("a reader searches for a served receipt, downloads it each way, and verifies it", async () => {
  await using made = await signedByBoth();
  await using server = await serve(made.root);
  await using browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  const check = async () => {
    deepEqual(await seriousFindings(page), []);
    equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  };
  await page.goto(server.url);
  await page.getByRole("searchbox").fill("promote olive");
  await page.keyboard.press("Enter");
  await page.getByText("1 of 1 report").waitFor();
  await check();
  await page.getByRole("link", { name: "Replace old with new" }).click();
  has(await page.locator(".answer").innerText(), "Promote:", "Signed by Olive", made.expires);
  await check();

  await using json = await folder();
  await using html = await folder();
  await using parts = await folder();
  const files = [await download(page, page.locator("[data-json-export]"), json)];
  await page.getByRole("link", { name: "Receipt, signatures and keys" }).click();
  await check();
  files.push(await download(page, page.getByRole("link", { name: /\.html$/ }), html));
  files.push(await download(page, page.getByRole("link", { name: /\.json$/ }), parts));
  for (const link of await page.getByRole("link", { name: /\.sig$/ }).all()) {
    await download(page, link, parts);
  }
  for (const file of files) {
    const { code, out } = await parity(["verify", file, "--require", "promote"]);
    has(out, "Verified and signed");
    equal(code, 0);
  }
  await page.getByRole("link", { name: "Back to the decision" }).click();
  await page.getByRole("link", { name: "All reports" }).click();
  await page.getByRole("link", { name: "History" }).click();
  await check();
  deepEqual(faults, []);
});

Deno.test("a page holds through its last day, and has nothing green on the next", async () => {
  await using made = await signedByBoth();
  await using browser = await launchChromium();
  const readAt = async (time) => {
    const page = await browser.newPage();
    await page.clock.setFixedTime(time);
    await page.goto(pathToFileURL(made.report).href);
    return { text: await page.locator(".answer").innerText(), greens: await greens(page) };
  };
  const end = Date.parse(`${made.expires}T23:59:59Z`);
  const last = await readAt(end);
  ok(last.greens > 0 && last.text.startsWith("Promote"));
  const next = await readAt(end + 1000);
  has(next.text, new RegExp(`^Expired after ${made.expires}`), "Do not act");
  deepEqual([next.greens, next.text.includes("Switch to")], [0, false]);
});

Deno.test("without scripts a file shows its last day, and a served page that it has expired", async () => {
  await using made = await signedByBoth({ now: daysFromNow(-100) });
  await using server = await serve(made.root);
  await using browser = await launchChromium();
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto(pathToFileURL(made.report).href);
  has(await page.locator(".answer").innerText(), `Last valid day ${made.expires}`);
  await page.goto(server.url);
  await page.getByRole("link", { name: "Replace old with new" }).click();
  ok(await page.getByText("This receipt has expired").isVisible());
  equal(await greens(page), 0);
});

Deno.test("the link of `serve --host` lets its holder browse, and nobody without it", async () => {
  await using made = await signedByBoth();
  // 127.1 is 127.0.0.1, so nothing leaves this machine, but the kit treats that spelling as shared.
  await using server = await serve(made.root, "--host", "127.1");
  await using browser = await launchChromium();
  const page = await browser.newPage();
  has(server.url, /\?token=[\da-f]{40}$/);
  await page.goto(server.url);
  await page.getByRole("searchbox").fill("promote");
  await page.keyboard.press("Enter");
  await page.getByText("1 of 1 report").waitFor();
  await page.getByRole("link", { name: "Replace old with new" }).click();
  await page.getByRole("link", { name: "Receipt, signatures and keys" }).click();
  await using dir = await folder();
  const saved = await download(page, page.getByRole("link", { name: /\.html$/ }), dir);
  equal((await parity(["verify", saved])).code, 0);

  const stranger = await browser.newPage();
  for (const url of [page.url(), `${page.url()}?token=wrong`, new URL("/", page.url()).href]) {
    equal((await stranger.goto(url)).status(), 401);
  }
});
