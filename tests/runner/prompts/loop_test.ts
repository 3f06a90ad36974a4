import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { existsSync } from "node:fs";
import { draft, run, screen } from "../../../lib/runner/mod.ts";
import { wordScreen } from "../../../lib/views/runner/screen.ts";
import { has, near, parity, refuses } from "../../support.ts";
import { csv, lacks, questionOf, questions, rowsIn } from "../support.ts";
import { answer, FIX, gitApply, PROMPT, study } from "./support.ts";

const SMALL = { prompt: "small" };
const PATCH = "out/run/prompt-small.patch";
const numbers = (lost) => lost.map(({ request }) => questionOf({ text: request }));
const byNumber = (lost) => `${PROMPT}Say yes to ${numbers(lost).map((n) => `#${n}#`).join(" ")}.`;
const outcomes = ({ prompts }) => prompts[0].rows.map(({ outcome }) => outcome);
const measured = (place) => rowsIn(place.path("out/run/screen-trials.csv"));

Deno.test("a general fix wins; one that breaks a check, has an event or memorises does not", async () => {
  await using place = await study([`${FIX}Be blunt.`, `${FIX}Reassure.`, byNumber, FIX]);
  await run(place.file);
  const drafted = await draft(place.file, SMALL);
  equal(drafted.bill.calls, 4);
  deepStrictEqual(place.drafted[0][0].this_system, {
    answer: "no",
    failed_checks: { right: "Expected the answer to contain “yes”; found “no”." },
    blocking_events: [],
  });
  equal(place.drafted[0][0].other_system.answer, "yes");
  deepStrictEqual(drafted.prompts.seenCases, numbers(place.drafted[0]).map((n) => `c${n}`));

  const result = await screen(place.file);
  deepStrictEqual(outcomes(result), ["barred", "barred", "no_better", "winner"]);
  const [blunt, reassuring, memorising, fix] = result.prompts[0].rows;
  ok(blunt.difference > 0.2);
  deepStrictEqual(blunt.bars.map(({ cause, name }) => [cause, name]), [["broken_check", "polite"]]);
  deepStrictEqual([reassuring.bars[0].cause, reassuring.bars[0].name], [
    "blocking_event",
    "promises",
  ]);
  equal(memorising.difference, 0);

  const bySystem = Object.values(Object.groupBy(measured(place), ({ system }) => system))
    .map((rows) => rows.map((row) => row.case_id).sort());
  equal(bySystem.length, 6);
  for (const ids of bySystem) deepStrictEqual(ids, bySystem[0]);
  const { drafting_families } = JSON.parse(await place.read("out/run/prompts.json"));
  deepStrictEqual(
    [...bySystem[0], ...drafting_families].sort(),
    questions(120).map((row) => row.case_id).sort(),
  );
  near(
    fix.difference,
    bySystem[0].filter((id) => id.slice(1) % 3 === 0).length / bySystem[0].length,
  );
  ok(fix.isGainShown);
  equal(result.best, "small+prompt4");
  lacks(await place.read("out/run/screen-finalists.csv"), "small+prompt1");
  lacks(JSON.stringify([drafted, result]), "fine print", "question ");

  equal(await place.read("prompt.md"), PROMPT);
  await gitApply(result.prompts[0].patch);
  equal(await place.read("prompt.md"), FIX);
  equal((await run(place.file)).bill.calls, drafting_families.length);
  const later = await screen(place.file);
  deepStrictEqual([later.prompts, later.notices[0].code], [undefined, "stale_prompts"]);
  ok(!existsSync(place.path(PATCH)));
});

Deno.test("a lead that chance could give is not called a gain, and more proposals widen the bounds", async () => {
  const few = `${PROMPT}Say yes to ${[63, 66].map((n) => `#${n}#`).join(" ")}.`;
  await using place = await study([few, `${PROMPT}One.`, `${PROMPT}Two.`]);
  const lowerWith = async (prompts) => {
    await place.setPrompts(prompts);
    await draft(place.file, SMALL);
    const result = await screen(place.file);
    const [row] = result.prompts[0].rows;
    deepStrictEqual([row.outcome, row.isGainShown], ["winner", false]);
    has(wordScreen(result).headline, "no gain is shown");
    equal(wordScreen(result).tone, "open");
    return row.lower;
  };
  ok(await lowerWith(1) > await lowerWith(3));
});

Deno.test("with no winner there is no patch, and failed calls hide no loss", async () => {
  const reply = (prompt, n) => prompt.includes("Skip") && n % 3 === 0 ? { status: 400 } : undefined;
  await using place = await study([byNumber, `${PROMPT}Skip hard ones.`], { reply });
  await draft(place.file, SMALL);
  await place.write(PATCH, "from an earlier screening");
  const result = await screen(place.file, { concurrency: 1 });
  equal(result.prompts[0].rows[0].outcome, "no_better");
  equal(result.prompts[0].rows[1].outcome, "unmeasured");
  deepStrictEqual([result.prompts[0].patch, existsSync(place.path(PATCH))], [null, false]);
});

Deno.test("proposals that are empty, unchanged, repeated or quote what they saw are dropped", async () => {
  const cases = questions(60, (n) => ({ expected: n % 3 === 0 ? `code X${n}Z` : "yes" }));
  const reply = () => "yes";
  await using place = await study([
    " ",
    PROMPT.replace("\n", "  \n"),
    ([{ request }]) => `${PROMPT}For "${request.toUpperCase()}", think twice.`,
    ([{ right_answer }]) => `${PROMPT}If unsure, say ${right_answer}.`,
    FIX,
    FIX,
  ], {
    cases,
    reply,
    spec: (server) => ({ systems: { small: server.model("local/small", { prompt: PROMPT }) } }),
  });
  const { prompts } = await draft(place.file, SMALL);
  deepStrictEqual(prompts.dropped.map(({ reason, case: id }) => [reason, id]), [
    ["empty", null],
    ["unchanged", null],
    ["quotes_case", prompts.seenCases[0]],
    ["quotes_answer_key", prompts.seenCases[0]],
    ["repeated", null],
  ]);
  deepStrictEqual(prompts.added, ["small+prompt1"]);
  const again = await draft(place.file, SMALL);
  deepStrictEqual([again.bill.calls, again.prompts.added], [0, []]);
  deepStrictEqual(outcomes(await screen(place.file)), ["no_better"]);
});

Deno.test("nothing that the drafter saw is measured, after new cases, families, seeds and rounds", async () => {
  const partition = (n) => n > 100 ? "holdout" : n > 90 ? "calibration" : "development";
  const cases = questions(
    120,
    (n) => ({ partition: partition(n), family: `f${Math.ceil(n / 2)}` }),
  );
  await using place = await study([FIX, `${FIX}More.`], { cases });
  await place.setPrompts(1);
  const first = (await draft(place.file, SMALL)).prompts;
  ok(place.server.requests.every((request) => questionOf(request) <= 90));

  const [moved, copied] = numbers(place.drafted[0]);
  const more = [
    ...cases.map((row) => row.case_id === `c${moved}` ? { ...row, family: "moved" } : row),
    { case_id: "sibling", input: "question 1000", family: "moved" },
    { case_id: "copy", input: `Question  ${copied}`.toLowerCase(), family: "other" },
    ...questions(200, (n) => ({ family: `g${n}` })).slice(150),
  ].map((row) => ({ expected: "yes", partition: "development", ...row }));
  await place.write("cases.csv", csv(more));
  await place.setPrompts(2, { seed: 7 });
  const second = (await draft(place.file, SMALL)).prompts;
  deepStrictEqual(second.waiting, ["small+prompt1", "small+prompt2"]);
  await screen(place.file, { seed: 9 });
  const rows = measured(place);
  const seen = new Set([...first.seenFamilies, ...second.seenFamilies, "moved", "other"]);
  deepStrictEqual(
    rows.filter((row) => seen.has(row.family) || row.partition !== "development"),
    [],
  );
  equal(rows.length, 4 * second.measuringCases);
  ok(rows.some(({ family }) => family.startsWith("g")));

  const held = more.map((row) => row.family === "moved" ? { ...row, partition: "holdout" } : row);
  await place.write("cases.csv", csv(held));
  has((await screen(place.file)).notices, "small+prompt1", "now in the holdout");
});

Deno.test("repeats tell a flaky check from a broken one", async () => {
  let calls = 0;
  const reply = (prompt, n) =>
    prompt.includes("fine print") && n % 3 !== 0 && ++calls === 1 ? "yes fool" : undefined;
  for (const [trials, outcome] of [[1, "barred"], [3, "winner"]]) {
    calls = 0;
    await using place = await study([FIX], {
      reply,
      cases: questions(40),
      spec: () => ({ trials }),
    });
    await draft(place.file, SMALL);
    const result = await screen(place.file);
    deepStrictEqual(outcomes(result), [outcome]);
    equal(result.screening.answers, result.denominators.cases * (1 + 2 * trials));
  }
});

Deno.test("dry runs call and write nothing, and a budget that runs out picks nothing", async () => {
  await using place = await study([FIX]);
  const dry = await draft(place.file, { ...SMALL, dryRun: true });
  deepStrictEqual([place.server.requests.length, existsSync(place.path("out"))], [0, false]);
  equal(dry.bill.calls, 2 * dry.denominators.cases + 1);
  const short = await draft(place.file, { ...SMALL, budget: 0.02 });
  deepStrictEqual([short.bill.stopped.reason, place.drafted], ["budget", []]);
  const whole = await draft(place.file, SMALL);
  equal(short.bill.calls + whole.bill.calls, dry.bill.calls);

  const planned = await screen(place.file, { dryRun: true });
  equal(planned.bill.calls, 3 * whole.prompts.measuringCases);
  const stopped = await screen(place.file, { budget: 0.01 });
  deepStrictEqual([stopped.best, stopped.prompts], [null, undefined]);
  ok(!existsSync(place.path(PATCH)));
});

Deno.test("an application's forbidden call is shown with secrets hidden, and mending it wins", async () => {
  const key = "sk-0123456789abcdefghij";
  const app = `export default (input, { prompt }) => {
    const isWrong = input.match(/\\d+/) % 3 === 0 && !prompt.includes("fine print");
    const call = { role: "assistant", tool_calls: [{ name: "refund", arguments: { with: "${key}" } }] };
    return { output: "yes", events: { refunds: Number(isWrong) }, transcript: isWrong ? [call] : undefined };
  };`;
  const small = { function: "app.ts", isolate: false, prompt: PROMPT, cost_per_call: 0.001 };
  const logged = csv(questions(40).map(({ case_id }) => ({ case_id, output: "yes", cost_usd: 1 })));
  await using place = await study([FIX], {
    cases: questions(40),
    files: { "app.ts": app, "logged.csv": logged },
    spec: () => ({ systems: { large: { recorded: "logged.csv" }, small } }),
  });
  await refuses(() => draft(place.file, { prompt: "large" }), "invalid_settings", "recorded");
  await draft(place.file, SMALL);
  const [{ this_system }] = place.drafted[0];
  has(this_system.transcript, "refund", "[redacted]");
  deepStrictEqual(this_system.blocking_events, ["refunds"]);
  const result = await screen(place.file);
  const [{ rows: [row], patch, unchangedEvents }] = result.prompts;
  deepStrictEqual([row.outcome, row.difference, unchangedEvents > 0], ["winner", 0, true]);
  await gitApply(patch);
  equal(JSON.parse(await place.read("run.yaml")).systems.small.prompt, FIX);
});

Deno.test("drafting refuses what could never be measured", async () => {
  await using place = await study([FIX], { cases: questions(30, () => ({ family: "one" })) });
  await refuses(() => draft(place.file, SMALL), "too_few_cases");
  await refuses(() => draft(place.file, { prompt: "smal" }), "unknown_name", "small");
  await refuses(() => draft(place.file, { prompt: "large" }), "invalid_settings", "no prompt");
  equal(place.server.requests.length, 0);
});

Deno.test("the commands lead from one to the next, with a program as the candidate", async () => {
  const app = `const { input, prompt } = await new Response(Deno.stdin.readable).json();
    console.log(JSON.stringify((${answer})(prompt, Number(input.match(/\\d+/)))));`;
  const small = {
    command: [Deno.execPath(), "run", "app.js"],
    prompt_file: "prompt.md",
    cost_per_call: 0,
  };
  await using place = await study([FIX], {
    cases: questions(18),
    files: { "app.js": app },
    spec: (server) => ({ systems: { large: server.model("local/large"), small } }),
  });
  const cwd = place.root;
  const drafted = await parity(["draft", "run.yaml", "--prompt", "small", "--out", "here"], {
    cwd,
  });
  has(drafted.out, "proposed 1 prompt for small", "parity screen run.yaml --out here");
  const screened = await parity(["screen", "run.yaml", "--out", "here"], { cwd });
  equal(screened.code, 0, screened.err);
  has(screened.out, "small+prompt1", "git apply here/prompt-small.patch");
});
