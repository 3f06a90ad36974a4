import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { run, screen } from "../../lib/runner/mod.ts";
import { wordScreen } from "../../lib/views/runner/screen.ts";
import { screeningPolicy } from "../../lib/choose/screen/screening.ts";
import { has, near, parity, refuses } from "../support.ts";
import { project, providerServer, questionOf, questions, rowsIn, shown } from "./support.ts";

/** Plays the policy against systems that pass an exact share of every 20 cases, at a flat cost. */
function play(systems, options, contenders) {
  const names = Object.keys(systems).filter((name) => name !== options.incumbent);
  const policy = screeningPolicy(contenders ?? names.map((name) => ({ name })), {
    cases: 200,
    seed: 0,
    ...options,
  });
  let step = policy.next();
  while (!step.done) {
    const { systems: asked, cases: length } = step.value;
    step = policy.next(
      new Map(asked.map((name) => {
        const [share, cost, isKnown = () => true] = systems[name];
        const quality = Array.from(
          { length },
          (_, c) => isKnown(c) ? Number(c * 7 % 20 < share * 20) : NaN,
        );
        return [name, { quality, cost: Array(length).fill(cost) }];
      })),
    );
  }
  return Object.fromEntries(step.value.map((row) => [row.system, row]));
}
const outcomes = (rows) =>
  Object.fromEntries(Object.values(rows).map((row) => [row.system, row.outcome]));
const FIELD = { big: [0.9, 10], good: [0.9, 4], fair: [0.8, 2], poor: [0.2, 1] };

Deno.test("each objective has its own winner, and the hopeless stop after a few cases", () => {
  const capped = play(FIELD, { objective: { maxCost: 2 } });
  deepStrictEqual(outcomes(capped), {
    fair: "best",
    big: "misses_objective",
    good: "misses_objective",
    poor: "outscored",
  });
  deepStrictEqual([capped.fair.cases, capped.poor.cases, capped.big.cases], [200, 20, 20]);
  equal(play(FIELD, { objective: { saving: 0.5 }, incumbent: "big" }).good.outcome, "best");
  equal(play(FIELD, { objective: { margin: 0.05 }, incumbent: "big" }).good.outcome, "best");
  equal(play(FIELD, { objective: { margin: 0.15 }, incumbent: "big" }).fair.outcome, "best");
  ok(!Object.values(outcomes(play(FIELD, { objective: { maxCost: 0 } }))).includes("best"));
});

Deno.test("an unknown cost, or a score on few cases, never wins", () => {
  const systems = { unpriced: [1, NaN], patchy: [1, 1, (c) => c % 2], plain: [0.6, 1] };
  deepStrictEqual(
    outcomes(play(systems, { objective: { maxCost: 2 } })),
    { plain: "best", unpriced: "unmeasured", patchy: "unmeasured" },
  );
  const blind = play({ ...FIELD, big: [0.9, 10, (c) => c % 2] }, {
    objective: { margin: 0.05 },
    incumbent: "big",
  });
  ok(!Object.values(outcomes(blind)).includes("best"));
});

Deno.test("a model that is too dear as it is can win at a lower effort", () => {
  const contenders = [{ name: "big", efforts: ["big@low"] }, { name: "poor" }, {
    name: "dear",
    leastCost: 3,
  }];
  const rows = play({ ...FIELD, "big@low": [0.85, 2] }, { objective: { maxCost: 2 } }, contenders);
  deepStrictEqual([rows["big@low"].outcome, rows.dear.outcome, rows.dear.cases], [
    "best",
    "priced_out",
    0,
  ]);
});

const priced = (server, name, output, more) =>
  server.model(`vllm/${name}`, { price: { input: 0, output }, max_output_tokens: 10, ...more });

Deno.test("screen tries models, prompts and efforts, says what it saved, and hands over", async () => {
  await using server = providerServer((request) => {
    const { model, body, text } = request;
    const isAble = model === "large" ||
      (model === "mid" && text.includes("Think.") && body.reasoning_effort === "high");
    return isAble || (model === "mid" && questionOf(request) % 4) ? "yes" : "no";
  });
  await using place = await project(
    {
      systems: {
        large: priced(server, "large", 100),
        mid: priced(server, "mid", 10),
        prompted: priced(server, "mid", 10, { prompt: "Think.", efforts: ["low", "high"] }),
        tiny: priced(server, "tiny", 1),
        dear: priced(server, "dear", 1, { price: { input: 1e5, output: 1 } }),
      },
    },
    questions(
      64,
      (n) => ({
        partition: n > 62 ? "holdout" : n > 60 ? "calibration" : "development",
        request_type: `t${n % 2}`,
      }),
    ),
  );
  const options = { margin: 0.05, maxCost: 0.0005 };
  const dry = await screen(place.file, { ...options, dryRun: true });
  equal(server.requests.length, 0);

  const result = await screen(place.file, options);
  equal(result.best, "prompted@high");
  ok(server.requests.every((request) => request.model !== "dear" && questionOf(request) <= 60));
  deepStrictEqual([result.screening.answers, result.everything.answers], [
    server.requests.length,
    7 * 60,
  ]);
  ok(result.bill.calls <= dry.bill.calls && result.bill.calls < 7 * 60 / 2);
  near(result.screening.cost, result.bill.spent);
  const { headline, findings } = wordScreen(result);
  has(headline, "prompted@high is the cheapest candidate within 5 points of large");
  has(
    findings.join(),
    "Running everything would take 420 answers",
  );
  has(wordScreen(result).commands, "parity route");
  const routed = await parity(result.handover.commands.at(-1));
  equal(routed.code, 0, routed.err);
  equal((await run(place.file, { systems: ["large"] })).bill.calls, 2);
});

Deno.test("a screening that runs out of budget picks nothing, and resumes", async () => {
  await using server = providerServer();
  await using place = await project({
    systems: { a: priced(server, "a", 100), b: priced(server, "b", 10) },
  }, questions(20));
  const stopped = await screen(place.file, { budget: 0.015 });
  deepStrictEqual([stopped.best, stopped.rows.map(({ outcome }) => outcome)], [null, [
    "unfinished",
    "unfinished",
  ]]);
  has(wordScreen(stopped).headline, "no pick");
  deepStrictEqual([(await screen(place.file)).best, server.requests.length], ["b", 40]);
  await refuses(() => screen(place.file, { saving: 50 }), "invalid_option", "--saving", "0.5");
  await refuses(
    async () => screen(await place.rewrite({ checks: {} })),
    "invalid_settings",
    "measure of quality",
  );
});

Deno.test("with no checks, judges measure quality, and both handovers run", async () => {
  await using server = providerServer((request) => {
    if (!request.model.startsWith("judge")) return request.model;
    const place = ["first", "second"].find((side) => shown(request, `${side}_answer`) === "bad");
    return JSON.stringify({
      reason: "",
      verdict: { first: "second", second: "first" }[place] ?? "tie",
    });
  });
  const log = questions(14).map(({ input }, i) =>
    JSON.stringify({
      timestamp: 1_700_000_000 + i,
      cost_usd: 0.01,
      request: { messages: [{ role: "user", content: input }] },
      response: "old",
    })
  );
  await using place = await project(
    {
      cases: undefined,
      calls: "log.jsonl",
      prices: "prices.yaml",
      checks: {},
      systems: {
        old: { recorded: true },
        fine: priced(server, "fine", 10, { price: undefined }),
        bad: priced(server, "bad", 1),
      },
      judges: [server.model("openai/judge0"), server.model("google/judge1")],
    },
    [],
    {
      "log.jsonl": log.join("\n"),
      "prices.yaml": "date: 2027-01-01\nmodels: { vllm/fine: { input: 0, output: 10 } }",
    },
  );
  const { best, rows, handover } = await screen(place.file);
  deepStrictEqual([best, rows.find(({ system }) => system === "bad").quality], ["fine", -1]);
  equal(rowsIn(handover.verdicts).length, 14 * 4);
  const ends = await Promise.all(handover.commands.map((args) => parity(args)));
  deepStrictEqual(ends.map(({ code }) => code), [0, 0], ends.map(({ err }) => err).join());
});
