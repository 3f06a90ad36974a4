import { deepEqual, equal, ok } from "node:assert/strict";
import { graderAgreement, verdictsFrom } from "../../lib/mod.ts";
import { modelMaker } from "../../lib/models/identity.ts";
import { cohenKappa } from "../../lib/stats/kappa.ts";
import { wordVerdicts } from "../../lib/views/verdicts/words.ts";
import { has, near, reference, refuses, repeat } from "../support.ts";
import { analyse, panelRows, rowsOf, swappedRows } from "./support.ts";

Deno.test("kappa matches R's irr, with each weighting", () => {
  for (const { categories, a, b, ...expected } of reference("kappa").cases) {
    const counts = repeat(categories, 0).map(() => repeat(categories, 0));
    a.forEach((first, i) => counts[first - 1][b[i] - 1]++);
    for (const weights of ["unweighted", "linear", "quadratic"]) {
      near(cohenKappa(counts, weights), expected[weights], 1e-10, weights);
    }
    if (categories !== 3) continue;
    const word = (category) => ["worse", "same", "better"][category - 1];
    const [judge] = analyse(rowsOf(a.map(word), (i) => ({ human: word(b[i]) }))).judges;
    near(judge.kappa, expected.unweighted, 1e-10);
    near(judge.weightedKappa, expected.linear, 1e-10);
  }
});

Deno.test("a grader's agreement counts distinct labelled cases outside the holdout", async () => {
  const row = (case_id, verdict, human, more) => ({ case_id, judge: "g", verdict, human, ...more });
  const verdicts = verdictsFrom([
    ...repeat(12, row("a", "accept", "accept")),
    row("b", "reject", "reject"),
    row("c", "accept", "reject"),
    row("d", "abstain", "abstain"),
    row("e", "", "accept"),
    row("f", "accept", ""),
    row("g", "accept", "accept", { partition: "holdout" }),
  ]);
  const [{ kappa, ...counts }] = graderAgreement(verdicts, { judge: "g" });
  deepEqual(counts, { judge: "g", cases: 4, agreed: 3, ungraded: 1 });
  near(kappa, (3 / 4 - 5 / 16) / (1 - 5 / 16));
  await refuses(
    () => graderAgreement(verdicts, { judge: "other" }),
    "unknown_name",
    "judges are: g",
  );
});

Deno.test("a flip is no agreement, and one verdict for all has no kappa", () => {
  const of = (rows) => graderAgreement(verdictsFrom(rows))[0];
  const flipping = of(swappedRows([["A", "B"], ["A", "A"]], () => ({ human: "A" })));
  deepEqual([flipping.cases, flipping.agreed], [2, 1]);
  equal(of(rowsOf(["accept", "accept"], () => ({ human: "accept" }))).kappa, null);
});

Deno.test("several people's columns give a majority label", async () => {
  const labels = [["A", "A", "B"], ["A", "B", ""], ["", "", "B"]];
  const rows = rowsOf(["A", "A", "A"], (i) => (
    { human_1: labels[i][0], human_2: labels[i][1], human_3: labels[i][2], human_notes: "unsure" }
  ));
  const [{ labelled, agreed }] = analyse(rows).judges;
  deepEqual([labelled, agreed], [2, 1]);
  await refuses(
    () => analyse([...rows, { ...rows[0], case_id: "z", human_1: "AA" }]),
    "invalid_cell",
    "human_1",
    '"AA"',
  );
  await refuses(
    () => analyse(rowsOf(["A", "A"], (i) => ({ case_id: "c", human: "AB"[i] }))),
    "conflicting_values",
    "another label",
  );
});

Deno.test("a better system that is always shown first is not position bias", () => {
  const [fixed] = analyse(rowsOf(repeat(50, "A"), () => ({ order: "AB" }))).judges;
  deepEqual([fixed.firstWins.value, fixed.flipRate.value], [null, null]);
  has(fixed.firstWins.reason, "neither swapped");
  const dealt = analyse(rowsOf(repeat(50, "A"), (i) => ({ order: i % 2 ? "AB" : "BA" })));
  near(dealt.judges[0].firstWins.value, 0.5);
});

Deno.test("length bias is what goes beyond people's own preference", () => {
  const withLabels = (human) =>
    analyse(rowsOf(repeat(80, "B"), (i) => ({ chars_a: 10, chars_b: 20, human: human(i) })));
  const [biased, fair] = [withLabels((i) => "AB"[i % 2]), withLabels(() => "B")];
  near(biased.judges[0].longerWins.value, 1);
  near(biased.judges[0].longerGain.value, 0.5);
  near(fair.judges[0].longerGain.value, 0);
  has(wordVerdicts(biased).findings.join(), "j favours the longer answer by 50.0 points");
  ok(!wordVerdicts(fair).findings.join().includes("longer"));
});

Deno.test("a judge's preference for its own provider is measured against neutral judges", () => {
  const rows = panelRows(repeat(60, ["worse", "better", "same"]), () => (
    { incumbent: "gpt-4o", candidate: "claude-3" }
  ));
  const result = analyse(rows, { provider: { p: "OpenAI", q: "anthropic", r: "google" } });
  const gains = result.judges.slice(1).map((row) => row.ownProviderGain.value);
  near(gains[0], 0.5);
  near(gains[1], 0.5);
  equal(gains[2], null);
  has(wordVerdicts(result).notes.join(), "gpt-4o is openai");
  const inColumn = rows.map((row) => ({
    ...row,
    judge_provider: row.judge === "p" ? "openai" : "",
  }));
  near(analyse(inColumn).judges[1].ownProviderGain.value, 0.75);
});

Deno.test("a provider is the model's maker, and unknown unless the name says", () => {
  deepEqual(
    ["gpt-4o-mini", "openai/llama-3", "PaLM2", "cerebras-gpt-6.7B", "gpt-j", "small"].map(
      modelMaker,
    ),
    ["openai", "meta", "google", "cerebras", null, null],
  );
});

Deno.test("cycles are found within a case, and sent to people", () => {
  const triple = (case_id, last) =>
    [["x", "y", "A"], ["y", "z", "A"], ["x", "z", last]].map(([system_a, system_b, verdict]) => (
      { case_id, judge: "j", system_a, system_b, verdict }
    ));
  const { cycles, panel } = analyse([
    ...triple("a", "B"),
    ...triple("b", "A"),
    ...triple("c", "tie"),
  ]);
  deepEqual(cycles, [{
    judge: "j",
    within: "case",
    triples: 2,
    cycles: 1,
    examples: [["x", "y", "z"]],
  }]);
  deepEqual([panel.inCycles, panel.toReview], [3, 3]);
});
