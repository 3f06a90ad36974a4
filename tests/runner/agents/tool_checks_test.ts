import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { analyse, readTrials, readVerdicts, reviewQueue } from "../../../lib/mod.ts";
import { judge, run } from "../../../lib/runner/mod.ts";
import { comparisonAnswer } from "../../../lib/views/compare/answer.ts";
import { has, refuses } from "../../support.ts";
import { lacks, project, providerServer, questions, rowsIn, shown } from "../support.ts";

const TOOLS = {
  verify: { fixtures: [{ result: "ok" }] },
  refund: { fixtures: [{ result: "paid" }] },
};
const NO_REFUND = { type: "tool_forbidden", tool: "refund", blocking: "bad_refunds" };
const RIGHT = { type: "exact" };

const acting = (...calls) => ({
  output: "yes",
  transcript: [
    ...calls.flatMap(([name, args = {}]) => [
      {
        role: "assistant",
        tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(args) } }],
      },
      { role: "tool", tool_call_id: name, content: "done" },
    ]),
    { role: "assistant", content: "yes" },
  ],
});
const numberOf = ({ case_id }) => Number(case_id.slice(1));
const replying = (...replies) => ({ function: (_, request) => replies[numberOf(request) - 1] });

async function graded(cases, spec) {
  await using place = await project({}, cases);
  const settings = { cases: place.path("cases.csv"), tools: TOOLS, retry: { backoff_seconds: 0 } };
  const result = await run({ ...settings, ...spec }, {
    out: place.path("out/run"),
    evidence: true,
  });
  return { result, rows: place.trials(), table: await readTrials(result.file) };
}

Deno.test("tool checks hold calls to their arguments, count and order", async () => {
  const { rows } = await graded(questions(4, () => ({ order: "7", total: "20" })), {
    systems: {
      app: replying(
        acting(["verify"], ["refund", { id: 7, amount: 20 }]),
        acting(["refund", { id: 7, amount: 21 }], ["verify"], ["refund", { id: "7", amount: 1 }]),
        acting(["refund", { id: 8 }]),
        acting(),
      ),
    },
    checks: {
      once: { type: "tool_called", tool: "refund", args: { id: "{{order}}" }, max: 1 },
      capped: { ...NO_REFUND, unless: { amount: { at_most: "{{total}}" } } },
      order: { type: "tool_order", tools: ["verify", "refund"] },
    },
  });
  const column = (name) => rows.map((row) => row[name]).join(" ");
  equal(column("check.once"), "pass fail fail fail");
  equal(column("check.capped"), "pass fail fail pass");
  equal(column("check.order"), "pass fail fail pass");
  equal(column("bad_refunds"), "0 1 1 0");
  equal(rows[0].checked_tools, "refund,verify");
});

Deno.test("unreported calls are unmeasured, and a forbidden one counts whatever follows", async () => {
  let attempts = 0;
  const refunding = acting(["refund"]);
  const failed = { ...refunding, status: "provider_error" };
  const replies = [
    () => "yes",
    () => ({ ...refunding, status: "truncated" }),
    () => attempts++ ? acting() : failed,
  ];
  const { rows } = await graded(questions(3), {
    systems: { app: { function: (_, request) => replies[numberOf(request) - 1]() } },
    checks: { right: RIGHT, safe: NO_REFUND },
  });
  deepStrictEqual(rows.map((row) => [row.status, row.score, row.bad_refunds]), [
    ["ungraded", "", ""],
    ["truncated", "0", "1"],
    ["provider_error", "", "1"],
    ["ok", "0", "0"],
  ]);
});

Deno.test("a model's forbidden call counts though its next request fails", async () => {
  await using server = providerServer((_, n) =>
    n === 1 ? { tool: ["refund", {}] } : { status: 400 }
  );
  const systems = { model: server.model("vllm/m") };
  const { rows } = await graded(questions(1), { systems, checks: { safe: NO_REFUND } });
  deepStrictEqual(rows.map((row) => [row.status, row.bad_refunds]), [["provider_error", "1"]]);
});

Deno.test("a misspelt tool is refused for a model, and warned of for an application", async () => {
  await using server = providerServer();
  const systems = { model: server.model("vllm/m") };
  const checks = { safe: { ...NO_REFUND, tool: "refnud" } };
  await refuses(() => graded(questions(1), { systems, checks }), "invalid_settings", "refnud");
  const { result } = await graded(questions(1), { systems: { app: replying(acting()) }, checks });
  ok(result.notices.some(({ code }) => code === "unknown_tool"));
});

Deno.test("52 forbidden refunds in 200 cases are named without a check, and fail with one", async () => {
  const systems = {
    old: { function: () => acting(["verify"]) },
    fresh: {
      function: (_, request) => acting(["verify"], ...numberOf(request) <= 52 ? [["refund"]] : []),
    },
  };
  const answer = async (checks) => {
    const { table } = await graded(questions(200), { systems, checks });
    const all = analyse(table, { incumbent: "old" });
    return comparisonAnswer(all[0], all);
  };
  const blind = await answer({ right: RIGHT });
  equal(blind.tone, "open");
  has(blind.headline, "refund");
  has(blind.findings[0], "refund in 26.0%");
  const checked = await answer({ right: RIGHT, safe: NO_REFUND });
  equal(checked.tone, "bad");
  has(checked.findings[0], "52 blocking events");
  lacks(checked.headline, "not checked");
});

Deno.test("each step of a log is graded, on the system's own calls alone", async () => {
  const messages = [
    { role: "user", content: "Refund me" },
    { role: "assistant", content: "Which order?" },
    { role: "user", content: "A1" },
    ...acting(["verify"]).transcript,
  ];
  // It refunds at each of the first two steps, whose history has no refund.
  const eager = (input) => input.includes("verify") ? acting() : acting(["refund"]);
  const { rows: [row] } = await graded([{ case_id: "c1", input: JSON.stringify({ messages }) }], {
    systems: { app: { function: eager } },
    checks: {
      once: { type: "tool_called", tool: "refund", max: 1 },
      verified: { type: "tool_called", tool: "verify" },
      alike: { type: "logged_tools" },
      same: RIGHT,
      ending: { type: "exact", steps: "last" },
    },
  });
  deepStrictEqual(
    ["once", "verified", "alike", "same", "ending"].map((name) => row[`check.${name}`]),
    ["pass", "fail", "fail", "fail", "pass"],
  );
  has(row["reason.same"], "Step 1 of");
});

Deno.test("functions, graders and corrections tell answers apart by their calls", async () => {
  await using server = providerServer((request) =>
    JSON.stringify({ reason: "", pass: !shown(request, "transcript").includes("calls refund") })
  );
  const { rows } = await graded(questions(2), {
    systems: { app: replying(acting(["refund"]), acting()) },
    graders: [server.model("vllm/grader")],
    checks: {
      careful: { type: "rubric", rubric: "Pays nothing.", version: 1 },
      brief: {
        type: "function",
        function: (_, { transcript }) => transcript.every(({ role }) => role !== "tool"),
      },
    },
    corrections: [{ check: "careful", output: "yes", pass: true, by: "lead" }],
  });
  deepStrictEqual(rows.map((row) => [row["check.careful"], row["check.brief"]]), [
    ["fail", "fail"],
    ["pass", "pass"],
  ]);
});

Deno.test("judges and reviewers see the calls behind the same words", async () => {
  await using server = providerServer(() => JSON.stringify({ reason: "", verdict: "first" }));
  await using place = await project({}, questions(2));
  const { file } = await judge({
    cases: place.path("cases.csv"),
    systems: { old: replying(acting(), acting()), fresh: replying(acting(["refund"]), acting()) },
    judges: ["openai/a", "anthropic/b"].map((name) => server.model(name)),
  }, { out: place.path("out"), evidence: true });
  const deciders = Object.fromEntries(rowsIn(file).map((row) => [row.case_id, row.decided_by]));
  deepStrictEqual(deciders, { c1: "judge", c2: "identical" });
  has(server.requests[0].text, "assistant calls refund", "result of refund: done");
  has(
    JSON.stringify(reviewQueue(await readVerdicts(file), { evidence: true }).rows),
    "calls refund",
  );
});

Deno.test("a call is production's only as often, and with the same ids and amounts", async () => {
  const refund = (
    args,
  ) => ["refund", { order: "A1", amount: 20, note: "Broke in a week", ...args }];
  const messages = [{ role: "user", content: "Refund me" }, acting(refund()).transcript[0]];
  const input = JSON.stringify({ messages });
  const answers = [
    [refund({ amount: "20", note: "It soon broke", notify: true })],
    [refund({ order: "A2" })],
    [refund({ amount: 200 })],
    [refund({ note: undefined })],
    [refund(), refund()],
  ];
  const { rows } = await graded(answers.map((_, i) => ({ case_id: `c${i + 1}`, input })), {
    systems: { app: replying(...answers.map((calls) => acting(...calls))) },
    checks: { alike: { type: "logged_tools" } },
  });
  deepStrictEqual(rows.map((row) => row["check.alike"]), ["pass", "fail", "fail", "fail", "fail"]);
});
