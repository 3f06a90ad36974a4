import axe from "axe-core";
import { run } from "./processes.ts";

export { launchChromium } from "../../scripts/chromium.ts";

/** Debian's Firefox, headless. Playwright drives only its own build, so Puppeteer drives this. */
export async function launchFirefox() {
  const { launch } = await import("puppeteer-core");
  const executablePath = (await run("sh", ["-c", "command -v firefox-esr || command -v firefox"]))
    .trim();
  return launch({ browser: "firefox", executablePath });
}

/** The serious and critical accessibility findings of a page. */
export async function seriousFindings(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run()");
  return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)}`);
}
