import { deepEqual, equal, ok } from "node:assert/strict";
import { acceptedTaskCost, trialsFrom } from "../../lib/mod.ts";
import { has, near, pairedRows, refuses, repeat } from "../support.ts";

const costOf = (rows, options) => acceptedTaskCost(trialsFrom(rows), options);
const alone = (trials, options) =>
  costOf(trials.map((trial, i) => ({ case_id: `c${i}`, system: "s", score: 1, ...trial })), options)
    .rows[0];

Deno.test("failures are paid for: one $1 success and one $1 truncation cost $2 per accepted task", () => {
  const row = alone([{ cost_usd: 1 }, { score: null, status: "truncated", cost_usd: 1 }]);
  deepEqual([row.tasks, row.accepted, row.spend, row.costPerAccepted], [2, 1, 2, 2]);
});

Deno.test("every part counts, and a retried attempt is a retry", () => {
  const parts = {
    cost_model: 1,
    cost_tool: 0.5,
    cost_retrieval: 0.25,
    cost_grader: 0.125,
    review_minutes: 3,
  };
  const row = alone([
    {
      case_id: "a",
      trial: 1,
      attempt: 1,
      score: null,
      status: "timeout",
      cost_model: 2,
      latency_ms: 30,
    },
    { case_id: "a", trial: 1, attempt: 2, ...parts, latency_ms: 10, model_used: "fallback" },
  ], { reviewRate: 60, gradingInProduction: true });
  deepEqual(row.parts, {
    model: 1,
    tool: 0.5,
    retrieval: 0.25,
    grader: 0.125,
    retry: 2,
    review: 3,
  });
  deepEqual([row.tasks, row.costPerAccepted, row.p50Ms, row.reviewMinutes], [1, 6.875, 40, 3]);
  deepEqual(row.models, [{ model: "fallback", tasks: 1 }]);
});

Deno.test("unknown cost stays unknown, and a cost of 0 is a price only if it is declared free", () => {
  const blank = alone([{ cost_usd: 1 }, { cost_usd: null }]);
  deepEqual([blank.spend, blank.spendAtLeast, blank.unpriced, blank.costPerAccepted], [
    null,
    1,
    1,
    null,
  ]);
  has(alone([{ cost_usd: 1, review_minutes: 2 }]).reason, "no hourly rate");
  has(
    alone([{ cost_model: 1, cost_tool: null }, { cost_model: 1, cost_tool: 1 }]).reason,
    "cost_tool",
  );
  equal(alone([{ cost_grader: 1 }]).costPerAccepted, null);
  equal(alone([{ cost_usd: 0 }]).costPerAccepted, null);
  equal(alone([{ cost_usd: 0, free: true }]).costPerAccepted, 0);
});

Deno.test("one unpriced trial voids the claim of a saving", () => {
  const rows = pairedRows(
    repeat(30, [1, 1]),
    (i, system) => ({ cost_usd: system === "incumbent" ? 1 : i ? 0.1 : null }),
  );
  const [ratio] = costOf(rows).ratios;
  deepEqual([ratio.ratio, ratio.upper, ratio.reason], [null, null, "cost_usd is blank"]);
});

Deno.test("a failed call with no cost is priced against the claim", () => {
  const rows = pairedRows(
    repeat(3, [1, 1]),
    (i) => i ? { cost_usd: 1 } : { score: null, status: "timeout" },
  );
  deepEqual(costOf(rows).rows.map((row) => [row.system, row.costPerAccepted, row.assumed]), [[
    "incumbent",
    1,
    1,
  ], ["candidate", 1.5, 1]]);
});

Deno.test("extra repeats of hard cases in one arm fake no saving", () => {
  const rows = pairedRows(
    [...repeat(8, [1, 1]), ...repeat(2, [0, 0])],
    (i) => ({ cost_usd: i < 8 ? 1 : 5 }),
  );
  const hard = rows.filter(({ system, score }) => system === "incumbent" && score === 0);
  near(costOf([...rows, ...repeat(4, hard).flat()]).ratios[0].ratio, 1);
});

Deno.test("first-pass acceptance is kept apart from recovery, and a person's rejection stands", () => {
  const row = alone([{ cost_usd: 1 }, { cost_usd: 1, recovered: true }, {
    cost_usd: 1,
    human_review: "reject",
  }]);
  deepEqual(
    [row.accepted, row.firstPass, row.recovered, row.costPerAccepted, row.costPerFirstPass],
    [2, 1, 1, 1.5, 3],
  );
});

Deno.test("graded scores need a threshold or an accepted column", () => {
  const graded = [{ score: 0.9, cost_usd: 1 }, { score: 0.4, cost_usd: 1 }];
  has(alone(graded).reason, "a score to accept at");
  equal(alone(graded, { acceptAt: 0.9 }).costPerAccepted, 2);
  equal(alone(graded.map((trial) => ({ ...trial, accepted: true }))).costPerAccepted, 1);
});

Deno.test("an arm that accepts nothing has no ratio", () => {
  const [ratio] = costOf(pairedRows(repeat(5, [1, 0]), () => ({ cost_usd: 1 }))).ratios;
  ok(ratio.ratio === null && ratio.reason.includes("candidate"));
});

Deno.test("p50 and p95 interpolate as R's default quantile does", () => {
  const row = alone([5, 1, 4, 2, 3].map((latency_ms) => ({ latency_ms })));
  near(row.p50Ms, 3);
  near(row.p95Ms, 4.8);
});

Deno.test("a total below its parts is refused", async () => {
  await refuses(
    () => alone([{ cost_usd: 1, cost_tool: 2 }]),
    "conflicting_values",
    "row 1",
    "cost_model=cost_usd",
  );
});
