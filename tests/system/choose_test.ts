import { deepEqual, equal, ok } from "node:assert/strict";
import { parseHTML } from "linkedom";
import { seededRandom, shuffled } from "../../lib/core/random.ts";
import { loadPrices, priceTrials, rank, readTrials, renderReport, route } from "../../lib/mod.ts";
import { Labels } from "../../lib/table/columns.ts";
import { wordRoute } from "../../lib/views/route/words.ts";
import { has, near, parity, realData, withRealData } from "../support.ts";

Deno.test(
  "mooncake: an unlimited cache hits 17,647,225 of 53,249,359 tokens",
  withRealData,
  async () => {
    const log = realData("mooncake", "conversation_trace_first4000.jsonl");
    const { denominators, configurations } = (await parity(["prompt-cache", log, "--json"])).json();
    deepEqual([denominators.unlimitedHitTokens, denominators.inputTokens], [
      17_647_225,
      53_249_359,
    ]);
    ok(configurations.every(({ readTokens }) => readTokens < 17_647_225));
  },
);

Deno.test("swebench: one figure names all 24 systems", withRealData, async () => {
  const path = realData("swebench-bash-only", "trials.csv");
  const result = rank(await readTrials(path, { column: { request_type: "family" } }), {
    incumbent: "gpt-5",
  });
  const mini = result.rows.find((row) => row.system === "gpt-5-mini");
  near(mini.difference, (28 - 54) / 500);
  near(mini.costPerAccepted, 0.059326, 1e-6);
  near(result.incumbent[0].costPerAccepted, 0.431358, 1e-6);
  deepEqual([result.rows.length, result.recommended], [23, null]);

  const { document } = parseHTML(renderReport(result));
  equal(document.querySelectorAll("figure").length, 1);
  const labels = [...document.querySelectorAll(".wide text")].map((text) => text.textContent);
  for (const { system } of [...result.rows, ...result.incumbent]) {
    ok(labels.includes(system), system);
  }
  const onPhone = [...document.querySelectorAll(".narrow text")].map((text) => text.textContent);
  equal(onPhone.filter((text) => /^\d+: /.test(text)).length, 23);
  has((await parity(["rank", path, "--incumbent", "gpt-5"])).out, "count as 3.9 independent cases");
});

Deno.test("swebench: keeping gpt-5 comes with the mix that is better", withRealData, async () => {
  const path = realData("swebench-bash-only", "trials.csv");
  const trials = await readTrials(path, { column: { request_type: "family" } });
  const { headline } = wordRoute(route(trials, { incumbent: "gpt-5" }));
  has(headline, "Keep gpt-5", "gemini-3-pro-preview", "gpt-5-mini", "is better by");
});

const HALF_AND_HALF = { incumbent: "gpt-4-1106-preview", budget: 0.0055 };

async function mmlu() {
  const prices = await loadPrices({
    perCall: { "gpt-4-1106-preview": 0.01, "mixtral-8x7b": 0.001 },
  });
  const path = realData("routellm", "mmlu.csv");
  return priceTrials(await readTrials(path, { column: { request_type: "family" } }), prices);
}

Deno.test(
  "mmlu: the router gains 2 to 3 points over a half-and-half mix",
  withRealData,
  async () => {
    const trials = await mmlu();
    const rows = Array.from(
      { length: 10 },
      (_, seed) => route(trials, { ...HALF_AND_HALF, seed }).rows[0],
    );
    for (const { gainOverRandom, randomMix } of rows) {
      ok(gainOverRandom.isShown);
      near(randomMix.shares[0].share, 0.5, 0.01);
    }
    const gain = rows.reduce((total, row) => total + row.gainOverRandom.difference, 0) /
      rows.length;
    console.log(`mean gain ${gain.toFixed(4)}`);
    // pandas, with unshrunk subject means over 20 random halves, gives 0.0290 (SD 0.0019).
    near(gain, 0.029, 0.003);
  },
);

Deno.test("mmlu: at most 7% of shuffles of the subjects claim a gain", withRealData, async () => {
  const trials = await mmlu();
  const [cases, subjects] = [trials.column("case_id"), trials.column("request_type")];
  const subjectOf = new Map(Array.from(cases.codes, (id, row) => [id, subjects.codes[row]]));
  const SHUFFLES = 200;
  let claims = 0;
  for (let seed = 0; seed < SHUFFLES; seed++) {
    const drawn = shuffled(subjectOf.values(), seededRandom(seed));
    const request_type = new Labels(
      "request_type",
      cases.codes.map((id) => drawn[id - 1]),
      subjects.values,
    );
    const [row] = route(trials.assign({ request_type }), { ...HALF_AND_HALF, seed }).rows;
    if (row.gainOverRandom.isShown) claims++;
  }
  console.log(`${claims} of ${SHUFFLES} shuffles claim a gain`);
  ok(claims <= 0.07 * SHUFFLES);
});

Deno.test("mmlu: a router fitted for a margin usually shows it", withRealData, async () => {
  const trials = await mmlu();
  const rows = Array.from(
    { length: 30 },
    (_, seed) => route(trials, { incumbent: HALF_AND_HALF.incumbent, seed }).rows[0],
  );
  const passed = rows.filter((row) => row.result === "non_inferior" && row.costRatio < 0.6).length;
  console.log(`${passed} of 30 splits pass`);
  ok(passed >= 21);
});
