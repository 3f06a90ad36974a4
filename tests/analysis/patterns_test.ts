import { deepEqual, equal, ok } from "node:assert/strict";
import { chanceOfAtLeast, chanceOfExcess } from "../../lib/analysis/patterns/chances.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { analyse, lossPatterns, renderReport, show, toCsv, trialsFrom } from "../../lib/mod.ts";
import { plantedTrials } from "../../scripts/calibrate/planted_patterns.ts";
import { folder, has, near, pairedRows, parity, repeat } from "../support.ts";

/** The candidate loses the first 30 of 300 cases. */
const losing = (more) => pairedRows([...repeat(30, [1, 0]), ...repeat(270, [1, 1])], more);
const survivors = (rows, options) =>
  lossPatterns(trialsFrom(rows), options).rows.filter(({ survives }) => survives)
    .map(({ type, name, value = "" }) => `${type} ${name} ${value}`.trim());

Deno.test("the tests are McNemar's and the binomial's", () => {
  // 12 against 4 discordant pairs is z = 8 / 4, and 9 or 10 heads in 10 is 11 / 1024.
  const pairs = [...repeat(12, 1), ...repeat(4, -1), ...repeat(9, 0)];
  near(chanceOfExcess(pairs, { codes: Int32Array.from(pairs.keys()), count: 25 }), 0.02275, 1e-5);
  near(chanceOfAtLeast(9, 10, 0.5), 11 / 1024, 1e-7);
});

Deno.test("each sort of pattern is found", () => {
  const inLosses = (columns, otherwise) =>
    losing((i, system) => i < 30 && system === "candidate" ? columns : otherwise);
  deepEqual(survivors(inLosses({ status: "truncated" })), ["status truncated"]);
  deepEqual(survivors(inLosses({ leaks: 2 }, { leaks: 0 })), ["event leaks"]);
  deepEqual(survivors(inLosses({ output_tokens: 9 }, { output_tokens: 90 })), ["length shorter"]);
  deepEqual(survivors(inLosses({ tools_called: "" }, { tools_called: "find" })), [
    "tool find less",
  ]);
  deepEqual(survivors(losing((i) => ({ language: i < 50 ? "de" : "en" }))), ["slice language de"]);
  const worded = ["en", "de"].flatMap((variant) =>
    losing(() => ({ variant, ...variant === "en" && { score: 1 } }))
  );
  deepEqual(survivors(worded), ["slice variant de"]);
});

Deno.test("copies of one lost case make no pattern", () => {
  const rows = losing((i, system) => ({
    family: i < 30 ? "one" : i,
    "check.a": i >= 30 || system === "incumbent",
  }));
  deepEqual(survivors(rows), []);
});

Deno.test("what goes with the losses leads a mere habit, and a check that repeats the score is left out", () => {
  const rows = losing((i, system) => ({
    ...i >= 280 && { score: 0 },
    "check.correct": i < 280 && (i >= 30 || system === "incumbent"),
    tools_called: system === "candidate" ? "think" : "none",
    request_type: i < 60 ? "refund" : "other",
  }));
  deepEqual(survivors(rows), ["slice request_type refund", "tool think more"]);
  has(show(analyse(trialsFrom(rows))).text, "request_type is refund, with 30 of the 30 lost cases");
});

Deno.test("answers and users' own words are named only as evidence", () => {
  const trials = trialsFrom(plantedTrials("confusion", 300, seededRandom(1)));
  ok(!/refund|billing/.test(renderReport(trials)));
  has(show(analyse(trials)).text, "The same wrong answer recurs");
  has(show(analyse(trials, { evidence: true })).text, '"refund" turned into "billing"');
  deepEqual(survivors(losing((i) => ({ topic: i < 50 ? "Ann Lee's divorce" : "other" }))), []);
});

Deno.test("the command reads all that the library looks at", async () => {
  const rows = plantedTrials("tool", 300, seededRandom(1));
  await using dir = await folder({ "trials.csv": toCsv(rows) });
  const { patterns } = (await parity(["compare", dir.path("trials.csv"), "--json"])).json();
  const own = lossPatterns(trialsFrom(rows));
  deepEqual(patterns.rows, own.rows);
  equal(patterns.denominators.looked, own.denominators.looked);
});

Deno.test("losses that are spread over the checks name none of them", () => {
  const rows = losing((i, system) =>
    Object.fromEntries(
      [0, 1, 2].map((k) => [`check.k${k}`, system === "incumbent" || i >= 30 || i % 3 !== k]),
    )
  );
  deepEqual(survivors(rows), []);
});

Deno.test("a kind of case may have two words, but not be the answer key", () => {
  const kind = (i) => i < 50 ? "Team A" : "团队";
  deepEqual(survivors(losing((i) => ({ department: kind(i) }))), ["slice department Team A"]);
  deepEqual(survivors(losing((i) => ({ category: kind(i), expected: kind(i) }))), []);
  ok(
    !renderReport(trialsFrom(losing((i) => ({ metadata: { patient: kind(i) } })))).includes(
      "Team A",
    ),
  );
});
