import { deepEqual, equal, ok } from "node:assert/strict";
import { parseHTML } from "linkedom";
import {
  acceptedTaskCost,
  analyse,
  compare,
  renderReport,
  show,
  toCsv,
  trialsFrom,
} from "../../lib/mod.ts";
import { reportAnswer } from "../../lib/views/kinds.ts";
import { terminalText } from "../../lib/views/terminal/terminal.ts";
import { folder, has, near, pairedRows, parity, refuses, repeat } from "../support.ts";

const answerOf = (rows, options, read) => reportAnswer(analyse(trialsFrom(rows, read), options));
const told = (rows, options, read) => show(analyse(trialsFrom(rows, read), options)).text;
const priced = (pairs, incumbent, candidate, more = () => ({})) =>
  pairedRows(pairs, (i, system) => ({
    cost_usd: system === "incumbent" ? incumbent : candidate,
    ...more(i, system),
  }));

// Billing halves its cost of $0.01, and legal quadruples its $0.10.
const twoBanks = priced(
  repeat(600, [1, 1]),
  0.01,
  0.005,
  (i, system) =>
    i < 300 ? { bank: "billing" } : { bank: "legal", cost_usd: system === "incumbent" ? 0.1 : 0.4 },
);

Deno.test("the first screen has the cost over all banks, not that of the first", () => {
  const answer = answerOf(twoBanks);
  has(answer.headline, "268% dearer");
  has(answer.findings, "$121.50 against $33.00");
  ok(answer.tone !== "good" && !JSON.stringify(answer).includes("cheaper"));
});

Deno.test("banks roll up by their traffic, and one that is dearer or worse is still named", async () => {
  const options = { traffic: { Billing: 99, legal: 1 }, volume: 1e6 };
  const { total } = acceptedTaskCost(trialsFrom(twoBanks), options);
  near(total.perMonth.incumbent, 1e6 * (0.99 * 0.01 + 0.01 * 0.1), 1e-6);
  near(total.perMonth.candidate, 1e6 * (0.99 * 0.005 + 0.01 * 0.4), 1e-6);
  has(
    told(twoBanks, options),
    "by traffic",
    "dearer on legal",
    "$8,950 against $10,900: $1,950 less",
  );

  const losing = twoBanks.map((row, i) => i >= 1000 && i % 2 ? { ...row, score: 0 } : row);
  near(compare(trialsFrom(losing), options).total.candidateMean, 0.99 + 0.01 * 2 / 3);
  has(answerOf(losing, options).headline, "worse than incumbent on legal", "66.7% there");
  await refuses(() => answerOf(twoBanks, { traffic: { billing: 1 } }), "invalid_option", "legal");
  await refuses(
    () => answerOf(twoBanks, { traffic: { billing: 1, legl: 1 } }),
    "invalid_option",
    "legl",
  );
});

Deno.test("a loss near the margin is called worse, with the break-even value of a failed task", () => {
  // 26 more of 500 fail, and each task saves $0.245: 0.245 / 0.052 is $4.71.
  const pairs = [
    ...repeat(54, [1, 0]),
    ...repeat(28, [0, 1]),
    ...repeat(271, [1, 1]),
    ...repeat(147, [0, 0]),
  ];
  const rows = priced(pairs, 0.28, 0.035);
  const answer = answerOf(rows);
  has(
    answer.headline,
    "86% cheaper per accepted task, but worse: it passes 59.8%, and incumbent 65.0%",
  );
  has(answer.summary, "too near that line");
  has(answer.next, "less than about $4.70");
  const page = parseHTML(renderReport(trialsFrom(rows))).document;
  ok(!/90%|non-inferior|famil|[ (][-+]\d/.test(page.querySelector("header").textContent));
  deepEqual(
    [...page.querySelectorAll("section")].map(({ id }) => id),
    ["compare", "cases", "cost", "summary", "variance", "size", "method"],
  );
  ok(page.querySelector("#size > details") && page.querySelector("#variance > details"));
});

Deno.test("a higher error rate is worse, in its own unit", () => {
  const rows = pairedRows(Array.from(Array(400), (_, i) => [10 + i % 7, 18 + i % 7]));
  const answer = answerOf(rows, { lowerIsBetter: true }, { range: [0, 100] });
  equal(answer.figures[1].value, "8.0 worse");
  ok(!/point|%(?! conf)/.test(JSON.stringify(answer)));
});

Deno.test("failed calls that hold a candidate back are the answer", () => {
  const timeout = (i, system) =>
    i < 30 && system === "candidate" && { score: null, status: "timeout" };
  const answer = answerOf(pairedRows(repeat(200, [1, 1]), timeout));
  has(answer.headline, "30 of its 200 calls failed (timeout)");
  equal(answer.figures.at(-1).value, "30 of 200");
});

Deno.test("a much better candidate is called better, and a margin keeps its digits", () => {
  const better = pairedRows([...repeat(92, [0, 1]), ...repeat(108, [1, 1])]);
  has(answerOf(better).headline, "is better than incumbent");
  has(told(pairedRows(repeat(100, [1, 1])), { margin: 0.125 }), "12.5 points");
});

Deno.test("small banks that are worse only together are worse, and their size names the largest", () => {
  const pairs = Array.from(
    Array(160),
    (_, i) => [1, Number(i % 10 > 1 && (i < 140 || i % 10 > 3))],
  );
  const results = analyse(
    trialsFrom(pairedRows(pairs, (i) => ({ bank: `b${Math.floor(i / 20)}` }))),
  );
  has(reportAnswer(results).headline, "is worse than");
  has(show(results.find(({ kind }) => kind === "size")).text, /the most, [\d,]+, for b7/);
  ok(!show(results.find(({ kind }) => kind === "cost")).html.includes("<table"));
});

Deno.test("the terminal prints one screen, and the rest on request", async () => {
  const rows = priced(repeat(2000, [1, 1]), 2, 1, (i) => ({ bank: `b${i % 40}` }));
  await using dir = await folder({ "trials.csv": toCsv(rows) });
  const { out } = await parity(["compare", dir.path("trials.csv")]);
  ok(out.trimEnd().split("\n").length <= 24, out);
  has(out, "50% cheaper", "--details");
  has((await parity(["compare", dir.path("trials.csv"), "--details"])).out, "b39", "Paired t");
});

Deno.test("a cost that cannot be read leaves the comparison of scores standing", async () => {
  await using dir = await folder({ "trials.csv": toCsv(priced(repeat(100, [1, 1]), 2, "lots")) });
  const { code, out, err } = await parity(["compare", dir.path("trials.csv")]);
  equal(code, 0);
  has(out, "about as good");
  has(err, "The cost is unknown", "lots");
});

Deno.test("wide characters keep a terminal's columns in line", () => {
  const tables = [{
    caption: "Banks",
    header: ["Bank", "Cases"],
    rows: [["退款", "1"], ["abcd", "2"]],
  }];
  const lines = terminalText({ headline: "A b", tone: "plain", findings: [], tables, notes: [] })
    .split("\n");
  deepEqual(lines.slice(-2), ["  退款      1", "  abcd      2"]);
});

Deno.test("a pass on core is no good news where the rest is worse", () => {
  const pairs = [...repeat(300, [1, 1]), ...repeat(100, [1, 0])];
  for (const bank of [(i) => `b${i % 50}`, () => "frontier"]) {
    const answer = answerOf(pairedRows(pairs, (i) => ({ bank: i < 300 ? "core" : bank(i) })));
    has(answer.headline, "is worse than incumbent", "though it passes on core");
    has(answer.next, "Keep incumbent for all but the core cases");
    equal(answer.tone, "open");
  }
});

Deno.test("the incumbent's ungraded answers do not make a dearer candidate cheaper", () => {
  const ungraded = (i, system) =>
    i < 100 && system === "incumbent" && { score: null, status: "ungraded" };
  const answer = answerOf(priced(repeat(300, [1, 1]), 1, 1.1, ungraded));
  has(answer.headline, "10% dearer");
  has(answer.findings, "100 answers were not graded");
});

Deno.test("a bill that rises is not green, and work that all fails saves nothing", () => {
  const better = priced([...repeat(150, [0, 1]), ...repeat(150, [1, 1])], 0.1, 0.13);
  const answer = answerOf(better, { volume: 1e5 });
  deepEqual([answer.figures[2].value, answer.figures[2].tone], ["$13,000", "bad"]);
  has(answer.findings, "Per task, accepted or not, it is 30% dearer");
  ok(!/less|pays/.test(told(priced(repeat(300, [1, 0]), 0.1, 0.02), { volume: 1e5 })));
  has(
    answerOf(priced(repeat(300, [1, 1]), 0, 1, (_, system) => ({ free: system === "incumbent" })))
      .headline,
    "dearer",
  );
});
