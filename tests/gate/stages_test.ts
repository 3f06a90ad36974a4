import { deepEqual, equal, ok } from "node:assert/strict";
import { statIfExists } from "../../lib/io/files.ts";
import {
  decide,
  initStudy,
  ledger,
  pairedVariance,
  readReceipt,
  rehearse,
  sizeHoldout,
  trialsFrom,
  verify,
} from "../../lib/mod.ts";
import { tQuantile } from "../../lib/stats/distributions.ts";
import { folder, has, near, pairedRows, parity, refuses, repeat } from "../support.ts";
import { casesThrough, stagedStudy, stagesOf } from "./staged_study.ts";
import { casesOf, study, TIMEOUT, trialsOf } from "./study.ts";

const loses = (test) => (trial, item) => trial.isNew && test(trial.n, item) && { score: 0 };
const WIDE = { parity_gate: { margin: 0.2 }, production_test: { cost_cap: 1 } };
const types = async (made) => (await ledger(made.root)).rows.map(({ type }) => type);

Deno.test("the freeze deals whole families into equal stages of each row, and again the same", async () => {
  const cases = [
    ...casesOf("a", 160, { condition: "answer" }).map((item, n) => ({
      ...item,
      family: `f${n >> 1}`,
    })),
    ...casesOf("b", 80, { condition: "abstain", family: null }),
  ];
  await using made = await stagedStudy({ cases });
  const stages = await stagesOf(made);
  for (const ids of stages) {
    const numbers = ids.filter((id) => id[0] === "a").map((id) => Number(id.slice(1)));
    deepEqual([numbers.length, ids.length], [40, 60]);
    ok(numbers.every((n) => numbers.includes(n ^ 1)), "a family is in one stage");
  }
  ok(
    !stages[0].includes("b0") || !stages[0].includes("b4") || !stages[0].includes("b8"),
    "in no order of the file",
  );
  await Deno.remove(made.path("stages.csv"));
  equal((await made.freeze()).isNew, false);
  deepEqual(await stagesOf(made), stages);
});

Deno.test("the first stage has the largest family, every adverse and mandatory case, and a bank's minimum", async () => {
  const cases = [
    ...casesOf("c", 200, { family: null, adverse: false }),
    ...casesOf("big", 9, { family: "big" }),
    ...casesOf("a", 8, { adverse: true }),
    ...casesOf("e", 40, { bank: "edge" }),
  ];
  const contract = {
    task_banks: { edge: { base_tasks: 25 } },
    graders: { human_review: { mandatory_cases: ["c7", "c8"] } },
  };
  await using made = await stagedStudy({ cases, contract });
  const [first] = await stagesOf(made);
  const inFirst = (prefix) => first.filter((id) => new RegExp(`^${prefix}\\d`).test(id)).length;
  deepEqual(["big", "a", "e"].map(inFirst), [9, 8, 25]);
  ok(first.includes("c7") && first.includes("c8"));
});

Deno.test("adverse cases that are run first cannot dilute a loss on the others", async () => {
  // The loss is 12 in 100 of all core cases, and a first stage of every adverse case would show 5.
  const cases = [...casesOf("c", 400, { adverse: false }), ...casesOf("a", 400, { adverse: true })];
  await using made = await stagedStudy({ cases, contract: { production_test: { cost_cap: 1 } } });
  ok(made.frozen.notices.some(({ code }) => code === "crowded_first_stage"));
  const result = await made.look(1, loses((n, item) => !item.adverse && n % 25 < 6));
  ok(result.outcome !== "promote", result.claim);
});

Deno.test("a look that does not decide shows no score, is recorded once, and names the next cases", async () => {
  await using made = await stagedStudy();
  const results = await made.results(undefined, trialsOf(await casesThrough(made, 1)));
  const { code, json } = await parity(["gate", made.root, results, "--json"]);
  const look = json();
  deepEqual([code, look.outcome, look.stage, look.next.stage], [1, "continue", 1, 2]);
  deepEqual(look.next.cases.toSorted(), (await stagesOf(made))[1].toSorted());
  ok(!/score|differ|cost|mean|lower|upper/i.test(JSON.stringify(look)));
  has(
    (await parity(["gate", made.root, results])).out,
    "Continue: stage 1 of 4",
    "50 cases of stage 2",
  );
  deepEqual(await types(made), ["start", "freeze", "look"]);
});

Deno.test("a receipt states its stage and level, and verifies only at that stage", async () => {
  await using made = await stagedStudy({ contract: WIDE });
  const result = await made.look(1);
  equal(result.outcome, "promote");
  has(result.claim, "stage 1 of 4, on 50 of 200 cases", "level of 0.00313", "flatters");
  equal((await verify(result.receipt)).status, "unsigned");

  // With no loss in 50, the bound is -c² / (50 + c²), where c is Student's t at 0.003125 with 49 df.
  const c = tQuantile(1 - 0.003125, 49);
  near(result.parity[0].lower, -(c ** 2) / (50 + c ** 2), 1e-6);
  const { preregistration, evidence, facts } = await readReceipt(result.receipt);
  const asLast = decide(preregistration.contract, evidence, {
    ...facts,
    stage: { ...facts.stage, number: 4 },
  });
  ok(asLast.parity[0].lower > result.parity[0].lower);

  equal((await made.look(2)).decidedBy, "holdout_unused");
});

Deno.test("looks can be skipped, and the last stage always decides", async () => {
  await using made = await stagedStudy();
  const result = await made.look(4, loses((n) => n % 12 === 0));
  deepEqual([result.outcome, result.decidedBy], ["shadow", "parity"]);
  ok(!result.claim.includes("flatters"));
});

Deno.test("cases out of turn, a changed earlier trial and a step back are refused, at no cost", async () => {
  await using made = await stagedStudy();
  const stages = await stagesOf(made);
  const give = (ids, change) =>
    made.gate(
      undefined,
      trialsOf(made.cases.filter(({ case_id }) => ids.includes(case_id)), change),
    );
  await refuses(() => give(stages[1]), "unfit_results", "50 of the 50 cases of stage 1");
  await refuses(() => give([...stages[0], stages[2][0]]), "unfit_results", "reach stage 3");

  const unlucky = (trial) =>
    trial.isNew && stages[0].slice(0, 5).includes(trial.case_id) && { score: 0 };
  equal((await made.look(2, unlucky)).outcome, "continue");
  await refuses(() => made.look(3), "unfit_results", "changed since the gate looked at stage 2");
  await refuses(() => made.look(1, unlucky), "unfit_results", "end before it");
  equal((await made.look(4, unlucky)).outcome, "promote");
});

Deno.test("a hopeless candidate stops at the first stage, and the others stay fresh for another", async () => {
  await using made = await stagedStudy({ cases: casesOf("c", 240) });
  const [first] = await stagesOf(made);
  const failed = await made.look(
    1,
    (trial) => trial.isNew && first.indexOf(trial.case_id) < 12 && { score: 0 },
  );
  ok(["futility", "no_inferior_row"].includes(failed.decidedBy));
  equal((await ledger(made.root)).denominators.available, 180);

  await made.amend({ systems: { candidate: { model: "new-2" } } });
  await refuses(made.freeze, "holdout_used", "60 holdout cases");
  await ledger(made.root, { action: "retire" });
  equal((await made.freeze()).denominators.cases, 180);
  const second = await made.look(4);
  equal(second.outcome, "promote");
  has(second.claim, "1 other candidate was tried first");
});

Deno.test("a stop for futility is no finding of harm", async () => {
  await using made = await stagedStudy();
  const [first, second] = await stagesOf(made);
  const lost = [...first.slice(0, 7), ...second.slice(0, 7)];
  const result = await made.look(
    2,
    (trial) => trial.isNew && lost.includes(trial.case_id) && { score: 0 },
  );
  deepEqual([result.verdict, result.outcome, result.decidedBy], ["fail", "shadow", "futility"]);
  equal((await verify(result.receipt)).status, "unsigned");
});

Deno.test("stages that a look has seen are spent, even if the study is dropped there", async () => {
  await using made = await stagedStudy();
  await made.look(1);
  const [[seen], [fresh]] = await stagesOf(made);
  await refuses(
    () => ledger(made.root, { action: "quarantine", cases: [seen], reason: "lost" }),
    "holdout_used",
  );
  await ledger(made.root, { action: "quarantine", cases: [fresh], reason: "broken" });
  await made.amend({ parity_gate: { margin: 0.2 } });
  await refuses(made.freeze, "holdout_used", "50 holdout cases");
});

Deno.test("an early pass cannot slip under a limit, or past a bank, that fewer cases make easier", async () => {
  const cases = [...casesOf("c", 200), ...casesOf("e", 16, { bank: "edge" })];
  const spoilers = {
    events: [
      { blocking_gates: { leaks: 2 } },
      (trial, one) => trial.isNew && trial.case_id === one && { leaks: 1 },
    ],
    regressions: [
      { blocking_gates: { core_regressions_vs_incumbent: 2 }, parity_gate: { margin: 0.3 } },
      (trial, one) => trial.isNew && trial.case_id === one && { score: 0 },
    ],
    bank: [{}, (trial, _, edge) => trial.isNew && edge.includes(trial.case_id) && { score: 0 }],
  };
  for (const [name, [terms, change]] of Object.entries(spoilers)) {
    for (const isSpoiled of [false, true]) {
      await using made = await stagedStudy({ cases, contract: { ...WIDE, ...terms } });
      const [first] = await stagesOf(made);
      const edge = first.filter((id) => id[0] === "e").slice(0, 2);
      const { outcome } = await made.look(1, (trial) => isSpoiled && change(trial, first[0], edge));
      equal(outcome, isSpoiled ? "continue" : "promote", name);
    }
  }
});

Deno.test("harm ends a study at once, and bad luck in a small stage does not", async () => {
  const outcomeOf = async (change, contract) => {
    await using made = await stagedStudy({ contract });
    const [first] = await stagesOf(made);
    const result = await made.look(1, (trial) => change(first.indexOf(trial.case_id), trial));
    return `${result.outcome} ${result.decidedBy ?? ""}`.trim();
  };
  equal(
    await outcomeOf((i, { isNew }) => isNew && i === 0 && { leaks: 1 }),
    "hold blocking_events",
  );
  equal(await outcomeOf((_, { isNew }) => isNew && { cost_usd: 3 }), "hold benefit");
  equal(await outcomeOf((i, { isNew }) => isNew && i < 3 && TIMEOUT, WIDE), "continue");
  equal(await outcomeOf((i, { isNew }) => isNew && i < 5 && TIMEOUT), "hold exclusions");
  equal(await outcomeOf((i) => i < 7 && { score: 0 }, WIDE), "continue");
  equal(await outcomeOf((i) => i < 25 && { score: 0 }), "hold incumbent_floor");
});

Deno.test("the one repeat fills a stage's gaps, and the stages go on after it", async () => {
  await using made = await stagedStudy();
  const [first] = await stagesOf(made);
  const invalid = await made.look(
    1,
    (trial) => trial.isNew && first.indexOf(trial.case_id) < 9 && TIMEOUT,
  );
  equal(invalid.repeatAllowed, true);
  equal((await made.look(1)).outcome, "continue");
  equal((await made.look(4)).outcome, "promote");
});

Deno.test("a contract without stages has one, and no file of them", async () => {
  await using made = await study();
  equal((await made.freeze()).stages, undefined);
  ok(!(await made.gate()).claim.includes("stage"));
  ok(!await statIfExists(made.path("stages.csv")));
});

Deno.test("init writes four stages, and the rehearsal says what they run", async () => {
  await using dir = await folder();
  await initStudy(dir.root);
  has(await dir.read("contract.yaml"), "stages: 4");
  const { rows: [equal, worse], denominators } = await rehearse(dir.root, { runs: 200 });
  ok(equal.promote > 0.9 && worse.promote < 0.1);
  ok(equal.cases < 0.8 * denominators.holdoutCases);
});

Deno.test("a size in four stages is about 1.12 of one, and runs 0.82 and 0.32 of it", () => {
  const [one, four] = [1, 4].map((stages) => sizeHoldout({ sd: Math.sqrt(0.15), stages }));
  const fixed = one.rows[0].cases;
  near(four.rows[0].cases / fixed, 1.12, 0.01);
  near(four.rows[0].simulatedPower, one.rows[0].simulatedPower, 0.03);
  near(one.effort[0].run.equal / fixed, 0.82, 0.06);
  near(one.effort[0].run.worse / fixed, 0.32, 0.03);
  equal(one.effort[0].labelled, null);

  const rows = pairedRows([...repeat(90, [1, 1]), ...repeat(5, [1, 0]), ...repeat(5, [0, 1])])
    .map((row) => ({ ...row, output: `answer ${row.score}` }));
  const { rows: [{ differing }], effort: [{ run, labelled }] } = sizeHoldout({
    variance: pairedVariance(trialsFrom(rows)),
  });
  near(differing, 0.1);
  equal(labelled.equal, Math.round(run.equal / 10 + 30));
});

Deno.test("after a look, a case that is exposed before its stage leaves the holdout, and a seen one ends it", async () => {
  for (const [stage, outcome] of [[3, "promote"], [0, "hold"]]) {
    await using made = await stagedStudy();
    await made.look(1);
    const [id] = (await stagesOf(made))[stage];
    await ledger(made.root, { action: "expose", cases: [id], reason: "seen" });
    const result = await made.look(4);
    deepEqual([result.outcome, result.denominators.cases], [outcome, stage ? 199 : 200]);
  }
});

Deno.test("a quarantine cannot take an adverse miss with it", async () => {
  await using made = await study({
    cases: [...casesOf("c", 100, { adverse: false }), ...casesOf("a", 12, { adverse: true })],
  });
  await made.freeze();
  await ledger(made.root, { action: "quarantine", cases: ["a1"], reason: "broken" });
  const missed = ({ isNew, case_id }) => isNew && case_id === "a1" && { adverse_found: 0 };
  await refuses(() => made.gate(missed), "unfit_results", "adverse miss on a1");
});

Deno.test("a segment goes alone only once the whole cannot pass, and every row must pass at one look", async () => {
  const cases = [
    ...casesOf("b", 400, { request_type: "billing" }),
    ...casesOf("r", 400, { request_type: "returns" }),
  ];
  const parity_gate = { rows: [{ request_type: "returns" }], segment: { request_type: "billing" } };
  const outcomeAt = async (lostInFirst) => {
    await using made = await stagedStudy({
      cases,
      contract: { parity_gate, production_test: { cost_cap: 1 } },
    });
    const lost = (await stagesOf(made))[0].filter((id) => id[0] === "r").slice(0, lostInFirst);
    const result = await made.look(
      1,
      (trial) => trial.isNew && lost.includes(trial.case_id) && { score: 0 },
    );
    return result.outcome;
  };
  deepEqual([await outcomeAt(0), await outcomeAt(8), await outcomeAt(30)], [
    "promote",
    "continue",
    "hold",
  ]);

  // Returns lose 12 in 100: not shown beyond the margin of 10 after three stages, and out of reach.
  await using made = await stagedStudy({
    cases,
    contract: { parity_gate, production_test: { cost_cap: 1 } },
  });
  const lost = (await stagesOf(made)).flatMap((ids) =>
    ids.filter((id) => id[0] === "r").slice(0, 12)
  );
  const result = await made.look(
    3,
    (trial) => trial.isNew && lost.includes(trial.case_id) && { score: 0 },
  );
  deepEqual([result.outcome, result.decidedBy], ["limited_go", "segment"]);
  has(result.claim, "stage 3 of 4");
});
