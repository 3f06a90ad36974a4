import { deepEqual, equal, ok } from "node:assert/strict";
import { toCsv } from "../../lib/mod.ts";
import { answering } from "../gate/staged_study.ts";
import { casesOf, study, trialsOf } from "../gate/study.ts";
import { has, parity, parityProcess } from "../support.ts";
import { launchChromium, seriousFindings } from "./browser.ts";

/** `parity review` as a process, once it listens. */
async function reviewing(args) {
  const process = parityProcess(["review", ...args, "--json"], { stderr: "null" }).spawn();
  const reader = process.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const { url } = JSON.parse((await reader.read()).value);
  return {
    url,
    async [Symbol.asyncDispose]() {
      process.kill("SIGKILL");
      await Promise.all([process.status, reader.cancel()]);
    },
  };
}

const left = async (page) => Number(await page.locator("header b").textContent());

/** Presses a key, and waits until that many labels are left. */
async function press(page, key, expected) {
  await page.keyboard.press(key);
  await page.waitForFunction(
    (text) => document.querySelector("header b")?.textContent === text,
    `${expected}`,
  );
}

/** Labels by the key, up to `most` answers. */
async function label(page, most = Infinity) {
  for (let given = 0, open; given < most && (open = await left(page)) > 0; given++) {
    const answer = await page.locator(".asked-about .text").textContent();
    await press(page, answer.includes("right") ? "a" : "r", open - 1);
  }
}

Deno.test("people take a study with no key from its first label to a verified receipt, by keyboard", async () => {
  const cases = casesOf("c", 240);
  await using made = await study({
    cases,
    contract: {
      scoring: { source: "labels" },
      parity_gate: { stages: 4, incumbent_floor: 0.7 },
      production_test: { cost_cap: 1 },
      graders: { blind_adjudication: { enabled: true } },
    },
  });
  const answers = answering(({ isNew, n }) =>
    n % 60 === 1 ? "wrong" : isNew && n % 8 === 0 && "right <b>too</b>"
  );
  const paths = [made.root, await made.write("answers.csv", toCsv(trialsOf(cases, answers)))];
  await made.freeze();
  await using browser = await launchChromium();
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));

  let port, before;
  {
    await using server = await reviewing([...paths, "--port", "0"]);
    port = new URL(server.url).port;
    await page.goto(server.url);
    await page.keyboard.type("Reviewer 1\n");
    await page.waitForSelector("article");
    deepEqual(await seriousFindings(page), []);
    const needed = await left(page);
    const first = await page.locator("h1").textContent();

    // The letters of a reason are no labels.
    await page.keyboard.type("wa rare case\nk");
    await press(page, "x", needed - 1);
    has(await made.read("holdout-labels.jsonl"), '"reason":"a rare case","appeal":true');
    await press(page, "u", needed);
    equal(await page.locator("h1").textContent(), first);

    await label(page, 10);
    before = await left(page);
    await page.reload();
    equal(await left(page), before);
  }

  await using _restarted = await reviewing([...paths, "--port", port]);
  await page.setViewportSize({ width: 390, height: 700 });
  await label(page, 1);
  equal(await left(page), before - 1);
  ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  const outcomes = [];
  let result;
  do {
    await page.reload();
    has(await page.locator("header").textContent(), `stage ${outcomes.length + 1} of 4`);
    await label(page);
    has(await page.locator(".done").textContent(), "parity gate");
    equal(await page.locator("main b:text-is('too')").count(), 0);
    result = (await parity(["gate", ...paths, "--json"])).json();
    outcomes.push(result.outcome);
  } while (result.outcome === "continue");

  deepEqual([outcomes, problems], [["continue", "promote"], []]);
  const verified = await parity(["verify", result.report, "--require", "promote"]);
  equal(verified.code, 0);
  has(verified.out, "stage 2 of 4", "labels of 1 reviewer, blind");
  await page.reload();
  has(await page.locator("main").textContent(), "has decided");
});
