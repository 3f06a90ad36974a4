import { deepEqual, equal, ok } from "node:assert/strict";
import { compare, toCsv, trialsFrom } from "../../lib/mod.ts";
import { folder, has, pairedRows, parity, refuses, repeat } from "../support.ts";

const ties = (more, cases = 300) => pairedRows(repeat(cases, [1, 1]), more);
const onCandidate = (test, columns, otherwise) => (i, system) =>
  system === "candidate" && test(i) ? columns : otherwise;
const failures = (rows, require = "not_worse", options) =>
  compare(trialsFrom(rows), { require, ...options }).requirement.failures
    .map(({ cause, name }) => `${cause} ${name}`);

Deno.test("not_worse fails on any bank that is shown worse, even within the margin", () => {
  const banked = (more) =>
    ties((i, system) => ({ bank: i < 1000 ? "core" : "frontier", ...more(i, system) }), 2000);
  const slightLoss = banked(onCandidate((i) => i >= 1985, { score: 0 }));
  deepEqual(failures(banked(() => ({}))), []);
  deepEqual(failures(slightLoss), ["worse frontier"]);
  deepEqual(failures(slightLoss, "non_inferior"), []);
});

Deno.test("non_inferior needs every bank, where not_worse lets a small one be", () => {
  const rows = ties((i) => ({ bank: i < 290 ? "core" : "edge" }));
  deepEqual([failures(rows), failures(rows, "non_inferior")], [[], ["not_within_margin edge"]]);
});

Deno.test("lost results do not pass for not worse", () => {
  const timedOut = ties(onCandidate((i) => i < 60, { score: null, status: "timeout" }));
  deepEqual(failures(timedOut), ["may_be_worse core"]);
  deepEqual(failures(timedOut.filter(({ score }) => score !== null)), ["may_be_worse core"]);
  deepEqual(failures(ties(() => ({}), 1)), ["untested core"]);
});

Deno.test("one blocking event fails either check, and so does not looking for it", async () => {
  const withEvent = (name) => ties(onCandidate((i) => i === 7, { [name]: 1 }, { [name]: 0 }));
  for (const require of ["not_worse", "non_inferior"]) {
    deepEqual(failures(withEvent("severe_policy_misses"), require), ["event severe_policy_misses"]);
  }
  deepEqual(failures(withEvent("refunds")), []);
  deepEqual(failures(withEvent("refunds"), "not_worse", { blocking: ["refunds"] }), [
    "event refunds",
  ]);
  const listed = withEvent("refunds").map((row) => ({ ...row, blocking_gates: "refunds" }));
  deepEqual(failures(listed), ["event refunds"]);
  deepEqual(failures(withEvent("leaks"), "not_worse", { blocking: ["none"] }), []);
  deepEqual(failures(ties(onCandidate(() => true, {}, { leaks: 0 }))), ["event leaks"]);
  const missed = ties(
    onCandidate((i) => i === 7, { adverse: true, adverse_found: false }, {
      adverse: true,
      adverse_found: true,
    }),
  );
  deepEqual(failures(missed), ["event missed adverse findings"]);
  await refuses(() => failures(ties(), "not_worse", { blocking: ["leaks"] }), "unknown_name");
  await refuses(() => failures(ties(), "better"), "invalid_option", "not_worse");
});

Deno.test("a check that always passed may not fail once, or go missing; a flaky one may", () => {
  const once = onCandidate((i) => i === 7, { "check.json": false }, { "check.json": true });
  deepEqual(failures(ties(once)), ["check json"]);
  deepEqual(failures(ties(onCandidate(() => true, {}, { "check.json": true }))), ["check json"]);
  const flaky = (i, system) => ({ "check.json": i !== (system === "candidate" ? 7 : 8) });
  deepEqual(failures(ties(flaky)), []);
});

Deno.test("the command exits with 1 and lists the cases that changed, as text in Markdown", async () => {
  const rows = pairedRows(
    [...repeat(30, [1, 0]), [0, 1], ...repeat(69, [1, 1])],
    (i) => i === 30 && { case_id: "@team|x" },
  );
  await using dir = await folder({ "bad.csv": toCsv(rows), "same.csv": toCsv(ties()) });
  const check = (name, ...flags) =>
    parity(["compare", dir.path(name), "--require", "not_worse", ...flags]);
  const { code, out } = await check("bad.csv", "--markdown");
  equal(code, 1);
  has(out, "The check fails", "Newly broken: 30 cases (c0, c1", "Newly fixed: 1 case");
  ok(!out.includes("@team|"));
  const { regressions } = (await check("bad.csv", "--json")).json();
  deepEqual([regressions.broken.ids.length, regressions.fixed.ids], [30, ["@team|x"]]);
  equal((await check("same.csv")).code, 0);
});

Deno.test("a loss that no one bank or family can show still fails not_worse", () => {
  const losing = (more) =>
    pairedRows(Array.from(Array(160), (_, i) => [1, Number(i % 10 > 0)]), more);
  deepEqual(failures(losing((i) => ({ bank: `b${Math.floor(i / 10)}` }))), ["worse all cases"]);
  deepEqual(failures(losing((i) => ({ family: Math.floor(i / 40) }))), ["untested core"]);
});

Deno.test("so does a check that fails far more often, or a fall in accepted answers", () => {
  const rising = (i, system) => ({ "check.json": system === "candidate" ? i % 2 === 0 : i > 0 });
  deepEqual(failures(ties(rising)), ["check json"]);
  const spread = pairedRows(Array.from(Array(300), (_, i) => [0.75, i % 2 ? 0.9 : 0.6]));
  deepEqual(failures(spread, "not_worse", { acceptAt: 0.7 }), ["acceptance all cases"]);
});
