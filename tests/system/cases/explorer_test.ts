import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { REPORTED_CASES } from "../../../lib/analysis/cases/paired_cases.ts";
import { pairedCases, readReceipt, renderReport, show, trialsFrom } from "../../../lib/mod.ts";
import { has, pairedRows, ROOT } from "../../support.ts";
import { seriousFindings } from "../browser.ts";
import { casesReport, opened, PHONE, supportRows } from "./pages.ts";

const listed = (page) => page.locator(".list .id").allTextContents();
const openId = (page) => page.locator(".opened h3 span").first().textContent();
const answers = (page) => page.locator(".opened .said pre").allTextContents();

Deno.test("filters and search narrow the list together, and the CSV follows them", async () => {
  await using view = await opened(casesReport(supportRows()));
  const { page, faults } = view;
  const chips = await page.locator("[name=outcome]").allTextContents();
  deepEqual(chips, ["All 30", "Lost 10", "Won 1", "Flaky 1", "Failed call 1", "Not paired 1"]);
  for (const [chip, id] of [["Won", "c11"], ["Flaky", "c0"], ["Failed call", "c10"]]) {
    await page.click(`[name=outcome]:has-text("${chip}")`);
    deepEqual([await listed(page), await openId(page)], [[id], id]);
  }
  await page.click("[name=outcome]:has-text('All')");
  await page.getByLabel("Check", { exact: true }).selectOption("day: newly fails");
  await page.getByLabel("Bank").selectOption("edge");
  await page.getByLabel("Request type").selectOption("refund");
  deepEqual(await listed(page), ["c3", "c9"]);
  await page.fill("[type=search]", "order 109");
  deepEqual(await listed(page), ["c9"]);
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("[data-part=csv]")]);
  has(await Deno.readTextFile(await file.path()), /^case_id,name,\S+ "c9","edge","c9",1,0.5,-0.5,/);
  await page.fill("[type=search]", "no such words");
  equal(await page.textContent("[role=status]"), "No case matches");
  deepEqual([await page.isVisible(".case"), faults], [false, []]);
});

Deno.test("a case opens to one wording's two answers, and any trial can take their place", async () => {
  await using view = await opened(casesReport(supportRows()), { fragment: "#case=c0" });
  const { page } = view;
  deepEqual(await answers(page), [
    "de: it ships on Monday, try 1.",
    "de: it ships on Friday, try 2.",
  ]);
  deepEqual(await page.locator(".said ins").allTextContents(), ["Friday", "2"]);
  has(await page.innerText(".case"), "de: where is order 100?", "Expected Monday");
  has(
    await page.innerText("[data-arm=candidate]"),
    ...["✗ fail", "$0.02", "✗ day failed Names the wrong day.", "Assistant Calls guess"],
  );
  equal(await page.locator(".trial").count(), 8);
  await page.locator(".trial").last().click();
  deepEqual(await answers(page), [
    "en: it ships on Monday, try 1.",
    "en: it ships on Monday, try 2.",
  ]);
  has(await page.innerText(".case"), "en: where is order 100?");
  await page.uncheck("[type=checkbox]");
  equal(await page.locator(".case ins").count(), 0);
});

Deno.test("keys step through cases and pages, and are text in the search box", async () => {
  const rows = pairedRows(Array(120).fill([1, 0]), (i) => ({ case_id: `jk${100 + i}` }));
  await using view = await opened(casesReport(rows));
  const { page, faults } = view;
  await page.click(".line:has-text('jk148')");
  for (const key of ["j", "ArrowDown", "j", "k"]) await page.keyboard.press(key);
  deepEqual([await openId(page), (await listed(page))[0]], ["jk150", "jk150"]);
  has(await page.evaluate("document.activeElement.textContent"), "jk150");
  await page.click("[aria-label='Next page']");
  await page.keyboard.press("k");
  equal(await openId(page), "jk199");
  await page.keyboard.type("/jk21");
  await page.keyboard.press("ArrowDown");
  deepEqual([await page.inputValue("[type=search]"), await openId(page)], ["jk21", "jk211"]);
  deepEqual(faults, []);
});

Deno.test("a case's link opens it, whatever its id and whatever the filters", async () => {
  const id = "a&b=#1+ü/%20";
  const rows = pairedRows([[1, 0], [1, 1], [0, 1], [1, 1]], (i) => (
    { case_id: i % 2 ? id : `c${i}`, language: i < 2 ? "en" : "de" }
  ));
  await using view = await opened(casesReport(rows, { by: "language" }));
  const { page, url } = view;
  for (const language of ["en", "de"]) {
    await page.click("[name=outcome]:has-text('All')");
    await page.locator(".line", { hasText: id }).filter({ hasText: language }).click();
    const fragment = await page.getAttribute("[data-part=link]", "href");
    await page.click("[name=outcome]:has-text('Lost')");
    await page.goto(url + fragment);
    await page.waitForSelector(`.labels b:text-is("${language}")`);
    await page.waitForSelector(".case h3:has-text('Same')");
    await page.reload();
    deepEqual([await openId(page), await page.textContent(".labels b")], [id, language]);
  }
  await page.goto(`${url}#case=gone`);
  await page.waitForSelector("text=Case gone is not listed here.");
});

Deno.test("without evidence a case has its scores, statuses and checks, and no text", async () => {
  const markup = casesReport(supportRows(), {});
  ok(!/ships|where is|Monday|Names the|holds private/.test(markup));
  await using view = await opened(markup);
  const { page } = view;
  has(await page.innerText(".case"), "c10", "timeout, left out");
  await page.click("text=Next");
  has(await page.innerText("[data-arm=candidate]"), "✗ fail", "$0.01", "✗ day failed");
});

Deno.test("a receipt's cases, which have only scores, can be explored", async () => {
  const path = join(ROOT, "tests/fixtures/receipts/method-2/promote-benefit.json");
  const receipt = await readReceipt(path);
  const id = receipt.evidence.cases.id.at(-1);
  await using view = await opened(renderReport(receipt), { fragment: `#case=${id}` });
  deepEqual([await openId(view.page), view.faults], [id, []]);
});

Deno.test("hostile text stays text, in a report, a notebook and print", async () => {
  const hostile = `'"></script></pre><img src=x onerror=alert(1)><!--`;
  const label = "<img/src=x>'\"";
  const rows = pairedRows([[1, 0], [1, 0]], (i, system) => ({
    ...{ case_id: label + i, system: label + system, bank: label + i, variant: label },
    ...{ input: hostile, expected: hostile, output: system + hostile, grader_reason: hostile },
    ...{ [`check.${label}`]: false, [`reason.${label}`]: hostile, tools_called: label },
    transcript: JSON.stringify([
      { role: "assistant", content: hostile, tool_calls: [{ name: hostile, arguments: hostile }] },
      { role: "tool", name: hostile, content: hostile },
    ]),
  }));
  const result = pairedCases(trialsFrom(rows), { incumbent: `${label}incumbent`, evidence: true });
  for (const markup of [renderReport(result), `<meta charset="utf-8">${show(result).html}`]) {
    await using view = await opened(markup, { fragment: `#case=${encodeURIComponent(label)}0` });
    const { page, faults } = view;
    deepEqual(await answers(page), [`incumbent${hostile}`, `candidate${hostile}`]);
    await page.evaluate("dispatchEvent(new Event('beforeprint'))");
    deepEqual([await page.locator("img, [onerror]").count(), faults], [0, []]);
  }
});

Deno.test("in a notebook each explorer keeps its own cases, and its keys", async () => {
  const output = (name) => {
    const rows = pairedRows([[1, 0], [1, 1]], (i) => ({ case_id: name + i, output: "if x:\n  y" }));
    return show(pairedCases(trialsFrom(rows), { evidence: true })).html;
  };
  has(output("a"), "if x:&#10;", 'data-lm-suppress-shortcuts="true"');
  await using view = await opened(`<meta charset="utf-8">${output("a")}${output("b")}`);
  const { page, faults } = view;
  await page.evaluate("leaked = []; document.onkeydown = ({ key }) => leaked.push(key); 0");
  await page.click(".line:has-text('b0')");
  for (const key of ["j", "d", "/", "a"]) await page.keyboard.press(key);
  await page.locator("[type=search]").last().fill("b1");
  deepEqual(await page.locator(".opened h3 span:first-child").allTextContents(), ["a0", "b1"]);
  deepEqual([await page.evaluate("leaked"), await page.locator("a").count(), faults], [[], 0, []]);
});

Deno.test("the explorer has no serious accessibility finding, in light or on a dark phone", async () => {
  for (const options of [{}, { ...PHONE, colorScheme: "dark" }]) {
    await using view = await opened(casesReport(supportRows()), options);
    deepEqual(await seriousFindings(view.page), []);
    await view.page.click("text=Next");
    deepEqual([...await seriousFindings(view.page), ...view.faults], []);
  }
});

Deno.test("at the most cases that a report lists, a search finds one near the end", async () => {
  const pairs = Array.from(Array(REPORTED_CASES), (_, i) => [1, Number(i % 7 > 0)]);
  const rows = pairedRows(pairs, (i, system) => ({
    bank: `bank${i % 5}`,
    output: `${system} on ${i}: ${"some more words ".repeat(30)}end${i}.`,
    "check.tone": i % 11 > 0,
  }));
  await using view = await opened(casesReport(rows));
  const { page } = view;
  await page.fill("[type=search]", "words end19995");
  await page.waitForSelector("[role=status]:text-is('1 of 1')");
  deepEqual(await listed(page), ["c19995"]);
});
