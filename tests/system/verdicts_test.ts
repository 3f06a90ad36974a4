import { deepEqual, equal, ok } from "node:assert/strict";
import { seededRandom } from "../../lib/core/random.ts";
import {
  analyseVerdicts,
  graderAgreement,
  readVerdicts,
  reviewQueue,
  toCsv,
  verdictsFrom,
  withReviews,
} from "../../lib/mod.ts";
import { wordVerdicts } from "../../lib/views/verdicts/words.ts";
import { near, parity, realData, withRealData } from "../support.ts";

const read = (name, file = "verdicts.csv") => readVerdicts(realData(name, file));

async function published(name, file = "published.csv") {
  const text = await Deno.readTextFile(realData(name, file));
  const [header, ...lines] = text.trim().split(/\r?\n/).map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(header.map((key, i) => [key, cells[i]])));
}

Deno.test(
  "LLMBar: GPT-4 on Natural is right on 95 and 96, and consistent on 95",
  withRealData,
  async () => {
    const { judgesByGroup } =
      (await parity(["verdicts", realData("llmbar", "verdicts.csv"), "--json"])).json();
    const row = judgesByGroup.find((row) => row.judge === "GPT-4" && row.name === "Natural");
    deepEqual([row.labelled, row.agreedIncumbentFirst, row.agreedCandidateFirst, row.consistent], [
      100,
      95,
      96,
      95,
    ]);
  },
);

Deno.test("LLMBar: every published count of right answers matches", withRealData, async () => {
  const rows = [
    ...analyseVerdicts(await read("llmbar")).judgesByGroup,
    ...analyseVerdicts(await read("llmbar", "mtbench_verdicts.csv")).judges.map((row) => ({
      ...row,
      name: "MT-Bench",
    })),
  ];
  const cells = [
    ...await published("llmbar"),
    ...await published("llmbar", "mtbench_published.csv"),
  ];
  equal(cells.length, 34);
  for (const cell of cells) {
    const row = rows.find((row) => row.judge === cell.judge && row.name === cell.bank);
    deepEqual(
      [row.agreedIncumbentFirst, row.agreedCandidateFirst, row.agreed],
      [cell.correct_AB, cell.correct_BA, cell.correct_both].map(Number),
    );
    // The authors also count two missing verdicts as the same verdict.
    const extra = cell.same_verdict_both_orders - row.consistent;
    ok(extra >= 0 && extra <= cell.n - row.swapped, JSON.stringify(cell));
  }
});

Deno.test("AlpacaEval: Mixtral's win rate is 22.795 with SE 1.478", withRealData, async () => {
  const { rows } = analyseVerdicts(await read("alpaca-eval"), { by: "none" });
  const find = (system, judge) =>
    rows.find((row) => row.candidate === system && row.judge === judge);
  const mixtral = find("Mixtral-8x7B-Instruct-v0.1", "alpaca_eval_gpt4_turbo_fn");
  near(100 * mixtral.winRate, 22.795, 5e-4);
  near(100 * mixtral.winRateSe, 1.478, 5e-4);
  // The weighted judge's published rate averages probabilities, not verdicts.
  for (
    const cell of (await published("alpaca-eval")).filter(({ judge }) => !/^weighted/.test(judge))
  ) {
    near(100 * find(cell.system, cell.judge).winRate, Number(cell.recomputed_win_rate), 1e-5);
    near(100 * find(cell.system, cell.judge).winRateSe, Number(cell.recomputed_se), 1e-5);
  }
});

Deno.test(
  "PandaLM: the judges match the human majority on 697 of 974 and 667 of 999",
  withRealData,
  async () => {
    const verdicts = await read("pandalm");
    const expected = [["gpt-3.5-turbo", 697, 974, 25], ["pandalm-7b", 667, 999, 0]];
    for (
      const table of [
        verdicts,
        verdicts.select(verdicts.columnNames().filter((name) => name !== "human")),
      ]
    ) {
      deepEqual(
        graderAgreement(table).map((row) => [row.judge, row.agreed, row.cases, row.ungraded]),
        expected,
      );
    }
    const { judges } = analyseVerdicts(verdicts, { by: "none" });
    deepEqual(
      judges.slice(1).map((row) => [row.judge, row.agreed, row.labelled, row.ungraded]),
      expected,
    );
  },
);

Deno.test(
  "MT-Bench: two judges disagree on 30 of 120, and the third leaves 4 for review",
  withRealData,
  async () => {
    const verdicts = await read("mtbench-panel");
    const options = { panel: ["gpt-4o", "gemini_pro", "llama-31"] };
    const { panel } = analyseVerdicts(verdicts, options);
    deepEqual([panel.items, panel.disagreed, panel.threeWaySplits, panel.toReview], [
      120,
      30,
      4,
      4,
    ]);
    const { rows } = reviewQueue(verdicts, options);
    equal(rows.length, 4);
    ok(!/gpt|claude|llama|vicuna|alpaca/i.test(toCsv(rows)));
    const reviewed = withReviews(
      verdicts,
      rows.map((row) => ({ ...row, human: row.human ?? "tie" })),
    );
    equal(analyseVerdicts(reviewed, options).panel.toReview, 0);
  },
);

Deno.test("LLMBar: every case has a label, so none waits for a person", withRealData, async () => {
  const result = analyseVerdicts(await read("llmbar"));
  ok(result.panel.toReview > 0);
  equal(result.panel.labelled, result.panel.toReview);
  ok(!wordVerdicts(result).findings.join().includes("wait"));
});

Deno.test(
  "LLMBar: with real judges' errors, the corrected interval covers the truth",
  withRealData,
  async () => {
    const rows = (await read("llmbar")).objects();
    const random = seededRandom("llmbar");
    for (const judge of ["GPT-4", "ChatGPT", "PaLM2"]) {
      const cases = [
        ...Map.groupBy(rows.filter((row) => row.judge === judge), (row) => row.case_id).values(),
      ];
      const truth = cases.reduce((total, [{ human }]) => total + (human === "B" ? 1 : -1), 0) /
        cases.length;
      let covered = 0;
      for (let run = 0; run < 200; run++) {
        const drawn = cases.flatMap((_, i) =>
          cases[Math.floor(random() * cases.length)].map(({ order, verdict, human }) => (
            { case_id: i, judge, order, verdict, human: i < 80 ? human : null }
          ))
        );
        const [{ lower, upper }] = analyseVerdicts(verdictsFrom(drawn)).corrected;
        if (lower <= truth && truth <= upper) covered++;
      }
      ok(covered >= 168, `${judge}: ${covered} of 200`); // 90%, less three standard errors
    }
  },
);
