import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { compare } from "../../lib/analysis/compare/compare.ts";
import { bestMix, expected } from "../../lib/choose/route/best_mix.ts";
import { applyPolicy } from "../../lib/choose/route/policy.ts";
import { route } from "../../lib/choose/route/route.ts";
import { routedTrials } from "../../lib/choose/route/routed_trials.ts";
import { seededRandom, shuffled } from "../../lib/core/random.ts";
import { policyJson, readPolicy } from "../../lib/formats/policy_file.ts";
import { judgedTrials } from "../../lib/judges/judged_trials.ts";
import { verdictsFrom } from "../../lib/judges/verdicts/verdicts_from.ts";
import { shrunkMeans } from "../../lib/stats/shrinkage.ts";
import { tableFacts } from "../../lib/table/table.ts";
import { trialsFrom } from "../../lib/trials/trials_from.ts";
import { wordRoute } from "../../lib/views/route/words.ts";
import { folder, has, near, refuses, ROOT } from "../support.ts";
import { costing, field, fieldRows } from "./support.ts";

const incumbent = costing(1);
const of = (i) => ({ request_type: i % 2 ? "hard" : "easy" });
const small = (i) => ({ score: 1 - i % 2, cost_usd: 0.1 });
const SAMPLE = join(ROOT, "tests/fixtures/choose/policy_v1.json");
const uses = ({ policy }) => Object.fromEntries(policy.routes.map(({ when, use }) => [when, use]));

Deno.test("easy requests go to the small system, and that beats a random mix", () => {
  const [row] = route(field(400, { incumbent, small }, { of }), { saving: 0.45 }).rows;
  deepEqual(uses(row), { easy: { small: 1 }, hard: { incumbent: 1 } });
  near(row.costPerCall, 0.55, 1e-6);
  near(row.randomMix.costPerCall, 0.55, 1e-6);
  near(row.gainOverRandom.difference, 0.25, 1e-6);
  near(row.bestSingle.difference, -0.5);
  deepEqual([row.result, row.gainOverRandom.isShown, row.cases], ["non_inferior", true, 200]);
});

Deno.test("each objective gets its own mix, and they share alpha", () => {
  const options = { saving: [0.225, 0.99], budget: 0.325, margin: 0.1 };
  const { rows, settings } = route(field(400, { incumbent, small }, { of }), options);
  near(rows[0].costPerCall, 0.55, 1e-6); // a saving that costs no quality is taken whole
  deepEqual([rows[1].feasible, rows[1].bestSingle], [false, null]);
  deepEqual(uses(rows[2]).hard, { incumbent: 0.5, small: 0.5 });
  ok(rows[3].result === "non_inferior" && rows[3].costPerCall <= 0.5501);
  near(settings.sharedAlpha, 0.0125);
});

Deno.test("the best mix matches a search over a grid of mixes", () => {
  const random = seededRandom(3);
  for (let run = 0; run < 20; run++) {
    const table = () => [0, 1, 2].map(() => [random(), random()]);
    const estimates = { traffic: [0.3, 0.7], quality: table(), cost: table() };
    const budget = expected(estimates, bestMix(estimates, 0), "cost") + random() * 0.3;
    const found = bestMix(estimates, budget);
    ok(expected(estimates, found, "cost") <= budget + 1e-9);
    const splits = [];
    for (let a = 0; a <= 8; a++) for (let b = 0; a + b <= 8; b++) splits.push([a, b, 8 - a - b]);
    for (const [x, y] of splits.flatMap((x) => splits.map((y) => [x, y]))) {
      const mix = [0, 1, 2].map((s) => [x[s] / 8, y[s] / 8]);
      if (expected(estimates, mix, "cost") > budget) continue;
      ok(expected(estimates, mix, "quality") <= expected(estimates, found, "quality") + 1e-7);
    }
  }
});

Deno.test("shrinkage follows the formula, and pulls a small group furthest", () => {
  const group = (...values) => ({ values, weights: values.map(() => 1) });
  // Within 2, between (16 - 2) / 2 = 7: each mean keeps 7 / 8 of its distance from 3.
  deepEqual([...shrunkMeans([group(0, 2), group(4, 6)])], [1.25, 4.75]);
  deepEqual([...shrunkMeans([group(0, 10), group(1, 11)])], [5.5, 5.5]);
  const many = Array(20).fill([0, 2]).flat();
  const [large, tiny] = shrunkMeans([
    group(...many),
    group(0, 2),
    group(...many.map((x) => x + 1)),
  ]);
  ok(large < 1.05 && tiny > 1.2);
});

Deno.test("groups that mean nothing seldom claim a gain", () => {
  const random = seededRandom(4);
  const noisy = (chance, cost_usd) => () => ({ score: Number(random() < chance), cost_usd });
  let claims = 0;
  for (let run = 0; run < 150; run++) {
    const trials = field(300, { incumbent: noisy(0.8, 1), small: noisy(0.7, 0.1) }, {
      of: (i) => ({ request_type: `t${i % 30}` }),
    });
    if (route(trials, { saving: 0.45 }).rows[0].gainOverRandom.isShown) claims++;
  }
  ok(claims <= 10, `${claims} of 150`);
});

Deno.test("the policy depends on half of the families only, and on no row order", () => {
  const more = (i) => ({ ...of(i), family: `f${Math.floor(i / 4)}` });
  const graded = (spoilt) => (i) => ({
    score: (Math.floor(i / 4) === spoilt ? 0 : 0.9) - (i % 2 ? 0 : -0.1),
    cost_usd: Math.floor(i / 4) === spoilt ? 0.4 : 0.1,
  });
  const rowsOf = (spoilt) => fieldRows(48, { incumbent, small: graded(spoilt) }, { of: more });
  const run = (rows) => route(trialsFrom(rows), { saving: 0.3 }).rows[0];
  const base = run(rowsOf(-1));
  const moved = Array.from({ length: 12 }, (_, f) => run(rowsOf(f)))
    .filter((row) => policyJson(row.policy) !== policyJson(base.policy));
  equal(moved.length, 6);
  equal(base.families, 6);
  const reordered = run(shuffled(rowsOf(-1), seededRandom(5)));
  deepEqual(reordered.policy, base.policy);
  near(reordered.lower, base.lower);
});

Deno.test("too few cases for the margin keep everything with the incumbent", () => {
  const result = route(field(40, { incumbent, small }, { of }));
  deepEqual(result.rows[0].shares, [{ system: "incumbent", share: 1 }]);
  has(wordRoute(result).headline, "Keep incumbent");
});

Deno.test("a system with no price, missing answers or a broken check gets no such requests", () => {
  const withCheck = (answer, passes = (_) => true) => (i) =>
    answer(i) && { ...answer(i), "check.json": passes(i) };
  const result = route(
    field(400, {
      incumbent: withCheck(incumbent),
      unpriced: withCheck(costing(null)),
      patchy: withCheck((i) => i < 40 ? { cost_usd: 0.5 } : null),
      sloppy: withCheck(costing(0.1), (i) => i % 2 === 0 || i % 3 > 0),
    }, { of }),
  );
  deepEqual(uses(result.rows[0]).easy, { sloppy: 1 });
  deepEqual(uses(result.rows[0]).hard, { incumbent: 1 });
  has(result.warnings.join(), '"unpriced" is unknown');
});

Deno.test("a router may use only what is known before the answer", async () => {
  const trials = field(40, {
    incumbent: () => ({ cost_usd: 1, steps: 3 }),
    small: () => ({ cost_usd: 0.1, steps: 5 }),
  }, { of: (i) => ({ family: `f${i}`, language: i % 2 ? "de" : "en", tier: i % 3 ? "a" : "b" }) });
  await refuses(
    () => route(trials),
    "missing_option",
    "--on COLUMN",
    "--column request_type=family",
  );
  await refuses(() => route(trials, { on: ["score"] }), "unusable_column", "cannot use score");
  await refuses(
    () => route(trials, { on: ["steps"] }),
    "conflicting_values",
    "two values of steps",
  );
  await refuses(
    () => route(trials, { on: ["language"], saving: 50 }),
    "invalid_option",
    "write 0.5",
  );
  equal(route(trials, { on: ["language", "tier"] }).denominators.groups, 4);
});

Deno.test("a router fitted on verdicts is never non-inferior", () => {
  const verdicts = verdictsFrom(Array.from({ length: 400 }, (_, i) => ({
    case_id: `c${i}`,
    judge: "j",
    verdict: i % 2 ? "worse" : "same",
    incumbent: "incumbent",
    candidate: "small",
    ...of(i),
  })));
  const result = route(judgedTrials(verdicts, { trials: field(400, { incumbent, small }) }));
  equal(result.rows[0].result, "within_margin_as_judged");
  near(result.rows[0].bestSingle.difference, 0);
  ok(result.rows[0].costRatio < 0.56 && !JSON.stringify(result).includes("non_inferior"));
});

Deno.test("a version 1 policy opens, splits by key and sends strangers to the incumbent", async () => {
  const policy = await readPolicy(SAMPLE);
  equal(policyJson(policy), await Deno.readTextFile(SAMPLE));
  equal(applyPolicy(policy, { request_type: " Easy" }, 0), "small");
  equal(applyPolicy(policy, { request_type: "new" }, 0), "incumbent");
  equal(applyPolicy(policy, {}, 0), "incumbent");
  const picks = Array.from({ length: 4000 }, (_, id) => applyPolicy(policy, of(1), id));
  near(picks.filter((system) => system === "small").length / 4000, 0.25, 0.02);

  await using dir = await folder({ "p.json": policyJson(policy).replace("0.25", "0.5") });
  await refuses(() => readPolicy(dir.path("p.json")), "invalid_settings", "line 8", "add up to 1");
});

Deno.test("the routed mix is a system that can be compared, without response ids", async () => {
  const policy = await readPolicy(SAMPLE);
  const named = (answer, name) => (i) =>
    i === 0 && name === "s" ? null : { ...answer(i), response_id: name + i };
  const trials = field(200, { incumbent: named(incumbent, "i"), small: named(small, "s") }, {
    of,
  });
  const mixed = routedTrials(trials, policy);
  const routed = mixed.objects().filter((row) => row.system === "routed");
  equal(routed.length, 199);
  ok(
    routed.every((row) =>
      row.routed_to === applyPolicy(policy, row, row.case_id) && !row.response_id
    ),
  );
  equal(compare(mixed, { candidate: "routed" }).rows[0].candidateTrials.missing, 1);
  has(tableFacts(mixed).warnings, "lacks 1 case");
  equal(trials.objects().filter((row) => row.response_id).length, 399);
  await refuses(
    () => routedTrials(field(4, { incumbent }, { of }), policy),
    "unknown_name",
    '"small"',
  );
});

Deno.test("a group that was only lucky on a broken check stays barred, however many wordings", () => {
  for (const wordings of [1, 4]) {
    const answer = (cost_usd, passes) => (i, t) => ({
      cost_usd,
      variant: `w${t}`,
      "check.json": passes(i),
    });
    const trials = field(400, {
      incumbent: answer(1, () => true),
      sloppy: answer(0.1, (i) => i < 40 || i % 7 > 1),
    }, { trials: wordings, of: (i) => ({ request_type: i < 40 ? "lucky" : `type${i % 4}` }) });
    const used = route(trials, { saving: 0.02 }).rows.flatMap((row) =>
      Object.values(uses(row)).flatMap(Object.keys)
    );
    deepEqual(new Set(used), new Set(["incumbent"]));
  }
});
