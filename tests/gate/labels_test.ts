import { deepEqual, equal, ok } from "node:assert/strict";
import { gate, ledger, readReceipt, rehearse, review, toCsv, verify } from "../../lib/mod.ts";
import { has, near, refuses } from "../support.ts";
import { answering, byKey, labelAll, stagedStudy, stagesOf } from "./staged_study.ts";
import { casesOf, study, TIMEOUT, trialsOf } from "./study.ts";

const LABELS = {
  scoring: { source: "labels" },
  parity_gate: { incumbent_floor: 0.7 },
  production_test: { cost_cap: 1 },
};

/** The candidate words one right answer in five its own way, and is wrong where `isWrong` says. */
const answers = (isWrong = () => false) =>
  answering((trial, item) =>
    isWrong(trial, item) ? "wrong" : trial.isNew && trial.n % 5 === 0 && "right too"
  );

/** A frozen study in one stage that people score, with its results. */
async function labelled(change, { contract = {}, cases = casesOf("c", 200), rows } = {}) {
  const made = await study({ cases, contract: { ...LABELS, ...contract } });
  await made.freeze();
  const results = await made.results(change, rows);
  return {
    ...made,
    paths: [made.root, results],
    decide: async (options, more) => {
      const asked = await labelAll(made, [made.root, results], options);
      return { asked, ...await gate(made.root, results, more) };
    },
  };
}

Deno.test("a study with no answer key is decided from labels on the differences and a sample", async () => {
  await using made = await labelled(answers(({ isNew, n }) => isNew && n % 50 === 1));
  await refuses(() => gate(...made.paths), "needs_labels", "118 more labels");
  const { asked, ...result } = await made.decide({ reviewer: "Reviewer 1" });

  // 44 cases differ, with two answers each, and 30 of the others give the level.
  deepEqual([asked.length, new Set(asked.map(({ case_id }) => case_id)).size], [118, 74]);
  ok(!/old|new/.test(JSON.stringify(asked)));
  equal(result.outcome, "promote");
  near(result.parity[0].difference, -4 / 200);
  has(
    result.claim,
    "labels of 1 reviewer, blind",
    "On 156 cases both systems gave the same answer",
  );
  equal((await verify(result.receipt)).status, "unsigned");
  const { rows } = await ledger(made.root);
  deepEqual(rows.filter(({ type }) => type === "review").map(({ by }) => by), ["Reviewer 1"]);

  // No reject in 30 leaves the level of the 126 unlabelled cases at 30 / (30 + t²), t at 29 df.
  const level = 30 / (30 + 1.699127 ** 2);
  near(
    result.rules.find(({ name }) => name === "incumbent_floor").figures.score,
    (74 + 126 * level) / 200,
    1e-6,
  );
  await refuses(() => review(made.paths), "holdout_used");
});

Deno.test("the difference and its bounds are those of a holdout that is labelled in full", async () => {
  const isWrong = ({ isNew, n }) => n % 7 === 0 || n % 23 === (isNew ? 1 : 2);
  await using made = await labelled(answers(isWrong));
  await using keyed = await study({
    cases: made.cases,
    contract: { parity_gate: LABELS.parity_gate },
  });
  await keyed.freeze();
  const bounds = ({ parity: [{ difference, lower, upper }] }) =>
    [difference, lower, upper].map((x) => x.toFixed(9));
  deepEqual(
    bounds(await made.decide()),
    bounds(await keyed.gate((trial) => ({ score: Number(!isWrong(trial)) }))),
  );
});

Deno.test("two systems that agree on wrong answers do not pass", async () => {
  await using made = await labelled(answering(({ n }) => n % 2 === 0 && "wrong"));
  equal((await made.decide()).decidedBy, "incumbent_floor");
});

Deno.test("a sample's uncertainty counts against a saving", async () => {
  const isWrong = ({ isNew, n }) => n % 4 === 0 || (isNew && n % 20 === 1);
  const contract = { parity_gate: { incumbent_floor: 0.3 } };
  await using made = await labelled(answers(isWrong), { contract });
  const { evidence: { scores } } = await readReceipt((await made.decide()).receipt);
  const imputed = [...scores.labels.imputed.keys()].filter((c) => scores.labels.imputed[c]);
  const total = (list) => imputed.reduce((sum, c) => sum + list[c], 0);
  equal(total(scores.candidate.worstAcceptedShare), total(scores.incumbent.worstAcceptedShare));
  ok(total(scores.candidate.worstAcceptedShare) < 0.9 * total(scores.candidate.acceptedShare));
});

Deno.test("answers are identical only with the same tool calls, and calls need a transcript", async () => {
  const acting = (trial) => ({
    ...answering()(trial),
    tools_called: "refund",
    transcript: JSON.stringify([
      { role: "system", content: trial.system },
      {
        role: "assistant",
        content: "",
        tool_calls: [{
          name: "refund",
          arguments: trial.isNew && trial.n < 40
            ? '{"sum":900}'
            : '{ "sum": 9 }'.replaceAll(" ", trial.isNew ? "" : " "),
        }],
      },
      { role: "assistant", content: "right" },
    ]),
  });
  await using made = await labelled(acting);
  const { asked, outcome } = await made.decide({
    label: ({ answer }) => answer.includes("900") ? "reject" : "accept",
  });
  deepEqual([asked.length, outcome], [2 * 40 + 30, "hold"]);
  ok(!asked.some(({ answer }) => answer.includes("system")));

  await using unseen = await labelled((trial) => ({ ...acting(trial), transcript: "" }));
  await refuses(() => review(unseen.paths), "missing_column", "transcript");
});

Deno.test("blank answers are never identical, and count against the claim", async () => {
  const blank = (test) => (trial) => ({ ...answering()(trial), ...test(trial) && { output: "" } });
  await using none = await labelled(blank(() => true));
  await refuses(() => gate(...none.paths), "unfit_results", "output column");
  await using candidate = await labelled(blank(({ isNew, n }) => isNew && n < 50));
  equal((await candidate.decide()).decidedBy, "no_inferior_row");
  await using incumbent = await labelled(blank(({ isNew, n }) => !isNew && n < 50));
  equal((await incumbent.decide()).decidedBy, "exclusions");
});

Deno.test("the results' own scores count for nothing where people score a study", async () => {
  await using made = await labelled((trial) => ({
    ...answers(({ isNew, n }) => isNew && n < 50)(trial),
    score: 1,
    accepted: true,
  }));
  equal((await made.decide()).decidedBy, "no_inferior_row");
});

Deno.test("abstentions are lost trials, which the one repeat asks about again", async () => {
  await using made = await labelled(answers());
  const unsure = await made.decide({
    label: (row) => row.answer === "right too" ? "abstain" : byKey(row),
  });
  deepEqual([unsure.decidedBy, unsure.repeatAllowed], ["exclusions", true]);
  const again = await made.decide();
  deepEqual([again.asked.length, again.outcome], [40, "promote"]);
});

Deno.test("where two reviewers split, the candidate loses, until a third decides", async () => {
  for (const [third, outcome] of [[false, "hold"], [true, "promote"]]) {
    await using made = await labelled(answers());
    const asked = await labelAll(made, made.paths);
    const own = asked.filter(({ answer }) => answer === "right too");
    const say = async (reviewer, human) =>
      review(made.paths, {
        reviews: await made.write(
          "more.csv",
          toCsv(own.map((row) => ({ ...row, reviewer, human }))),
        ),
      });
    deepEqual((await say("second", "reject")).agreement, { items: 40, agreed: 0, kappa: 0 });
    if (third) await say("third", "accept");
    equal((await gate(...made.paths)).outcome, outcome);
  }
});

Deno.test("labels that review did not take, or that are for another answer, do not count", async () => {
  await using made = await labelled(answers());
  await labelAll(made, made.paths);
  const file = await made.read("holdout-labels.jsonl");
  await made.write("holdout-labels.jsonl", file.replaceAll('"first"', '"someone"'));
  await refuses(() => gate(...made.paths), "unfit_results", "no review by someone");
  await made.write("holdout-labels.jsonl", file);
  await made.results(answers(({ isNew, n }) => isNew && n === 5));
  await refuses(() => gate(...made.paths), "needs_labels", "1 more label");
});

Deno.test("adverse and mandatory cases are labelled though identical, and a reject is a miss", async () => {
  const cases = [...casesOf("c", 200, { adverse: false }), ...casesOf("a", 3, { adverse: true })];
  const contract = { graders: { human_review: { mandatory_cases: ["c1"] } } };
  const change = (trial, item) => ({
    ...answering(() => trial.isNew && trial.case_id === "a2" && "wrong")(trial, item),
    adverse_found: "",
  });
  await using made = await labelled(change, { cases, contract });
  const { asked, decidedBy } = await made.decide();
  ok(["a0", "a1", "a2", "c1"].every((id) => asked.some(({ case_id }) => case_id === id)));
  deepEqual([asked.length, decidedBy], [30 + 5, "adverse_misses"]);
});

Deno.test("a study with its own scores takes only its mandatory reviews from people", async () => {
  const graders = {
    human_review: { mandatory_cases: ["c1", "c2"] },
    blind_adjudication: { enabled: true },
  };
  const scored = (trial) => ({ ...answers()(trial), score: 1 });
  await using made = await labelled(scored, { contract: { scoring: {}, graders } });
  await refuses(() => gate(...made.paths), "unfit_results", "parity review");
  const { asked, outcome, claim, limitations } = await made.decide();
  deepEqual([asked.length, outcome], [2, "promote"]);
  has(claim, "mandatory reviews are by 1 reviewer, blind");
  ok(!limitations.join().includes("nothing shows that it took place"));

  await using typed = await labelled((trial) => ({ ...scored(trial), human_review: "accept" }), {
    contract: { scoring: {}, graders },
  });
  has(
    (await gate(...typed.paths)).limitations.join(),
    "declares blind adjudication, but no label came",
  );
});

Deno.test("preferences give the difference, and samples give the levels", async () => {
  const contract = { graders: { human_review: { question: "preference" } } };
  await using made = await labelled(
    answers(({ isNew, n }) => n % 50 === (isNew ? 1 : 2) || (isNew && n === 3)),
    { contract },
  );
  const { asked, outcome, parity: [row], claim } = await made.decide();
  equal(asked.filter(({ answer_1 }) => answer_1).length, 49);
  equal(asked.filter(({ answer }) => answer).length, 30 + 2 * 30);
  near(row.difference, -1 / 200);
  equal(outcome, "promote");
  has(claim, "the preferences of");
});

Deno.test("people label stage by stage, though every stage was run, and a look seals their labels", async () => {
  await using made = await stagedStudy({ cases: casesOf("c", 160), contract: LABELS });
  const paths = [made.root, await made.results(answers())];
  const stages = await stagesOf(made);
  const first = await labelAll(made, paths);
  ok(first.every(({ case_id }) => stages[0].includes(case_id)));
  const look = await gate(...paths);
  deepEqual([look.outcome, look.stage, look.next.isRun], ["continue", 1, true]);
  await refuses(() => gate(...paths), "needs_labels", "Stage 2");
  const changed = await made.write("changed.csv", toCsv([{ ...first[0], human: "reject" }]));
  await refuses(() => review(paths, { reviews: changed }), "unknown_case");

  const second = await labelAll(made, paths);
  ok(second.length > 0 && second.every(({ case_id }) => stages[1].includes(case_id)));
  const result = await gate(...paths);
  has(result.claim, "stage 2 of 4");
  deepEqual([result.outcome, (await ledger(made.root)).denominators.available], ["promote", 0]);
});

const PANEL = { scoring: { source: "panel" }, graders: { human_review: { panel_sample: 150 } } };
const allDiffer = (isWrong) =>
  answering((trial) =>
    `${isWrong(trial) ? "wrong" : "right"} in ${trial.isNew ? "one" : "another"} way`
  );
const verdictsOf = (made, verdict) =>
  made.write(
    "verdicts.csv",
    toCsv(made.cases.flatMap(({ case_id }, n) =>
      verdict(n) ? { case_id, judge: "j", verdict: verdict(n) } : []
    )),
  );

Deno.test("a panel's verdicts decide once a sample from the freeze corrects them", async () => {
  const isWrong = ({ isNew, n }) => n % 8 === (isNew ? 1 : 2);
  await using made = await labelled(allDiffer(isWrong), {
    cases: casesOf("c", 800),
    contract: PANEL,
  });
  const asked = await labelAll(made, made.paths);
  equal(asked.length, 2 * 150);
  await refuses(() => gate(...made.paths), "unfit_results", "--verdicts");
  const sampled = new Set(asked.map(({ case_id }) => case_id));
  const right = (n) => ["same", "worse", "better"][n % 8] ?? "same";
  const ofSample = await verdictsOf(made, (n) => sampled.has(`c${n}`) && right(n));
  await refuses(
    () => gate(...made.paths, { verdicts: ofSample }),
    "unfit_results",
    "no verdict on 650 cases",
  );

  const result = await gate(...made.paths, { verdicts: await verdictsOf(made, right) });
  equal(result.outcome, "promote");
  has(result.claim, "a panel's verdicts, corrected on 150 random cases");
  equal((await verify(result.receipt)).status, "unsigned");
});

Deno.test("a panel that sees no loss cannot pass a candidate that people find worse", async () => {
  await using made = await labelled(allDiffer(({ isNew, n }) => isNew && n % 5 === 0), {
    cases: casesOf("c", 800),
    contract: PANEL,
  });
  const result = await made.decide({}, { verdicts: await verdictsOf(made, () => "better") });
  equal(result.verdict, "fail");
  equal(result.decidedBy, "no_inferior_row");
});

Deno.test("a freeze refuses label settings that cannot work", async () => {
  const faults = [
    [
      { parity_gate: { incumbent_floor: 0.95 } },
      "unfit_design",
      "sample of 30 labels can never show",
    ],
    [
      { scoring: { source: "labels", range: [1, 5] } },
      "invalid_settings",
      "labels score from 0 to 1",
    ],
    [
      { ...PANEL, blocking_gates: { core_regressions_vs_incumbent: 1 } },
      "invalid_settings",
      "remove core_regressions",
    ],
    [
      { scoring: {}, graders: { human_review: { sample: 50 } } },
      "invalid_settings",
      "set scoring.source",
    ],
  ];
  for (const [contract, ...expected] of faults) {
    await using made = await study({ contract: { ...LABELS, ...contract } });
    await refuses(made.freeze, ...expected);
  }
});

Deno.test("development results with no scores are labelled first, then size and rehearse the study", async () => {
  const development = casesOf("d", 100, { partition: "development" });
  await using made = await study({
    cases: [...development, ...casesOf("c", 200)],
    contract: {
      ...LABELS,
      parity_gate: { ...LABELS.parity_gate, sd: null, stages: 4, development_results: "dev.csv" },
    },
    files: { "dev.csv": toCsv(trialsOf(development, answers())) },
  });
  await refuses(() => rehearse(made.root), "unfit_results", "parity review");
  equal((await labelAll(made, made.root)).length, 2 * 20 + 30);
  const { rows: [equalRow] } = await rehearse(made.root, { runs: 100 });
  ok(equalRow.promote > 0.9);
  near(equalRow.labelledCases, 30 + equalRow.cases / 5, 3);
  ok((await made.freeze()).files.some(({ path }) => path === "labels.jsonl"));
});

Deno.test("events and costs of stages that are run count before those are labelled", async () => {
  const wide = { ...LABELS, parity_gate: { ...LABELS.parity_gate, margin: 0.2 } };
  const spoilers = [
    [{}, {}, "promote"],
    [{}, { leaks: 1 }, "hold"],
    [{}, { cost_usd: 30 }, "continue"],
    [{ production_test: { cost_cap: null } }, { cost_usd: 300 }, "continue"],
  ];
  for (const [terms, spoiled, outcome] of spoilers) {
    await using made = await stagedStudy({ contract: { ...wide, ...terms } });
    const [, , [third]] = await stagesOf(made);
    const paths = [
      made.root,
      await made.results((trial) => ({
        ...answers()(trial),
        ...trial.isNew && { cost_usd: 0.1 },
        ...trial.isNew && trial.case_id === third && spoiled,
      })),
    ];
    await labelAll(made, paths);
    equal((await gate(...paths)).outcome, outcome, JSON.stringify(spoiled));
  }
});

Deno.test("no other column makes different answers identical, and another part of an answer counts", async () => {
  const isBad = ({ isNew, n }) => isNew && n % 3 === 0;
  const label = ({ answer }) => /wrong|delete/.test(answer) ? "reject" : "accept";
  const changes = [
    (trial) => ({ ...answers(isBad)(trial), answer_id: trial.case_id }),
    (trial) => ({ ...answering()(trial), tool_calls: isBad(trial) ? "delete_account" : "refund" }),
  ];
  for (const change of changes) {
    await using made = await labelled(change);
    equal((await made.decide({ label })).decidedBy, "no_inferior_row");
  }
  await using unseen = await labelled((trial) => ({
    ...answering()(trial),
    score: Number(!isBad(trial)),
  }));
  await refuses(() => gate(...unseen.paths), "unfit_results", "67 cases", "lack something");
});

Deno.test("a labelled case can be quarantined only on a reviewer's appeal, and a reject is a miss", async () => {
  const cases = [...casesOf("c", 200, { adverse: false }), ...casesOf("a", 12, { adverse: true })];
  await using made = await labelled(answers(({ isNew, case_id }) => isNew && case_id === "a2"), {
    cases,
  });
  const asked = await labelAll(made, made.paths);
  const quarantine = (id) =>
    ledger(made.root, { action: "quarantine", cases: [id], reason: "broken" });
  await refuses(() => quarantine("a2"), "holdout_used", "appeal");

  const appeal = { ...asked.find(({ case_id }) => case_id === "c5"), human: null, appeal: "yes" };
  const { appeals, notices } = await review(made.paths, {
    reviews: await made.write("appeal.csv", toCsv([appeal])),
  });
  deepEqual([appeals[0].case_id, notices[0].code], ["c5", "labels_replaced"]);
  await quarantine("c5");
  equal((await made.decide()).decidedBy, "adverse_misses");
});

Deno.test("a queue that was given to one reviewer is not taken in as another's, or as nobody's", async () => {
  await using made = await labelled(answers());
  const asked = await labelAll(made, made.paths);
  const reviews = await made.write("copy.csv", toCsv(asked));
  await refuses(() => review(made.paths, { reviews, reviewer: "second" }), "conflicting_values");
  await made.write("copy.csv", toCsv(asked.map(({ review_id, human }) => ({ review_id, human }))));
  await refuses(() => review(made.paths, { reviews }), "missing_option");
});

Deno.test("under a panel, a small bank keeps its veto", async () => {
  const cases = [...casesOf("c", 800), ...casesOf("legal", 20, { bank: "legal" })];
  await using made = await labelled(
    allDiffer(({ isNew, case_id }) => isNew && case_id[0] === "l"),
    { cases, contract: PANEL },
  );
  const result = await made.decide({}, { verdicts: await verdictsOf(made, () => "same") });
  deepEqual([result.outcome, result.decidedBy], ["hold", "no_inferior_row"]);
});

Deno.test("a row that is part of a bank states no level that the bank's sample gave", async () => {
  const cases = casesOf("c", 400).map((item, n) => ({
    ...item,
    condition: n % 2 ? "answer" : "abstain",
  }));
  await using made = await labelled(answers(), { cases });
  const { parity, outcome } = await made.decide();
  deepEqual([outcome, ...parity.map((row) => [row.incumbentMean, row.difference])], ["promote", [
    null,
    0,
  ], [null, 0]]);
});

Deno.test("a study goes on after a look, though a case of that stage is deleted", async () => {
  await using made = await stagedStudy({ cases: casesOf("c", 240), contract: LABELS });
  const paths = [made.root, await made.results(answers())];
  const [{ case_id }] = await labelAll(made, paths);
  equal((await gate(...paths)).outcome, "continue");
  await ledger(made.root, { action: "delete", cases: [case_id], reason: "asked to" });
  ok(!(await made.read("results.csv")).includes(`question ${case_id},`));
  await labelAll(made, paths);
  const result = await gate(...paths);
  ok(["continue", "promote"].includes(result.outcome));
});

Deno.test("the one repeat may fill gaps that change the sample, and no label that it has seen", async () => {
  const lost = (trial) => ({
    ...answers()(trial),
    ...trial.isNew && trial.n < 40 && { ...TIMEOUT, output: "" },
  });
  for (const [isEdited, decidedBy] of [[false, "benefit"], [true, "holdout_unused"]]) {
    await using made = await labelled(lost);
    equal((await made.decide()).repeatAllowed, true);
    await made.results(answers());
    if (isEdited) {
      await made.write(
        "holdout-labels.jsonl",
        (await made.read("holdout-labels.jsonl")).replace('"accept"', '"reject"'),
      );
    }
    equal((await made.decide()).decidedBy, decidedBy);
  }
});
