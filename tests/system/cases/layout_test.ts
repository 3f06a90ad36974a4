import { deepEqual, equal, ok } from "node:assert/strict";
import { compare, renderReport, trialsFrom } from "../../../lib/mod.ts";
import { pageHtml } from "../../../lib/views/html/page.ts";
import { tableHtml } from "../../../lib/views/html/section.ts";
import { has, pairedRows, repeat } from "../../support.ts";
import { casesReport, opened, PHONE, startPrinting, supportRows } from "./pages.ts";

const code = (system) => `\`\`\`py\ndef ${system}():\n    return "${"x".repeat(300)}"\n\`\`\``;
const longAnswer = (i, system) =>
  `${"A sentence of the answer. ".repeat(200)}\n${code(system)}\nEnd of ${system} ${i}.`;
const longRows = (cases) =>
  pairedRows(repeat(cases, [1, 0]), (i, system) => ({
    input: `Question ${i}\n${"and more\n".repeat(40)}the end of the question`,
    output: longAnswer(i, system),
  }));

/** The boxes of the visible elements, with whether any of their content is cut off. */
const boxes = (page, selector) =>
  page.locator(`${selector}:visible`).evaluateAll((all) =>
    all.map((element) => ({
      ...element.getBoundingClientRect().toJSON(),
      isCut: element.scrollWidth > element.clientWidth ||
        element.scrollHeight > element.clientHeight + 1,
    }))
  );

Deno.test("long answers are whole and within the screen: level on a desk, stacked on a phone", async () => {
  await using view = await opened(casesReport(longRows(2)));
  const { page } = view;
  for (const width of [1280, 360]) {
    await page.setViewportSize({ width, height: 740 });
    const [old, now] = await boxes(page, ".said");
    ok(width > 600 ? old.top === now.top && old.right < now.left : old.bottom < now.top);
    ok([old, now].every(({ left, right, isCut }) => left >= 0 && right <= width && !isCut));
    equal(await page.evaluate("document.documentElement.scrollWidth"), width);
    for (const system of ["incumbent", "candidate"]) {
      const answer = page.locator(`[data-arm=${system}] .said`);
      equal(await answer.locator(".code").innerText(), code(system));
      has(await answer.innerText(), "answer. ".concat("A sentence of the answer. ".repeat(199)));
      has(await answer.innerText(), `End of ${system} 0.`);
    }
  }
});

Deno.test("print has both whole answers of every case that passes the filters", async () => {
  await using view = await opened(casesReport(longRows(60)), {
    viewport: { width: 700, height: 1000 },
  });
  const { page } = view;
  const pdf = new TextDecoder("latin1").decode(await page.pdf());
  ok(pdf.match(/\/Type \/Page\b/g).length >= 60);
  await startPrinting(page);
  const printed = await boxes(page, ":is(.said, .asked)");
  equal(printed.length, 180);
  ok(printed.every(({ right, isCut }) => right <= 700 && !isCut));
  has(await page.innerText("#cases"), "End of incumbent 59.", "End of candidate 59.");

  await page.emulateMedia({ media: "screen" });
  await page.fill("[type=search]", "c59");
  await startPrinting(page);
  has(await page.innerText("#cases"), "Filtered to 1 of 60 cases.");
});

Deno.test("print has every page of every table, and every case", async () => {
  const rows = pairedRows(repeat(160, [1, 0]), (i) => ({ bank: `bank${i % 40}`, cost_usd: 0.01 }));
  await using view = await opened(renderReport(trialsFrom(rows)), {
    viewport: { width: 700, height: 1000 },
  });
  const { page } = view;
  const pagedRows = page.locator("[data-pages] tbody tr");
  ok(await pagedRows.filter({ visible: false }).count() > 0);
  await startPrinting(page);
  equal(await pagedRows.filter({ visible: false }).count(), 0);
  equal(await page.locator("#cases .line:visible").count(), 160);
  deepEqual((await boxes(page, "table")).filter(({ right }) => right > 700), []);
});

Deno.test("a row's names stay in view while its table scrolls on a phone", async () => {
  const figures = repeat(8, "1,234,567.89");
  const long = "a-very-long-name-of-a-system-with-its-date-2027-01-04";
  const tables = [
    [[long, ...figures], ["small", ...figures]],
    [["core", long, ...figures], ["core", "small", ...figures]],
  ].map((rows) => tableHtml({ caption: "Cost", header: rows[0].map((_, i) => `Head ${i}`), rows }));
  await using view = await opened(pageHtml({ title: "Tables", body: tables }), PHONE);
  const { page } = view;
  await page.locator(".scroll").evaluateAll((all) => all.forEach((box) => box.scrollLeft = 9999));
  const names = await boxes(page, "td:not(.n)");
  equal(names.length, 6);
  ok(names.every(({ left, right, isCut }) => left >= 0 && right < 230 && !isCut));
  ok(names[2].right <= names[3].left + 0.5, "the two names do not overlap");
  ok((await boxes(page, "td:last-child")).every(({ right }) => right <= 360));
});

Deno.test("where scripts do not run, the first cases are open and tables are whole", async () => {
  await using view = await opened(casesReport(supportRows()), { javaScriptEnabled: false });
  has(await view.page.innerText("#cases"), "it ships on Friday", "Names the wrong day.");
  equal(await view.page.locator("#cases tbody tr:visible").count(), 25);
  equal(await view.page.locator("#cases :is(button, input, select)").count(), 0);

  const banks = pairedRows(repeat(60, [1, 0]), (i) => ({ bank: `bank${i}` }));
  await using other = await opened(renderReport(compare(trialsFrom(banks))), {
    javaScriptEnabled: false,
  });
  const displays = await other.page.locator("[data-pages] tbody")
    .evaluateAll((all) => all.map((body) => getComputedStyle(body).display));
  deepEqual([...new Set(displays)], ["table-row-group"]);
});
