import { deepEqual, equal, ok } from "node:assert/strict";
import { monitor, readReceipt, show, trialsFrom } from "../../lib/mod.ts";
import { has, near, reference, refuses } from "../support.ts";
import { casesOf, study, TIMEOUT, trialsOf } from "./study.ts";

async function receiptOf(contract, change) {
  await using made = await study({ contract: { ...contract, parity_gate: { margin: 0.05 } } });
  await made.freeze();
  return await readReceipt((await made.gate(change)).receipt);
}

const receipt = await receiptOf({});
const log = (requests, change = () => ({})) =>
  trialsOf(casesOf("r", requests), (trial) => ({ timestamp: trial.n, ...change(trial) }));
const run = (rows, options = { costCap: 4 }) => monitor(receipt, trialsFrom(rows), options);

Deno.test("ties pass where the reference says, whatever the file order", () => {
  const { d, expected } = reference("default_sequential").cases[0];
  const result = run(log(d.length).reverse());
  deepEqual([result.verdict, result.rows[0].decidedAt], ["pass", expected.firstPass]);
  near(result.rows[0].lower, expected.finalLower, 1e-8);
  equal(run(log(expected.firstPass - 1)).verdict, "undecided");

  has(show(result).html, "<img");
});

Deno.test("a log sorted by topic, with no timestamps, does not pass a worse candidate", () => {
  const rows = log(1000, ({ isNew, n }) => ({ timestamp: "", score: Number(!isNew || n < 900) }));
  equal(run(rows).verdict, "fail");
});

Deno.test("requests that were not graded count against a pass, but are not harm", () => {
  const [row] =
    run(log(600, ({ isNew, n }) => isNew && n % 5 === 0 && { score: "", status: "ungraded" })).rows;
  deepEqual([row.result, row.unscored], ["inconclusive", 120]);
});

Deno.test("a family counts once", () => {
  equal(run(log(600, ({ n }) => ({ family: n % 10 }))).rows[0].units, 10);
});

Deno.test("cost must be strictly lower, under a declared cap that is never clipped", () => {
  const costOf = (rows, options) =>
    ((result) => `${result.verdict} ${result.cost.result}`)(run(rows, options));
  // Without a cap it is the receipt's ceiling: 20 times the candidate's mean of $1.
  equal(costOf(log(200), {}), "pass lower");
  equal(costOf(log(200, ({ n }) => n === 150 && { cost_usd: 21 }), {}), "undecided void");
  equal(costOf(log(200, ({ n }) => n === 150 && { cost_usd: 5 })), "undecided void");
  equal(costOf(log(200, ({ n }) => n === 150 && { cost_usd: "" })), "undecided void");
  equal(costOf(log(200, () => ({ cost_usd: 1 }))), "undecided inconclusive");
  equal(costOf(log(200, ({ isNew }) => isNew && { cost_usd: 3 })), "fail higher");
});

Deno.test("cost is waived when the receipt's benefit was another", async () => {
  const other = await receiptOf(
    { benefit_gate: { require_one_of: ["lower_review_time"] } },
    ({ isNew }) => ({ review_minutes: isNew ? 1 : 2 }),
  );
  const result = monitor(other, trialsFrom(log(200, () => ({ cost_usd: 1 }))));
  deepEqual([result.verdict, result.cost.result], ["pass", "not_required"]);
});

Deno.test("a live split is paired by start time, and must be declared", async () => {
  const live = log(400).filter(({ system, timestamp }) =>
    (system === "new") === (timestamp % 2 === 0)
  );
  await refuses(() => run(live), "not_pairable", "--live");
  await refuses(() => run(log(10), { live: true }), "not_pairable", "shadow");
  const result = run(live, { live: true, costCap: 4 });
  ok(result.verdict === "pass" && result.rows[0].units === 200);
});

Deno.test("a timestamp that cannot be read is refused", async () => {
  await refuses(
    () => run(log(5, ({ n }) => n === 2 && { timestamp: "01/02/2027" })),
    "invalid_cell",
    "row 5",
    "01/02/2027",
  );
});

Deno.test("drift, a blocking event or a hold receipt is no pass", async () => {
  equal(run(log(400, ({ isNew, n }) => isNew && n > 200 && { score: 0 })).verdict, "fail");
  equal(run(log(400, ({ isNew, n }) => isNew && n === 300 && { leaks: 1 })).verdict, "fail");
  const held = await receiptOf({}, ({ isNew }) => isNew && { leaks: 1 });
  await refuses(() => monitor(held, trialsFrom(log(200))), "receipt_not_usable", "hold");
});

Deno.test("a row that the receipt did not show cannot pass inside all traffic", async () => {
  await using made = await study({
    cases: [
      ...casesOf("c", 100, { condition: "answer" }),
      ...casesOf("x", 100, { condition: "abstain" }),
    ],
  });
  await made.freeze();
  const { receipt: path } = await made.gate(({ isNew, n }, { condition }) =>
    isNew && condition === "abstain" && n < 8 && { score: 0 }
  );
  const open = await readReceipt(path);
  await refuses(
    () => monitor(open, trialsFrom(log(200))),
    "missing_column",
    "core/abstain",
    "condition",
  );
  const { rows } = monitor(
    open,
    trialsFrom(log(200, ({ n }) => ({ condition: n < 195 ? "answer" : "abstain" }))),
  );
  deepEqual(rows.map((row) => row.result), ["non_inferior", "inconclusive"]);
});

const from = (first, change) => ({ isNew, n }) => isNew && n >= first && change;

Deno.test("a good start does not carry a candidate that then times out, or costs more", () => {
  equal(run(log(5000, from(300, TIMEOUT))).verdict, "fail");
  const dearer = run(
    log(5000, ({ isNew, n }) => ({ cost_usd: !isNew ? 0.1 : n < 300 ? 0.02 : 0.5 })),
    {},
  );
  deepEqual([dearer.verdict, dearer.cost.result], ["fail", "higher"]);
});

Deno.test("a break after 20,000 good requests fails within 100, with or without timestamps", () => {
  for (const change of [{ score: 0 }, TIMEOUT]) {
    const rows = log(20_100, from(20_000, change));
    const result = run(rows);
    deepEqual([result.verdict, result.rows[0].hasDrifted], ["fail", true]);
    ok(result.rows[0].brokeAt > 20_000);
    equal(run(rows.map(({ timestamp: _, ...row }) => row)).verdict, "fail");
  }
});

Deno.test("later requests of a family, and the larger arm of an uneven split, count too", () => {
  const laterTurns = log(
    3000,
    ({ isNew, n }) => ({ family: Math.floor(n / 10), score: Number(!isNew || n % 10 < 8) }),
  );
  ok(run(laterTurns).verdict !== "pass");
  const uneven = log(5000, from(4000, { score: 0 })).filter(({ system, timestamp }) =>
    (system === "old") === (timestamp % 10 === 0)
  );
  equal(run(uneven, { live: true }).verdict, "fail");
});

Deno.test("what the gate would refuse or fail is no pass in production", () => {
  const verdictOf = (change) => run(log(1000, change)).verdict;
  equal(verdictOf(() => ({})), "pass");
  const blank = run(log(1000, () => ({ leaks: "" })));
  deepEqual([blank.verdict, blank.blocking[0].events], ["undecided", null]);
  equal(run(log(1000).map(({ leaks: _, ...row }) => row)).verdict, "undecided");
  equal(
    verdictOf(({ isNew, n }) => isNew && n % 4 === 0 && { human_review: "reject" }),
    "undecided",
  );
  equal(verdictOf(({ isNew, n }) => n < 5 && { adverse: true, adverse_found: !isNew }), "fail");
  equal(verdictOf(() => ({ model_used: "old-1" })), "undecided");
  equal(
    verdictOf(({ isNew, n }) => n % 5 === 0 && { bank: "edge", score: Number(!isNew) }),
    "fail",
  );
});

Deno.test("the library refuses an expired or edited receipt, as the command does", async () => {
  const trials = trialsFrom(log(200));
  await refuses(
    () => monitor(receipt, trials, { now: new Date("2099-01-01") }),
    "receipt_not_usable",
    "expired",
  );
  await refuses(
    () => monitor({ ...receipt, expires: "2199-01-01" }, trials),
    "receipt_not_usable",
    "own data",
  );
});

Deno.test("a bank that only vetoes cannot be lost, and its cost counts", () => {
  const withEdge = (change) =>
    log(1200, ({ n, isNew }) => ({ bank: n % 2 ? "edge" : "core", ...n % 2 && isNew && change }));
  equal(run(withEdge({})).verdict, "pass");
  equal(run(withEdge({ human_review: "reject" })).verdict, "undecided");
  equal(run(withEdge({ cost_usd: 4 })).verdict, "fail");
});

Deno.test("a late rise in cost fails, though the whole log is still cheaper", () => {
  const result = run(log(5000, ({ n, isNew }) => isNew && n >= 4700 && { cost_usd: 4 }));
  deepEqual([result.verdict, result.cost.result], ["fail", "higher"]);
});

Deno.test("rows marked as holdout are not passed over", async () => {
  const rows = log(400, ({ n }) => n >= 200 && { partition: "holdout", score: 0 });
  await refuses(() => run(rows), "unfit_results", "400 rows");
});
