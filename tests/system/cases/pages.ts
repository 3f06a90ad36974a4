import { pathToFileURL } from "node:url";
import { pairedCases, renderReport, trialsFrom } from "../../../lib/mod.ts";
import { folder } from "../../support.ts";
import { launchChromium } from "../browser.ts";

export const PHONE = { viewport: { width: 360, height: 740 } };

/** A report of just the cases of these trials. */
export const casesReport = (rows, options = { evidence: true }) =>
  renderReport(pairedCases(trialsFrom(rows), options));

/** Opens markup as a file in Chromium, and collects the page's errors. */
export async function opened(markup, { fragment = "", ...options } = {}) {
  const stack = new AsyncDisposableStack();
  const dir = stack.use(await folder({ "page.html": markup }));
  const browser = stack.use(await launchChromium());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  const url = pathToFileURL(dir.path("page.html")).href;
  await page.goto(url + fragment);
  return { page, url, faults, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

/** Puts the page in the state in which it is printed. */
export async function startPrinting(page) {
  await page.evaluate("dispatchEvent(new Event('beforeprint'))");
  await page.emulateMedia({ media: "print" });
}

/** Thirty cases in two wordings, twice each. c0 to c9 lose in German; c10 times out; c11 wins. */
export function supportRows() {
  const trials = ["en", "de"].flatMap((variant) =>
    ["incumbent", "candidate"].flatMap((system) =>
      [1, 2].map((trial) => ({ variant, system, trial }))
    )
  );
  return Array.from(Array(30).keys()).flatMap((i) =>
    trials.map(({ variant, system, trial }) => {
      const fails = system === "candidate"
        ? i < 10 && variant === "de" && (i > 0 || trial === 2)
        : i === 11;
      const tool = fails ? "guess" : "lookup";
      const asked = {
        ...{ case_id: `c${i}`, variant, system, trial, cost_usd: 0.01 * trial },
        bank: i % 2 ? "edge" : "core",
        request_type: i % 3 ? "billing" : "refund",
        input: `${variant}: where is order ${100 + i}?`,
        expected: "Monday",
      };
      if (i === 10 && system === "candidate") return { ...asked, status: "timeout" };
      return {
        ...asked,
        score: Number(!fails),
        output: `${variant}: it ships on ${fails ? "Friday" : "Monday"}, try ${trial}.`,
        "check.day": !fails,
        "reason.day": fails ? "Names the wrong day." : "Names the day.",
        transcript: JSON.stringify([
          { role: "assistant", content: "", tool_calls: [{ name: tool, arguments: '{"id":1}' }] },
        ]),
      };
    })
  );
}
