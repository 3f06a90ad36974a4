import { deepEqual, equal, ok } from "node:assert/strict";
import { compare } from "../../lib/analysis/compare/compare.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { judgedTrials } from "../../lib/judges/judged_trials.ts";
import { verdictsFrom } from "../../lib/judges/verdicts/verdicts_from.ts";
import { rank } from "../../lib/choose/rank/rank.ts";
import { wordRank } from "../../lib/views/rank/words.ts";
import { has, near, refuses } from "../support.ts";
import { costing, field } from "./support.ts";

const incumbent = costing(1);
const obstacles = (result) =>
  Object.fromEntries(result.standings.map(({ system, obstacle }) => [system, obstacle]));
const checked = (passes, cost_usd = 0.5) => (i, t) => ({ cost_usd, "check.json": passes(i, t) });

Deno.test("the cheapest candidate that is shown non-inferior is recommended", () => {
  const result = rank(field(200, {
    incumbent,
    fair: costing(0.5),
    cheap: costing(0.2),
    poor: (i) => ({ score: i % 2, cost_usd: 0.01 }),
    unsure: (i) => ({ score: Number(i % 25 > 0), cost_usd: 0.1 }),
    dear: costing(2),
    unpriced: costing(null),
  }));
  equal(result.recommended, "cheap");
  deepEqual(Object.entries(obstacles(result)), [
    ["poor", "inferior"],
    ["unsure", "inconclusive"],
    ["cheap", null],
    ["fair", null],
    ["dear", "not_cheaper"],
    ["unpriced", "cost_unknown"],
  ]);
  const frontier = result.rows.filter((row) => row.onFrontier).map((row) => row.system);
  deepEqual([frontier, result.incumbent[0].onFrontier], [["poor", "unsure", "cheap"], false]);
});

Deno.test("with nothing shown cheaper, the incumbent stays", () => {
  const lumpy = (i) => ({ cost_usd: i === 0 ? 150 : 0.1 });
  const gap = (i) => ({ cost_usd: i === 0 ? null : 0.1 });
  const result = rank(field(200, { incumbent, same: costing(1), lumpy, gap }));
  deepEqual(obstacles(result), {
    lumpy: "saving_not_shown",
    same: "not_cheaper",
    gap: "cost_unknown",
  });
  equal(result.recommended, null);
  has(wordRank(result).headline, "Keep incumbent");
});

Deno.test("candidates share alpha", () => {
  const answer = (i) => ({ score: Number(i % 30 > 0), cost_usd: 0.5 });
  const trials = field(150, { incumbent, a: answer, b: answer, c: answer, d: answer });
  const alone = compare(trials, { candidate: "a", alpha: 0.05 / 4 }).rows[0];
  near(rank(trials).rows[0].lower, alone.lower);
  // Ties alone pass with 54 families, but only at the whole alpha.
  equal(rank(field(54, { incumbent, a: costing(0.5) })).recommended, "a");
  equal(rank(field(54, { incumbent, a: costing(0.5), b: costing(0.5) })).recommended, null);
});

Deno.test("alpha is shared down to 0.0001 and no further", async () => {
  const many = (n) => Object.fromEntries(Array.from({ length: n }, (_, i) => [`s${i}`, incumbent]));
  near(rank(field(3, { incumbent, ...many(10) }), { alpha: 0.001 }).settings.sharedAlpha, 1e-4);
  await refuses(
    () => rank(field(3, { incumbent, ...many(11) }), { alpha: 0.001 }),
    "invalid_option",
    "at most 10",
  );
});

Deno.test("ten candidates that are each a margin worse are seldom recommended", () => {
  const random = seededRandom(1);
  const worse = () => ({ score: Number(random() >= 0.1), cost_usd: 0.1 });
  const systems = Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`s${i}`, worse]));
  let wrong = 0;
  for (let run = 0; run < 150; run++) {
    if (rank(field(120, { incumbent, ...systems }), { margin: 0.1 }).recommended) wrong++;
  }
  ok(wrong <= 12, `${wrong} of 150`);
});

Deno.test("one broken check outweighs a better average and mended cases", () => {
  for (const trials of [1, 2, 3, 5]) {
    const result = rank(field(100, {
      incumbent: (i) => ({ ...checked((i) => i > 9, 1)(i), score: Number(i > 9) }),
      better: checked((i) => i !== 50),
    }, { trials }));
    deepEqual(obstacles(result), { better: "broken_check" });
    deepEqual(result.checks[0].examples, ["c50"]);
  }
});

Deno.test("a flake in one repeat is no break, but flaking far more often is", () => {
  const ranked = (passes) =>
    rank(field(100, { incumbent: checked(() => true, 1), new: checked(passes) }, { trials: 5 }));
  equal(ranked((i, t) => i > 3 || t > 0).recommended, "new");
  equal(ranked((i, t) => i > 30 || t > 0).recommended, null);
});

Deno.test("equally flaky checks are seldom called broken", () => {
  const random = seededRandom(2);
  for (
    const [trials, chanceOf] of [[2, () => 0.1], [3, () => 0.05], [3, (i) => i % 10 ? 0 : 0.5]]
  ) {
    const flaky = (i) => random() >= chanceOf(i);
    let broken = 0;
    for (let run = 0; run < 150; run++) {
      const { checks } = rank(
        field(60, { incumbent: checked(flaky), new: checked(flaky) }, { trials }),
      );
      if (checks[0]?.result === "broken") broken++;
    }
    ok(broken <= 12, `${broken} of 150 with ${trials} repeats`);
  }
});

Deno.test("a check that the candidate never ran is not a pass", () => {
  const result = rank(field(100, { incumbent: checked(() => true, 1), new: costing(0.5) }));
  deepEqual(obstacles(result), { new: "unmeasured_check" });
});

Deno.test("core decides, and any other bank but frontier can rule a candidate out", () => {
  const bankOf = (i) => i < 150 ? "core" : i < 180 ? "edge" : "frontier";
  const failsOn = (bank) => (i) => ({ score: Number(bankOf(i) !== bank), cost_usd: 0.5 });
  const result = rank(field(210, { incumbent, a: failsOn("edge"), b: failsOn("frontier") }, {
    of: (i) => ({ bank: bankOf(i) }),
  }));
  deepEqual(obstacles(result), { a: "inferior", b: null });
  equal(result.rows.length, 6);
});

Deno.test("without a core bank every bank must pass, and cost is compared over all", () => {
  const result = rank(field(300, { incumbent, a: (i) => ({ cost_usd: i % 2 ? 0.2 : 0.6 }) }, {
    of: (i) => ({ bank: i % 2 ? "chat" : "code" }),
  }));
  near(result.standings[0].cost.ratio, 0.4);
  equal(result.recommended, "a");
});

Deno.test("a candidate that timed out on, or skipped, many cases is not recommended", () => {
  const result = rank(field(300, {
    incumbent,
    slow: (i) => i < 60 ? { score: null, status: "timeout" } : { cost_usd: 0.1 },
    partial: (i) => i < 60 ? null : { cost_usd: 0.1 },
  }));
  deepEqual(obstacles(result), { slow: "inconclusive", partial: "inconclusive" });
});

Deno.test("lower can be better, and holdout rows are left out", () => {
  const errors = (score) => () => ({ score, cost_usd: 1 - score / 2 });
  const result = rank(
    field(200, { incumbent: errors(0.14), worse: errors(0.36) }, {
      of: (i) => ({ partition: i < 50 ? "holdout" : "development" }),
    }),
    { lowerIsBetter: true, acceptAt: 0.5 },
  );
  deepEqual([result.rows[0].result, result.rows[0].cases], ["inferior", 150]);
  near(result.rows[0].mean, 0.36);
  equal(result.denominators.holdoutRows, 100);
});

Deno.test("verdicts give a leader as judged, and never a recommendation", () => {
  const verdicts = verdictsFrom(Array.from({ length: 100 }, (_, i) => (
    { case_id: `c${i}`, judge: "j", verdict: "same", incumbent: "incumbent", candidate: "a" }
  )));
  const trials = field(100, { incumbent, a: costing(0.5) });
  const result = rank(judgedTrials(verdicts, { trials }));
  deepEqual([result.recommended, result.leader, result.settings.margin], [null, "a", 0.05]);
  near(result.rows[0].lower, compare(trials, { candidate: "a" }).rows[0].lower);
  ok(!JSON.stringify(result).includes("non_inferior"));
  has(wordRank(result).headline, "As judged");
});

Deno.test("an unclear incumbent lists the systems", async () => {
  await refuses(
    () => rank(field(3, { a: incumbent, b: incumbent })),
    "missing_option",
    "--incumbent",
    "a, b",
  );
  await refuses(() => rank(field(3, { a: incumbent })), "not_pairable", "no candidate");
});

Deno.test("the wording says why a clear interval is not enough, and where the leader loses", () => {
  const slow = (i) => ({ cost_usd: 0.5, ...i % 10 === 0 && { status: "timeout", score: null } });
  has(wordRank(rank(field(400, { incumbent, slow }))).findings.join(), "Not settled for slow");

  const small = (i) => ({ cost_usd: 0.5, score: i % 2 });
  const of = (i) => ({ bank: i % 2 ? "core" : "frontier" });
  const { headline, findings } = wordRank(rank(field(400, { incumbent, small }, { of })));
  has(headline, "on core");
  has(findings.join(), "But small is 100.0 points worse on frontier");
});
