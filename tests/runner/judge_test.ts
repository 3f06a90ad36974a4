import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { readVerdicts } from "../../lib/formats/read_verdicts.ts";
import { judgedTrials } from "../../lib/judges/judged_trials.ts";
import { judge, run } from "../../lib/runner/mod.ts";
import { wordJudge } from "../../lib/views/runner/judge.ts";
import { has, refuses } from "../support.ts";
import { lacks, project, providerServer, questionOf, questions, rowsIn, shown } from "./support.ts";

const say = (verdict) => JSON.stringify({ reason: "a private reason", verdict });
const prefers = (word) => (request) =>
  say(shown(request, "first_answer") === word ? "first" : "second");
const [FOR_NEW, FOR_OLD, TIE, ALWAYS_FIRST] = [
  prefers("beta"),
  prefers("alpha"),
  () => say("tie"),
  () => say("first"),
];

/** `script(n)` gives the three judges' minds on question n, and what the two systems answer. */
async function court(length, script, more) {
  const server = providerServer((request) => {
    const { judges, old = "alpha", fresh = "beta" } = script(questionOf(request));
    return { "old-model": old, "new-model": fresh }[request.model] ??
      judges[Number(request.model.at(-1))](request);
  });
  const place = await project({
    systems: {
      sitting: server.model("vllm/old-model", { prompt: "The task." }),
      challenger: server.model("vllm/new-model", {
        prompt: "The new prompt.",
        max_output_tokens: 100,
      }),
    },
    judges: ["openai/judge0", "anthropic/judge1", "google/judge2"].map((name) =>
      server.model(name)
    ),
    judge_criteria: "Prefer the kinder answer.",
  }, questions(length, more));
  const asked = (seat) => server.requests.filter(({ model }) => model === `judge${seat}`);
  const dispose = () => Promise.all([server, place].map((one) => one[Symbol.asyncDispose]()));
  return { ...place, server, asked, [Symbol.asyncDispose]: dispose };
}

Deno.test("two judges see both orders, a third only their disagreements, and the table agrees", async () => {
  const minds = [[FOR_NEW, FOR_NEW], [TIE, TIE], [FOR_NEW, FOR_OLD, FOR_OLD], [
    FOR_NEW,
    FOR_OLD,
    TIE,
  ], [ALWAYS_FIRST, FOR_NEW, FOR_NEW]];
  await using place = await court(
    6,
    (n) => ({ judges: minds[n - 1] }),
    (n) => ({ partition: n === 6 ? "holdout" : "development" }),
  );
  const result = await judge(place.file);
  deepStrictEqual(result.rows, [
    {
      candidate: "challenger",
      pairs: 5,
      better: 2,
      same: 1,
      worse: 1,
      unsettled: 1,
      escalated: 3,
      byRule: 0,
    },
  ]);
  deepStrictEqual(place.asked(2).map(questionOf).sort(), [3, 3, 4, 4, 5, 5]);
  const first = place.asked(0).filter((request) => questionOf(request) === 1);
  deepStrictEqual(first.map((request) => shown(request, "first_answer")), ["alpha", "beta"]);
  has(first[0].text, "Prefer the kinder answer.", "The task.");
  lacks(
    first[0].text + first[1].text,
    "sitting",
    "challenger",
    "old-model",
    "new-model",
    "The new prompt",
    "incumbent",
  );
  ok(place.server.requests.every((request) => questionOf(request) !== 6));

  const read = judgedTrials(await readVerdicts(result.file)).objects().filter(({ system }) =>
    system === "challenger"
  );
  deepStrictEqual(Object.fromEntries(read.map((row) => [row.case_id, row.score])), {
    c1: 1,
    c2: 0,
    c3: -1,
    c4: null,
    c5: 1,
  });
  lacks(await place.read("out/run/verdicts.csv"), "alpha", "question", "private reason");
  has(wordJudge(result).commands, "parity verdicts");
  equal((await judge(place.file, { evidence: true })).bill.calls, 0);
  has(await place.read("out/run/verdicts.csv"), "alpha", "a private reason");
});

Deno.test("judges that always pick the first answer settle nothing", async () => {
  await using place = await court(3, () => ({ judges: [ALWAYS_FIRST, ALWAYS_FIRST, TIE] }));
  const { rows: [row] } = await judge(place.file);
  deepStrictEqual([row.same, row.unsettled, place.asked(2).length], [0, 3, 0]);
});

Deno.test("a judge that fails leaves a blank, and the third stands in", async () => {
  await using place = await court(
    1,
    () => ({ judges: [() => ({ status: 503 }), FOR_OLD, FOR_OLD] }),
  );
  const { rows: [row], file, warnings } = await judge(place.file);
  equal(row.worse, 1);
  deepStrictEqual(rowsIn(file).map(({ verdict }) => verdict), [
    "",
    "",
    "worse",
    "worse",
    "worse",
    "worse",
  ]);
  has(warnings.join(), "2 verdicts are missing", "HTTP 503");
});

Deno.test("failed, identical and missing answers need no judge", async () => {
  const answers = [{ fresh: { text: "bet", ending: "length" } }, { old: { ending: "refusal" } }, {
    fresh: "alpha",
  }, { fresh: { status: 500 } }];
  await using place = await court(4, (n) => answers[n - 1]);
  const { rows: [row] } = await judge(place.file);
  deepStrictEqual([row.worse, row.better, row.same, row.unsettled, place.asked(0).length], [
    1,
    1,
    1,
    1,
    0,
  ]);
});

Deno.test("judging reuses the run's answers, has a dry run, and keeps a budget of its own", async () => {
  await using place = await court(2, () => ({ judges: [TIE, TIE] }));
  await run(place.file);
  const dry = await judge(place.file, { dryRun: true });
  deepStrictEqual([dry.bill.calls, dry.bill.reused, place.server.requests.length], [
    2 * 3 * 2,
    4,
    4,
  ]);
  equal((await judge(place.file, { budget: 0.001 })).bill.stopped.reason, "budget");
  equal((await judge(place.file, { budget: 1 })).bill.calls, 8);
});

Deno.test("a panel needs two providers", async () => {
  await using place = await court(1, () => ({}));
  const panel = async (...names) =>
    judge(await place.rewrite({ judges: names.map((name) => place.server.model(name)) }));
  await refuses(() => panel("openai/a"), "invalid_settings", "two models from different providers");
  await refuses(() => panel("openai/a", "openai/b"), "invalid_settings", "different providers");
  await refuses(
    () => panel("openai/gpt-5", "azure/gpt-5-mini"),
    "invalid_settings",
    "different providers",
  );
  await refuses(() => panel("openai/a", "proxy/openai/a"), "invalid_settings", "different models");
  await refuses(
    () => judge(place.file, { candidate: ["sitting"] }),
    "invalid_settings",
    "other than the incumbent",
  );
  equal(place.server.requests.length, 0);
});
