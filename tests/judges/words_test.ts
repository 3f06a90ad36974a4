import { deepEqual, equal, ok } from "node:assert/strict";
import { reportAnswer, word } from "../../lib/views/kinds.ts";
import { requirePlainWords } from "../choose/support.ts";
import { has, repeat } from "../support.ts";
import { analyse, panelRows, rowsOf } from "./support.ts";

const SYSTEMS = { incumbent: "large", candidate: "small" };

/** The first bank gains on 80 of 200 cases, and the second loses on 100 of 200. */
const twoBanks = (more = () => ({})) =>
  analyse(rowsOf(
    [...repeat(80, "better"), ...repeat(220, "same"), ...repeat(100, "worse")],
    (i) => ({ ...SYSTEMS, bank: i < 200 ? "billing" : "refunds", ...more(i) }),
  ));

Deno.test("the first screen covers every bank, and names the worst", () => {
  const { title, headline, tone, figures } = reportAnswer([twoBanks()]);
  deepEqual([title, tone], ["Verdicts: small against large", "bad"]);
  has(headline, "worse than large on refunds", "5 points");
  deepEqual(figures.map(({ label, value, tone }) => [label, value, tone]), [
    ["Worst bank: refunds, as judged", "50.0 points worse", "bad"],
    ["Banks within the margin, as judged", "1 of 2", "bad"],
  ]);
  const { findings, tables } = word(twoBanks());
  has(findings.join(), "On billing, small is better");
  deepEqual(tables[0].rows.map((row) => row.slice(0, 2)), [
    ["refunds", "50.0 points worse"],
    ["billing", "40.0 points better"],
  ]);
});

Deno.test("labels on every case lead the headline, the tiles and the table", () => {
  const result = twoBanks((i) => ({ human: i < 60 ? "worse" : "same" }));
  const { headline, figures } = reportAnswer([result]);
  has(headline, /^With human labels, small is worse than large on billing/);
  has(figures[0].label, "billing");
  deepEqual([figures[0].value, word(result).tables[0].rows[0][1]], repeat(2, "30.0 points worse"));
});

Deno.test("a few labels that settle nothing do not hide a loss that the judges show", () => {
  const rows = rowsOf(repeat(200, "worse"), (i) => ({ human: i < 3 ? "same" : null }));
  const result = analyse(rows, { randomLabels: true });
  equal(result.corrected[0].result, "inconclusive");
  has(word(result).headline, /^As judged, candidate is worse/);
});

Deno.test("a candidate that is shown better is called better", () => {
  const result = analyse(rowsOf(repeat(100, "better"), () => ({ ...SYSTEMS, human: "better" })));
  equal(word(result).headline, "With human labels, small is better than large.");
});

Deno.test("of several pairs, and of several banks of grades, the worst is named", () => {
  const verdicts = (good, bad) => [...repeat(100, good), ...repeat(100, bad)];
  const pairs = rowsOf(verdicts("same", "worse"), (i) => ({ candidate: i < 100 ? "a" : "b" }));
  has(word(analyse(pairs)).headline, "The worst is b: 100.0 points worse");
  const grades = rowsOf(verdicts("accept", "reject"), (i) => ({ bank: i < 100 ? "a" : "b" }));
  has(word(analyse(grades)).headline, "100 of 200", "0%, for b");
});

Deno.test("a case with a human label does not wait for a person", () => {
  const withLabels = (labels) => {
    const rows = panelRows(repeat(10, ["same", "worse"]), (i) => (
      { human: i < labels ? "same" : null }
    ));
    return word(analyse(rows)).findings.join();
  };
  has(withLabels(0), "Of 10 cases, 10 wait for a person");
  has(withLabels(7), "Of 10 cases, 3 wait for a person");
  ok(!withLabels(10).includes("wait"));
});

Deno.test("verdicts are in plain words, with no note on a column that they lack", () => {
  requirePlainWords(twoBanks());
  requirePlainWords(twoBanks((i) => ({ human: i % 4 ? null : "same" })));
  ok(!/chars_a|provider/.test(word(twoBanks()).notes.join()));
});
