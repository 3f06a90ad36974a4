import { deepEqual, equal, ok } from "node:assert/strict";
import { csvLines } from "../../../lib/formats/tables/to_csv.ts";
import { SCORE_COLUMNS } from "../../../lib/trials/schema/needed_columns.ts";
import { folder, has, parity } from "../../support.ts";
import { jsonLines, read, zip } from "../support.ts";

const HEADER = { version: 2, status: "success", eval: { task: "quiz", model: "lab/large" } };
const said = (role, content, more) => ({ role, content, ...more });
const generated = (content, more) => said("assistant", content, { source: "generate", ...more });
const sample = (id, more) => ({
  id,
  epoch: 1,
  input: `Question ${id}`,
  output: { completion: "It is B" },
  messages: [said("user", `Question ${id}`), generated("It is B")],
  scores: { match: { value: "C" } },
  ...more,
});
const inspectLog = (...samples) => JSON.stringify({ ...HEADER, samples });
const calling = (name) => ({ tool_calls: [{ id: "a", function: name, arguments: {} }] });
const AGENT = [
  said("assistant", "", { source: "input", ...calling("earlier") }),
  said("user", "Go on"),
  generated("", calling("bash")),
  said("tool", "attachment://0", { tool_call_id: "a" }),
];
const roles = (cell) => JSON.parse(cell).map(({ role }) => role).join(" ");

Deno.test("Inspect's scorers give their reasons, unless those only repeat the output", async () => {
  const scores = (match) => ({ scores: { match, tone: { value: "I", explanation: "Curt" } } });
  const { column } = await read(
    inspectLog(
      sample(1, scores({ value: "I", explanation: "B is wrong" })),
      sample(2, scores({ value: "I", explanation: "It is B\n", answer: "B" })),
      sample(3, scores({ value: "I", explanation: "It is B", answer: "It is B" })),
    ),
    { scorer: "match" },
  );
  deepEqual(column("grader_reason"), ["B is wrong", "The scorer read the answer as: B", null]);
  deepEqual([column("check.tone")[0], column("reason.tone")[0]], [false, "Curt"]);
});

Deno.test("an Inspect sample's tools are its solver's own, and unknown if it ran elsewhere", async () => {
  const events = [
    { event: "tool", function: "sub_agent_search" },
    { event: "span_begin", id: "s", type: "scorers" },
    { event: "tool", function: "grader_lookup", span_id: "s" },
  ];
  const { column } = await read(inspectLog(
    sample(1, { messages: AGENT, events, attachments: { 0: "total 8" } }),
    sample(2),
    sample(3, { messages: [said("user", "Question 3"), said("assistant", "It is B")] }),
  ));
  deepEqual(column("tools_called"), ["bash,sub_agent_search", "none", null]);
  const [agent, ...plain] = column("transcript");
  deepEqual(JSON.parse(agent).at(-1), { role: "tool", content: "total 8", name: "bash" });
  deepEqual(plain, [null, null]);
});

Deno.test("a chunked Inspect sample's conversation is picked from its pool of messages", async () => {
  const shell = sample(1, { messages: undefined, message_refs: [[0, 1], [2, 5]] });
  const pool = [AGENT[0], said("user", "A grader's prompt"), ...AGENT.slice(1)];
  const { rows: [row] } = await read(zip([
    ["header.json", JSON.stringify(HEADER)],
    ["samples/1_epoch_1/sample.json", JSON.stringify(shell)],
    ["samples/1_epoch_1/messages/0.json", JSON.stringify(pool.slice(0, 3))],
    ["samples/1_epoch_1/messages/3.json", JSON.stringify(pool.slice(3))],
    ["samples/1_epoch_1/attachments/0.json", '["total 8"]'],
  ]));
  deepEqual([roles(row.transcript), row.tools_called], ["assistant user assistant tool", "bash"]);
  has(row.transcript, "total 8");
});

Deno.test("a command that reads only scores never opens a sample's messages", async () => {
  const log = zip([
    ["header.json", JSON.stringify(HEADER)],
    ["samples/1_epoch_1/sample.json", JSON.stringify(sample(1))],
    ["samples/1_epoch_1/messages/0.json", "not JSON"],
  ]);
  const { table } = await read(log, { only: SCORE_COLUMNS });
  deepEqual(table.columnNames().filter((name) => /reason$|transcript|tools/.test(name)), []);
});

Deno.test("convert gives reasons and transcripts only with evidence, and tools always", async () => {
  const scores = { match: { value: "I", explanation: "Zebediah" } };
  const messages = [...AGENT, generated("Ezekiel")];
  await using dir = await folder({ "log.json": inspectLog(sample(1, { messages, scores })) });
  const convert = (...flags) => parity(["convert", "log.json", ...flags], { cwd: dir.root });
  const { out, err } = await convert();
  ok(!/Zebediah|Ezekiel/.test(out + err));
  has(out, "tools_called", "bash");
  has(err, "grader_reason and any transcript");
  has((await convert("--evidence")).out, "Zebediah", "Ezekiel");
});

const result = (testIdx, more) => ({
  provider: { id: "lab:large" },
  prompt: { raw: `Double ${testIdx}` },
  promptIdx: 0,
  testIdx,
  vars: { n: testIdx },
  response: { output: "x" },
  success: true,
  ...more,
});

Deno.test("promptfoo's assertions are checks, by metric or else by type, with reasons", async () => {
  const part = (type, pass, reason, metric) => ({ pass, reason, assertion: { type, metric } });
  const componentResults = [
    part("contains", true, "Assertion passed"),
    part("contains", false, "No 4"),
    part("llm-rubric", true, "Kind", "Tone"),
    part("not-equals", true, "Assertion passed"),
  ];
  const gradingResult = { reason: "No 4", componentResults };
  const { rows: [row] } = await read(
    jsonLines([result(2, { success: false, namedScores: { Tone: 1 }, gradingResult })]),
  );
  deepEqual(
    ["contains", "tone", "not_equals"].map((name) => [row[`check.${name}`], row[`reason.${name}`]]),
    [[false, "No 4"], [true, "Kind"], [true, "Assertion passed"]],
  );
  deepEqual([row.grader_reason, row.tools_called, row.transcript], ["No 4", undefined, undefined]);
});

Deno.test("promptfoo's tool calls are found in each provider's output", async () => {
  const call = { id: "a", type: "function", function: { name: "track", arguments: "{}" } };
  const outputs = [
    [call],
    { content: "Looking", tool_calls: [call] },
    'Looking\n\n{"type":"tool_use","id":"a","name":"track","input":{}}',
    '{"id":"fc","type":"function_call","name":"track","arguments":"{}"}',
    [{ functionCall: { name: "track", args: {} } }],
    'Use {"type":"tool_use"} like this',
  ];
  const { column } = await read(
    jsonLines(outputs.map((output, i) => result(i, { response: { output } }))),
  );
  deepEqual(column("tools_called"), [...Array(5).fill("track"), "none"]);
  deepEqual(JSON.parse(column("transcript")[2]), [
    { role: "user", content: "Double 2" },
    { role: "assistant", content: "Looking", tool_calls: [{ name: "track", arguments: "{}" }] },
  ]);
});

Deno.test("promptfoo's agents, simulated users and chat prompts give transcripts", async () => {
  const chat = [said("user", "Hi"), said("assistant", "Hello"), said("user", "Double 1")];
  const metadata = (metadata) => ({ response: { output: "x", metadata } });
  const { column } = await read(jsonLines([
    result(0, metadata({ toolCalls: [{ id: "a", name: "Read", input: {}, output: "text" }] })),
    result(1, metadata({ toolCalls: [] })),
    result(2, metadata({ messages: chat })),
    result(3, { prompt: { raw: JSON.stringify(chat) } }),
  ]));
  deepEqual(column("tools_called"), ["Read", "none", null, null]);
  deepEqual(column("transcript").map((cell) => cell && roles(cell)), [
    "user assistant tool assistant",
    null,
    "user assistant user",
    "user assistant user assistant",
  ]);
});

Deno.test("promptfoo's older tables keep the reason in the output's cell", async () => {
  const cells = ["[FAIL] (0.00)\n\nnine\n\nFail Reason: No ten", "[FAIL] (0.00) No ten\n---\nnine"];
  for (const ending of ["\n", "\r\n"]) {
    const table = csvLines([["[p] A", "[p] B", "n"], [...cells, 5]]).replaceAll("\n", ending);
    const { column } = await read(table);
    equal(column("input")[0], '{"n":"5"}');
    deepEqual([column("output"), column("grader_reason")], [["nine", "nine"], [
      "No ten",
      "No ten",
    ]]);
  }
});

Deno.test("lm-eval's other pass/fail metrics are checks, and a filter shows what it read", async () => {
  const shots = [said("user", "1+1?"), said("assistant", "2"), said("user", "2+2?")];
  const row = (doc_id, prompt, answer) => ({
    doc_id,
    doc: { doc_id },
    arguments: { gen_args_0: { arg_0: prompt } },
    resps: [[answer]],
    filtered_resps: ["4"],
    metrics: ["exact_match", "strict", "overlap"],
    ...{ exact_match: 1, strict: doc_id, overlap: 0.5 },
  });
  const { column, table } = await read(
    jsonLines([row(0, [JSON.stringify(shots)], "So it is 4."), row(1, "2+2?", " 4")]),
    { metric: "exact_match" },
  );
  deepEqual(table.columnNames().filter((name) => name.startsWith("check.")), ["check.strict"]);
  deepEqual(column("check.strict"), [false, true]);
  deepEqual(column("grader_reason"), [
    'The filter took "4" from this answer:\n\nSo it is 4.',
    null,
  ]);
  deepEqual(JSON.parse(column("transcript")[0]), [...shots, said("assistant", "So it is 4.")]);
  equal(column("transcript")[1], null);
});
