import { deepEqual, equal } from "node:assert/strict";
import { seededRandom, shuffled } from "../../lib/core/random.ts";
import {
  analyseVerdicts,
  compare,
  judgedTrials,
  readVerdicts,
  toCsv,
  trialsFrom,
  verdictsFrom,
} from "../../lib/mod.ts";
import { isJudged } from "../../lib/trials/pairing/scoring_flaw.ts";
import { folder, has, near, refuses } from "../support.ts";
import { analyse, panelRows, rowsOf } from "./support.ts";

Deno.test("verdicts are read as people type them", async () => {
  await using dir = await folder({
    "v.csv":
      "\ufeffCase ID;Grader;Winner;Order\r\n001;j; Model_B ;ab\r\n1;j;TIE;Candidate first\r\n2;j;ungraded;\r\n",
  });
  const [row] = analyseVerdicts(await readVerdicts(dir.path("v.csv"))).rows;
  deepEqual([row.incumbent, row.candidate, row.better, row.same, row.ungraded], [
    "A",
    "B",
    1,
    1,
    1,
  ]);
});

Deno.test("a bad verdict names its file, row and value", async () => {
  await using dir = await folder({ "v.csv": "case_id,judge,verdict\na,j,same\nb,j,beter\n" });
  await refuses(
    () => readVerdicts(dir.path("v.csv")),
    "invalid_cell",
    "v.csv, row 2",
    '"beter"',
    "better, same or worse",
  );
});

Deno.test("a verdict whose winner is in doubt is refused", async () => {
  const one = (verdict, more) => () => verdictsFrom(rowsOf([verdict], () => more));
  await refuses(
    one("better", { system_a: "x", system_b: "y" }),
    "invalid_cell",
    "--column incumbent=system_a",
  );
  await refuses(
    one("A", { incumbent: "x", candidate: "y" }),
    "invalid_cell",
    "--column system_a=incumbent",
  );
  await refuses(one("first", {}), "invalid_cell", "order");
  await refuses(one("better", { human: "accept" }), "invalid_cell", "compare two answers");
  await refuses(
    () => verdictsFrom(rowsOf(["accept", "worse"])),
    "invalid_cell",
    "row 2",
    "grade one answer",
  );
  await refuses(() => verdictsFrom([]), "no_rows", "no verdicts");
  await refuses(() => analyse(rowsOf(["same"]), { margin: 5 }), "invalid_option", "0.05");
});

Deno.test("naming the incumbent turns verdicts, labels and lengths round", () => {
  const rows = rowsOf(["A", "A", "B"], (i) => ({
    ...{ system_a: "new", system_b: "old", chars_a: 9, chars_b: 1 },
    human: i < 2 ? "A" : "tie",
  }));
  const [asListed, turned] = [analyse(rows), analyse(rows, { incumbent: "old" })];
  deepEqual([turned.rows[0].candidate, turned.rows[0].better, asListed.rows[0].better], [
    "new",
    2,
    1,
  ]);
  near(turned.corrected[0].estimate, 2 / 3);
  for (const { judges } of [asListed, turned]) near(judges[0].longerWins.value, 2 / 3);
});

Deno.test("the order of rows changes nothing", () => {
  const random = seededRandom(0);
  const any = () => ["better", "same", "worse"][Math.floor(3 * random())];
  const labels = Array.from({ length: 60 }, (_, i) => i % 2 ? any() : "");
  const rows = panelRows(labels.map(() => [any(), any(), any()]), (i) => ({ human: labels[i] }));
  const rounded = (result) =>
    JSON.stringify(result, (_, value) => typeof value === "number" ? +value.toFixed(8) : value);
  equal(rounded(analyse(shuffled(rows, random))), rounded(analyse(rows)));
});

Deno.test("a filtered table is analysed as filtered", () => {
  const verdicts = verdictsFrom(panelRows([["better", "worse"], ["better", "worse"]]));
  const { rows } = analyseVerdicts(verdicts.filter((d) => d.judge === "q"));
  deepEqual(rows.map((row) => [row.judge, row.worse]), [["q", 2]]);
});

Deno.test("two spellings of a bank are one bank, with a warning", () => {
  const result = analyse(rowsOf(["same", "same"], (i) => ({ bank: i ? "Mail" : "mail" })));
  deepEqual(result.rows.map((row) => [row.name, row.cases]), [["Mail", 2]]);
  has(result.warnings[0], '"Mail" and "mail"');
});

Deno.test("judged trials differ by +1, 0 and -1, and say that they are judged", () => {
  const verdicts = verdictsFrom(panelRows(
    [["better", "better"], ["better", "better"], ["same", "same"], ["worse", "worse"], [
      "same",
      "worse",
    ]],
    (i) => ({ incumbent: "old", candidate: "new", topic: `t${i % 2}` }),
  ));
  const trials = trialsFrom(
    [0.2, 0.4].map((cost_usd) => ({ case_id: "c0", system: "new", score: 1, cost_usd })),
  );
  const judged = judgedTrials(verdicts, { trials });
  const { rows: [row], settings, warnings } = compare(judged);
  deepEqual([settings.incumbent, row.difference, row.candidateTrials.excluded], ["old", 0.25, 1]);
  has(warnings.join(), "as judged");
  equal(isJudged(judged.filter((d) => d.topic === "t0")), true);
  has(toCsv(judged), "as_judged");
  const [priced, unpriced] = judged.filter((d) => d.system === "new").array("cost_usd");
  near(priced, 0.3);
  equal(unpriced, null);
});

Deno.test("judged trials take families and the holdout from the trials that were judged", () => {
  const trials = trialsFrom([0, 1, 2].map((i) => (
    {
      case_id: `c${i}`,
      system: "candidate",
      score: 1,
      family: "f",
      partition: i ? "development" : "holdout",
    }
  )));
  const [row] =
    compare(judgedTrials(verdictsFrom(rowsOf(["worse", "same", "same"])), { trials })).rows;
  deepEqual([row.cases, row.families, row.difference], [2, 1, 0]);
});

Deno.test("judged trials need one incumbent", async () => {
  const verdicts = verdictsFrom(rowsOf(["A", "A"], (i) => ({ system_a: "xy"[i], system_b: "z" })));
  await refuses(() => judgedTrials(verdicts), "ambiguous_input", "--incumbent");
  deepEqual([...judgedTrials(verdicts, { incumbent: "z" }).array("score")], [0, 0, 1, 1]);
});
