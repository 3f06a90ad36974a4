import { deepEqual, equal, ok } from "node:assert/strict";
import Papa from "papaparse";
import { z } from "zod";
import { parseYaml } from "../../../lib/io/yaml.ts";
import { readCases, split, toCsv } from "../../../lib/mod.ts";
import { toolResult } from "../../../lib/runner/mod.ts";
import { studyFromTraces } from "../../../lib/study/init/traces/from_traces.ts";
import { word } from "../../../lib/views/kinds.ts";
import { folder, has, refuses } from "../../support.ts";
import { conversation, conversations } from "./conversations.ts";

async function study(traffic, options) {
  const read = (visit) => {
    traffic.forEach(visit);
    return Promise.resolve({ formats: ["test"], skipped: [] });
  };
  const { result, files } = await studyFromTraces("shop", read, options);
  const rows = (name) => Papa.parse(files[name] ?? "", { header: true, skipEmptyLines: true }).data;
  const yaml = (name) => parseYaml(files[name] ?? "", z.any(), name);
  return {
    result,
    files,
    cases: rows("cases.csv"),
    logged: rows("logged.csv"),
    run: yaml("run.yaml"),
    contract: yaml("contract.yaml"),
    codes: result.notices.map(({ code }) => code),
  };
}

Deno.test("conversations that cannot be replayed are counted, with why, and make no study", async () => {
  const { result, files } = await study([
    conversation(0, { leftOut: "its content was not recorded" }),
    conversation(1, { messages: [{ role: "user", content: "Hello?" }], calls: [{ usage: {} }] }),
  ]);
  const { conversations, calls, toolCalls, inputTokens, outputTokens, callsWithoutTokens } = result;
  deepEqual(
    [conversations, calls, toolCalls, inputTokens, outputTokens, callsWithoutTokens],
    [2, 3, 2, 2000, 200, 1],
  );
  deepEqual(files, {});
  has(word(result).findings, "2,000 input", "was not recorded (1); no answer was logged (1)");
});

Deno.test("a case has the whole conversation, its source, its last day and fixtures that match", async () => {
  const logged = conversation(0, { asks: "I am ann@shop.com", args: { email: "ann@shop.com" } });
  logged.messages.push({ role: "user", content: "Thanks" });
  const { cases: [row], files } = await study([logged], { retainDays: 10 });
  deepEqual(
    [row.case_id, row.family, row.bank, row.partition, row.reason, row.source],
    ["session-0", "session-0", "core", "development", "random", "traces.jsonl"],
  );
  equal(Math.ceil((Date.parse(row.retain_until) - Date.now()) / 86_400_000), 10);
  const { messages } = JSON.parse(row.input);
  equal(messages.map(({ role }) => role).join(), "system,user,assistant,tool,assistant");
  const email = messages[1].content.replace("I am ", "");
  equal(toolResult(JSON.parse(row.fixtures), "find_order", { email }), '{"state": "shipped"}');
  ok(!JSON.stringify(files).includes("ann@"));
  has((await study([logged], { noRedact: true })).files["cases.csv"], "ann@shop.com");
});

Deno.test("the incumbent costs what its own steps did: logged, or else priced, or else unknown", async () => {
  const [call] = conversation(0).calls;
  const { logged, contract, codes } = await study([
    [call, { ...call, costUsd: 0.5 }, { ...call, costUsd: 9, isMain: false }],
    [{ ...call, costUsd: 0 }],
    [call, { ...call, model: "in-house", latencyMs: undefined }],
    [],
  ].map((calls, i) => conversation(i, { calls })));
  // gpt-4o lists at $2.50 and $10 a million tokens: 1,000 in and 100 out cost $0.0035.
  deepEqual(logged.map((row) => [row.cost_usd, row.latency_ms, row.input_tokens]), [
    ["0.5035", "800", "2000"],
    ["0.0035", "400", "1000"],
    ["", "", "2000"],
    ["", "", ""],
  ]);
  deepEqual([codes, contract.benefit_gate.require_one_of], [
    ["unknown_cost", "several_models"],
    [],
  ]);
});

Deno.test("copies are one family on one side, and every kind of request is on both", async () => {
  const wordings = ["Please tell me where on earth my late parcel has got to now, it is", "Refund"];
  const { cases } = await study([
    ...conversations(100, (i) => ({ asks: `${wordings[Number(i >= 15)]} A${i}` })),
    ...conversations(5, (i) => ({ id: "Same", asks: "hi", args: {}, says: `Hello ${i}` })),
  ]);
  const distinct = (rows, name) => new Set(rows.map((row) => row[name])).size;
  deepEqual(["case_id", "family", "partition"].map((name) => distinct(cases.slice(100), name)), [
    5,
    1,
    1,
  ]);
  deepEqual([distinct(cases, "family"), distinct(cases.slice(0, 15), "partition")], [101, 2]);
  equal(distinct(cases.filter((row) => row.partition === "development"), "family"), 30);
});

Deno.test("the candidate gets the prompt file only where every case had that prompt", async () => {
  const shared = await study(conversations(5));
  equal(shared.files[shared.run.systems.candidate.prompt_file], "You help a shop's customers.");
  has(shared.files["run.yaml"], "# never_issue_refund: { type: tool_forbidden, tool: issue_refund");
  const own = await study(conversations(5, (i) => ({ prompt: `The customer has ${i} orders.` })));
  deepEqual([own.run.systems.candidate.prompt_file, own.codes], [undefined, ["several_prompts"]]);
});

Deno.test("tools that the traces do not define are inferred, and all offered in every case", async () => {
  const { cases, codes } = await study([
    conversation(0, { tools: [] }),
    conversation(1, { tools: [], tool: "issue_refund", args: { items: [{ cents: 5 }] } }),
  ]);
  const [first, second] = cases.map(({ input }) => JSON.parse(input).tools);
  const item = { type: "object", properties: { cents: { type: "number" } } };
  deepEqual(first.map((tool) => tool.function.parameters.properties), [
    { id: { type: "string" } },
    { items: { type: "array", items: item } },
  ]);
  deepEqual([second, codes], [first, ["inferred_tools"]]);
});

Deno.test("with no tools, the default check reads the answers, and says what it suits", async () => {
  const messages = (i) => ["user", "assistant"].map((role) => ({ role, content: `${role} ${i}` }));
  const { contract, codes } = await study(
    conversations(5, (i) => ({ tools: [], messages: messages(i) })),
  );
  deepEqual([contract.excluded_claims, codes], [undefined, ["no_tools"]]);
});

Deno.test("settings out of range are refused", async () => {
  for (const options of [{ sample: 0 }, { seed: 0.5 }, { retainDays: -1 }, { margin: 5 }]) {
    await refuses(() => study([], options), "invalid_option");
  }
});

Deno.test("split keeps the calls of one conversation together", async () => {
  const calls = Array.from({ length: 30 }, (_, c) => {
    const turns = Array.from({ length: 5 }, (_, t) => ({
      role: t % 2 ? "assistant" : "user",
      content: Array.from({ length: 4 ** t }, (_, w) => `w${c}x${t}x${w}`).join(" "),
    }));
    return [1, 3, 5].map((length) => ({
      case_id: `${c}-${length}`,
      input: JSON.stringify({
        messages: [{ role: "system", content: `Step ${length}` }, ...turns.slice(0, length)],
      }),
    }));
  });
  await using dir = await folder({ "cases.csv": toCsv(calls.flat()) });
  const { rows: [{ development, calibration, holdout }] } = await split(dir.path("cases.csv"));
  deepEqual([development, calibration, holdout], [9, 3, 18]);
  const partitions = (await readCases(dir.path("cases.csv"))).array("partition");
  ok(partitions.every((partition, row) => partition === partitions[row - row % 3]));
});
