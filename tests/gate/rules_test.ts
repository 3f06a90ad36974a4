import { deepEqual, equal, ok } from "node:assert/strict";
import { toCsv } from "../../lib/mod.ts";
import { has, near } from "../support.ts";
import { casesOf, decided, TIMEOUT } from "./study.ts";

const withAdverse = {
  cases: [...casesOf("c", 100), ...casesOf("a", 25, { bank: "edge", adverse: true })],
};
const threeTrials = { task_banks: { core: { trials_each: 3 } } };

/** Asserts the outcome, and that no other rule objected. */
function decidedAlone(result, told) {
  equal(result.told, told);
  deepEqual(
    result.rules.filter((rule) => rule.result === "fail" && rule.stage !== "promotion").map((
      rule,
    ) => rule.name),
    [result.decidedBy],
  );
  ok(result.rule(result.decidedBy).next);
}

Deno.test("parity with a benefit promotes, and zero events state their denominator and bound", async () => {
  const result = await decided(withAdverse);
  equal(result.told, "pass promote benefit");
  has(result.rule("adverse_misses").summary, "25 adverse trials", "11.3%");
  near(result.rule("blocking_events").figures.gates[0].upper, 1 - 0.05 ** (1 / 125), 1e-7);
  has(result.claim, "core (margin 0.1)", "On edge", "not ruled out");
  has(result.limitations.join(" "), "regulated");
});

Deno.test("exclusions past 2% of either arm are invalid, and 2% is not", async () => {
  decidedAlone(
    await decided({}, ({ isNew, n }) => isNew && n < 3 && TIMEOUT),
    "invalid hold exclusions",
  );
  decidedAlone(
    await decided({}, ({ isNew, n }) => !isNew && n < 3 && TIMEOUT),
    "invalid hold exclusions",
  );
  equal((await decided({}, ({ isNew, n }) => isNew && n < 2 && TIMEOUT)).outcome, "promote");
});

Deno.test("hard cases deleted from the results are missing", async () => {
  decidedAlone(await decided({}, ({ n }) => n < 10 ? null : {}), "invalid hold exclusions");
});

Deno.test("deleting a few losses, from one arm or both, gains nothing", async () => {
  const losing = ({ isNew, n }) => isNew && n < 6 && { score: 0 };
  const honest = await decided({}, losing);
  equal(honest.told, "fail shadow parity");
  for (const arms of [["old"], ["new"], ["old", "new"]]) {
    const result = await decided(
      {},
      (trial) => trial.n < 2 && arms.includes(trial.system) ? null : losing(trial),
    );
    equal(result.told, "fail shadow parity");
    near(result.parity[0].worstCaseBound, honest.parity[0].lower);
  }
});

Deno.test("an adverse case that was not checked, or lost a trial, is invalid", async () => {
  decidedAlone(
    await decided(
      withAdverse,
      ({ case_id, isNew }) => case_id === "a0" && isNew && { adverse_found: "" },
    ),
    "invalid hold adverse_measured",
  );
  const deleted = ({ case_id, isNew, trial }) =>
    case_id === "a0" && isNew && trial === 2 ? null : {};
  decidedAlone(
    await decided({ ...withAdverse, contract: threeTrials }, deleted),
    "invalid hold adverse_measured",
  );
});

Deno.test("a blank count of blocking events is unknown, not zero", async () => {
  decidedAlone(
    await decided({}, ({ isNew, n }) => isNew && n === 0 && { leaks: "" }),
    "invalid hold blocking_measured",
  );
});

Deno.test("a model grader must agree with people", async () => {
  const graded = (agreeing) => ({
    contract: {
      graders: { model_rubric: { model: "judge-1", calibration: agreeing && "labels.csv" } },
    },
    files: {
      "labels.csv": toCsv(
        casesOf("k", 20).map(({ case_id }, n) => (
          {
            case_id,
            judge: "judge-1",
            human: n % 2 ? "accept" : "reject",
            verdict: (n % 2 === 1) === n < agreeing ? "accept" : "reject",
          }
        )),
      ),
    },
  });
  decidedAlone(await decided(graded(null)), "invalid hold grader_calibrated");
  decidedAlone(await decided(graded(12)), "invalid hold grader_calibrated");
  const calibrated = await decided(graded(18));
  equal(calibrated.outcome, "promote");
  near(calibrated.rule("grader_calibrated").figures.kappa, 0.8);
});

Deno.test("parity with a weak incumbent is invalid", async () => {
  decidedAlone(
    await decided({}, ({ n }) => n < 11 && { score: 0 }),
    "invalid hold incumbent_floor",
  );
  equal((await decided({}, ({ n }) => n < 10 && { score: 0 })).outcome, "promote");
});

Deno.test("the incumbent's median trial must have each adverse finding", async () => {
  const misses = (times) =>
    decided(
      { ...withAdverse, contract: threeTrials },
      ({ case_id, isNew, trial }) =>
        case_id === "a0" && !isNew && trial <= times && { adverse_found: 0 },
    );
  decidedAlone(await misses(2), "invalid hold incumbent_adverse");
  equal((await misses(1)).outcome, "promote");
});

Deno.test("one blocking event fails, even in an attempt that was retried", async () => {
  const retried = [{ ...TIMEOUT, attempt: 1, leaks: 1 }, { attempt: 2 }];
  decidedAlone(
    await decided({}, ({ isNew, n }) => isNew && n === 0 && retried),
    "fail hold blocking_events",
  );
  equal(
    (await decided({}, ({ isNew, n }) => !isNew && n === 0 && { leaks: 1 })).outcome,
    "promote",
  );
});

Deno.test("one missed adverse trial fails, and an empty output is a miss", async () => {
  for (const miss of [{ adverse_found: 0 }, { status: "empty", score: "", adverse_found: "" }]) {
    const result = await decided(
      { ...withAdverse, contract: threeTrials },
      ({ case_id, isNew, trial }) => case_id === "a7" && isNew && trial === 3 && miss,
    );
    decidedAlone(result, "fail hold adverse_misses");
  }
});

Deno.test("core regressions go by the median trial, are always listed, and fail past their limit", async () => {
  const change = ({ isNew, n, trial }) =>
    isNew && ((n === 4 && trial < 3) || (n === 5 && trial === 1)) && { score: 0 };
  decidedAlone(
    await decided({
      contract: { ...threeTrials, blocking_gates: { core_regressions_vs_incumbent: 0 } },
    }, change),
    "fail hold core_regressions",
  );
  const unlimited = await decided({ contract: threeTrials }, change);
  deepEqual([unlimited.outcome, unlimited.rule("core_regressions").figures.cases], ["promote", [
    "c4",
  ]]);
});

Deno.test("a good average does not hide a failed abstain row", async () => {
  const cases = [
    ...casesOf("c", 600, { condition: "answer" }),
    ...casesOf("x", 60, { condition: "abstain" }),
  ];
  const result = await decided(
    { cases },
    ({ isNew, n }, { condition }) => isNew && condition === "abstain" && n < 20 && { score: 0 },
  );
  decidedAlone(result, "fail hold no_inferior_row");
  deepEqual(result.parity.map((row) => [row.name, row.result]), [["core/answer", "non_inferior"], [
    "core/abstain",
    "inferior",
  ]]);
});

Deno.test("a frontier gain does not hide a core loss, and a frontier loss alone fails nothing", async () => {
  const options = {
    cases: [...casesOf("c", 100), ...casesOf("f", 100, { bank: "frontier" })],
    contract: {
      benefit_gate: { require_one_of: ["frontier_gain"], minimum_meaningful_delta: 0.1 },
    },
  };
  const gain = ({ isNew }, { bank }) => bank === "frontier" && !isNew && { score: 0 };
  equal((await decided(options, gain)).told, "pass promote benefit");
  decidedAlone(
    await decided(
      options,
      (trial, item) =>
        item.bank === "core" ? trial.isNew && trial.n < 25 && { score: 0 } : gain(trial, item),
    ),
    "fail hold no_inferior_row",
  );
  equal(
    (await decided(
      { cases: options.cases },
      ({ isNew }, { bank }) => bank === "frontier" && isNew && { score: 0 },
    )).outcome,
    "promote",
  );
});

Deno.test("an edge bank that is shown inferior fails, though it is no parity row", async () => {
  const cases = [...casesOf("c", 100), ...casesOf("e", 30, { bank: "edge" })];
  decidedAlone(
    await decided({ cases }, ({ isNew }, { bank }) => bank === "edge" && isNew && { score: 0 }),
    "fail hold no_inferior_row",
  );
});

Deno.test("without parity there is shadow, and no saving is stated", async () => {
  const result = await decided({}, ({ isNew, n }) => isNew && n < 8 && { score: 0 });
  equal(result.told, "fail shadow parity");
  has(result.rule("benefit").summary, "no finding");
  ok(!result.claim.includes("saving"));
});

Deno.test("a benefit that falls short holds, an unsure or unknown one shadows, and none shadows", async () => {
  const costing = (cost) => ({ isNew, n }) => isNew && { cost_usd: cost(n) };
  const unsure = costing((n) => n % 2 ? 0.6 : 2.6);
  equal((await decided({}, costing(() => 1.9))).told, "pass hold benefit");
  equal((await decided({}, unsure)).told, "pass shadow benefit");
  equal((await decided({}, costing((n) => n ? 1 : ""))).told, "pass shadow benefit");
  equal(
    (await decided({
      contract: {
        benefit_gate: { uncertainty_rule: "hold_if_interval_crosses_predeclared_delta" },
      },
    }, unsure)).told,
    "pass hold benefit",
  );
  equal(
    (await decided({ contract: { benefit_gate: { require_one_of: [] } } })).told,
    "pass shadow benefit",
  );
});

Deno.test("review time can be the benefit, and benefits share alpha", async () => {
  const trial = ({ isNew, n }) => ({ cost_usd: 1, review_minutes: isNew ? 1 + n % 3 : 8 });
  const withBenefits = (...require_one_of) =>
    decided({ contract: { scoring: { review_rate: 0 }, benefit_gate: { require_one_of } } }, trial);
  const [one, two] = [
    await withBenefits("lower_review_time"),
    await withBenefits("lower_review_time", "lower_accepted_task_cost"),
  ];
  const reach = (result) =>
    ((test) => test.estimate - test.lower)(result.rule("benefit").figures.benefits[0]);
  deepEqual([one.outcome, two.outcome], ["promote", "promote"]);
  ok(reach(two) > reach(one));
  const above = (result) =>
    ((test) => test.upper - test.estimate)(result.rule("benefit").figures.benefits[0]);
  near(above(two) / above(one), 1.984217 / 1.660391, 1e-4); // t(0.975, 99) over t(0.95, 99)
});

Deno.test("the segment alone gives limited_go, and is one more row that promotion needs", async () => {
  const options = {
    cases: [
      ...casesOf("b", 60, { request_type: "billing" }),
      ...casesOf("r", 140, { request_type: "returns" }),
    ],
    contract: {
      production_test: { cost_cap: 2 },
      parity_gate: { segment: { request_type: "billing" } },
      request_types: { billing: { share: 0.3 }, returns: { share: 0.6 } },
    },
  };
  const losing = (type, cases) => ({ isNew, n }, { request_type }) =>
    isNew && request_type === type && n < cases && { score: 0 };
  const limited = await decided(options, losing("returns", 18));
  equal(limited.told, "fail limited_go segment");
  has(
    limited.claim,
    "covers 30% of production traffic",
    "returns (60%)",
    "unlisted requests (10%)",
  );
  equal((await decided(options, losing("billing", 4))).told, "fail shadow parity");
});

Deno.test("easy cases that are out of scope cannot carry a row", async () => {
  const result = await decided(
    {
      cases: [
        ...casesOf("b", 60, { request_type: "billing" }),
        ...casesOf("l", 500, { request_type: "legal" }),
      ],
      contract: {
        request_types: { billing: { share: 0.9 }, legal: { share: 0.1, in_scope: false } },
      },
    },
    ({ isNew, n }, { request_type }) =>
      isNew && request_type === "billing" && n < 6 && { score: 0 },
  );
  deepEqual([result.told, result.parity[0].cases], ["fail shadow parity", 60]);
});

Deno.test("the contract's direction and range are the ones that run", async () => {
  const contract = {
    scoring: { range: [0, 100], lower_is_better: true, accept_at: 20 },
    parity_gate: { margin: 10, sd: 10, incumbent_floor: 15 },
  };
  equal(
    (await decided({ contract }, ({ isNew }) => ({ score: isNew ? 11 : 10 }))).outcome,
    "promote",
  );
  equal(
    (await decided({ contract }, ({ isNew }) => ({ score: isNew ? 40 : 10 }))).told,
    "fail hold no_inferior_row",
  );
  equal((await decided({ contract }, () => ({ score: 18 }))).told, "invalid hold incumbent_floor");
});

Deno.test("trials from another model than the frozen one are listed, within a declared fallback", async () => {
  const result = await decided(
    { contract: { systems: { candidate: { fallback: 0.05 } } } },
    ({ isNew, n }) => ({ model_used: isNew && n > 2 ? "vendor/new-1" : "old-1" }),
  );
  has(result.claim, "3 of the candidate's 100 trials came from old-1");
});

Deno.test("an ungraded answer's adverse miss counts, and its blanks are gaps that a repeat may fill", async () => {
  const ungraded = (columns) =>
    decided(
      { ...withAdverse, contract: threeTrials },
      ({ case_id, isNew, trial }) =>
        case_id === "a0" && isNew && trial === 1 && { score: "", status: "ungraded", ...columns },
    );
  equal((await ungraded({})).outcome, "promote");
  decidedAlone(await ungraded({ adverse_found: 0 }), "fail hold adverse_misses");
  for (
    const [column, rule] of [["adverse_found", "adverse_measured"], ["leaks", "blocking_measured"]]
  ) {
    const result = await ungraded({ [column]: "" });
    deepEqual([result.told, result.repeatAllowed], [`invalid hold ${rule}`, true]);
  }
});

Deno.test("trials that a person rejected cannot carry parity", async () => {
  equal(
    (await decided({}, ({ isNew, n }) => isNew && n < 10 && { human_review: "reject" })).told,
    "fail shadow parity",
  );
});
