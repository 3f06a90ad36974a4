import { deepEqual, equal, ok } from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { compare } from "../../../lib/analysis/compare/compare.ts";
import { readTrials } from "../../../lib/formats/read_trials.ts";
import { run } from "../../../lib/runner/mod.ts";
import { freeze } from "../../../lib/study/freeze/freeze.ts";
import { wordRun } from "../../../lib/views/runner/run.ts";
import { folder, has, near, ROOT } from "../../support.ts";
import { project, providerServer, questionOf, questions } from "../support.ts";

const MODEL = "vllm/llama-test";
const PREVIOUS = "out/run/earlier/previous.csv";
const TRIALS = "out/run/trials.csv";

/** Under the prompt "careless", the first two questions are answered wrongly. */
const mind = (request) =>
  request.text.includes("careless") && questionOf(request) <= 2 ? "no" : "yes";
const kept = (place) =>
  existsSync(place.path("out/run/earlier"))
    ? readdirSync(place.path("out/run/earlier")).filter((name) => name !== "previous.csv")
    : [];
const checks = (result) => wordRun(result).commands.filter((text) => text.includes("not_worse"));

Deno.test("a run with other results keeps the last ones, and says how to check against them", async () => {
  await using server = providerServer(mind);
  const systems = (prompt) => ({ systems: { app: server.model(MODEL, { prompt }) } });
  await using place = await project(systems("careful"), questions(8));
  equal((await run(place.file)).previous, null);
  const first = await place.read(TRIALS);
  await Deno.utime(place.path(TRIALS), 0, new Date("2026-03-01T10:20:30Z"));

  const result = await run(await place.rewrite(systems("careless")));
  has(kept(place), /^trials-2026-03-01T10-20-30Z-[\da-f]{8}\.csv$/);
  equal(await place.read(`out/run/earlier/${kept(place)[0]}`), first);
  equal(await place.read(PREVIOUS), first);
  const paths = [place.path(PREVIOUS), place.path(TRIALS)];
  deepEqual(checks(result), [`parity compare ${paths.join(" ")} --require not_worse`]);
  near(compare(await readTrials(paths)).rows[0].difference, -2 / 8);

  const second = await place.read(TRIALS);
  await run(await place.rewrite(systems("hasty")));
  deepEqual([kept(place).length, await place.read(PREVIOUS)], [2, second]);
});

Deno.test("an identical, longer or retried run, or one with evidence, keeps nothing", async () => {
  let isDown = true;
  await using server = providerServer((request) =>
    isDown && questionOf(request) === 1 ? { status: 500 } : "yes"
  );
  await using place = await project({ systems: { app: server.model(MODEL) } }, questions(6));
  for (const options of [{ limit: 3 }, {}, {}, { evidence: true }, {}, { trials: 2 }]) {
    equal((await run(place.file, options)).previous, null);
  }
  isDown = false;
  equal((await run(place.file, { trials: 2, retryFailed: true })).rows[0].scored, 12);
  deepEqual(kept(place), []);
});

Deno.test("resuming a changed run leaves the previous one as its baseline", async () => {
  await using server = providerServer(mind);
  const systems = (prompt) => ({
    systems: { same: server.model(MODEL), app: server.model(MODEL, { prompt }) },
  });
  await using place = await project(systems("careful"), questions(8));
  await run(place.file);
  const first = await place.read(TRIALS);
  await place.rewrite(systems("careless"));
  await run(place.file, { limit: 2 });
  const result = await run(place.file);
  deepEqual([kept(place).length, await place.read(PREVIOUS)], [1, first]);
  equal(checks(result).length, 1);
  has(checks(result), "--candidate app --require not_worse");
});

Deno.test("a run of fewer cases keeps the whole one, and has nothing to check", async () => {
  await using server = providerServer();
  await using place = await project({ systems: { app: server.model(MODEL) } }, questions(6));
  await run(place.file);
  const result = await run(place.file, { limit: 2 });
  deepEqual([kept(place).length, checks(result)], [1, []]);
});

Deno.test("replayed answers that a new check fails are no loss", async () => {
  await using server = providerServer();
  await using place = await project({ systems: { app: server.model(MODEL) } }, questions(6));
  await run(place.file);
  const stricter = { right: { type: "exact" }, long: { type: "pattern", value: ".{9}" } };
  const result = await run(await place.rewrite({ checks: stricter }));
  has(wordRun(result).findings, "checks or graders have changed");
  const { rows, warnings } = compare(await readTrials([place.path(PREVIOUS), place.path(TRIALS)]));
  deepEqual([server.requests.length, rows[0].difference], [6, 0]);
  has(warnings, "6 responses are the same in both runs", "later grade");
});

Deno.test("a holdout's table is never copied, even by a run that is pointed at its folder", async () => {
  await using dir = await folder();
  await cp(join(ROOT, "tests/fixtures/study-v1-run"), dir.root, { recursive: true });
  await freeze(dir.root);
  const { file, previous } = await run(dir.path("run.yaml"), { study: dir.root });
  equal(previous, null);
  const out = join(file, "..");
  await using place = await project({ systems: { app: { command: ["echo", '"yes"'] } } });
  await run(place.file, { out });
  ok(!existsSync(join(out, "earlier")));
});
