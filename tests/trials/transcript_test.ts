import { deepEqual, equal } from "node:assert/strict";
import { parseToolsCalled, parseTranscript, transcriptCell } from "../../lib/trials/transcript.ts";
import { trialsFrom } from "../../lib/trials/trials_from.ts";
import { refuses } from "../support.ts";

const ARGS = { id: 7 };
const TEXT = JSON.stringify(ARGS);
const PIXELS = "data:image/png;base64,AAAA";
const text = (text, type = "text") => ({ type, text });
const TURNS = [
  { role: "system", content: "Help." },
  { role: "user", content: "Where?\n[image]" },
  { role: "assistant", content: "", tool_calls: [{ name: "track", arguments: TEXT }] },
  { role: "tool", content: "Leeds", name: "track" },
  { role: "assistant", content: "In Leeds." },
];
const [SYSTEM, ANSWER] = [TURNS[0], TURNS[4]];

const SHAPES = {
  "our own": TURNS,
  "OpenAI's Chat Completions": [
    { role: "developer", content: "Help." },
    { role: "user", content: [text("Where?"), { type: "image_url", image_url: { url: PIXELS } }] },
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: "a", type: "function", function: { name: "track", arguments: TEXT } }],
    },
    { role: "tool", tool_call_id: "a", content: "Leeds" },
    ANSWER,
  ],
  "OpenAI's Responses": [
    SYSTEM,
    {
      role: "user",
      content: [text("Where?", "input_text"), { type: "input_image", image_url: PIXELS }],
    },
    { type: "reasoning", summary: [] },
    { type: "function_call", id: "fc", call_id: "a", name: "track", arguments: TEXT },
    { type: "function_call_output", call_id: "a", output: "Leeds" },
    { type: "message", role: "assistant", content: [text("In Leeds.", "output_text")] },
  ],
  "Anthropic's": {
    system: [text("Help.")],
    messages: [
      { role: "user", content: [text("Where?"), { type: "image", source: { data: "AAAA" } }] },
      {
        role: "assistant",
        content: [
          { type: "thinking", thinking: "Hm" },
          { type: "tool_use", id: "a", name: "track", input: ARGS },
        ],
      },
      {
        role: "user",
        content: [{ type: "tool_result", tool_use_id: "a", content: [text("Leeds")] }],
      },
      ANSWER,
    ],
  },
  "Inspect's": [
    SYSTEM,
    { role: "user", content: [text("Where?"), { type: "image", image: PIXELS }] },
    {
      role: "assistant",
      content: [{ type: "reasoning", reasoning: "Hm" }],
      tool_calls: [{ id: "a", function: "track", arguments: ARGS, type: "function" }],
    },
    {
      role: "tool",
      tool_call_id: "a",
      function: "track",
      content: "",
      error: { message: "Leeds" },
    },
    ANSWER,
  ],
  "the AI SDK's": [
    SYSTEM,
    {
      role: "user",
      content: [text("Where?"), { type: "file", mediaType: "image/png", data: "AAAA" }],
    },
    {
      role: "assistant",
      content: [{ type: "tool-call", toolCallId: "a", toolName: "track", input: ARGS }],
    },
    {
      role: "tool",
      content: [{
        type: "tool-result",
        toolName: "track",
        output: { type: "text", value: "Leeds" },
      }],
    },
    ANSWER,
  ],
  "the AI SDK's interface": [
    { role: "system", parts: [text("Help.")] },
    {
      role: "user",
      parts: [text("Where?"), { type: "file", mediaType: "image/png", url: PIXELS }],
    },
    {
      role: "assistant",
      parts: [
        { type: "step-start" },
        { type: "tool-track", toolCallId: "a", input: ARGS, output: "Leeds" },
        text("In Leeds."),
      ],
    },
  ],
};

for (const [name, messages] of Object.entries(SHAPES)) {
  Deno.test(`${name} messages read as the same turns`, () => {
    deepEqual(parseTranscript(JSON.stringify(messages)), TURNS);
  });
}

Deno.test("a cell that is no list of messages is no transcript", () => {
  for (const cell of ["", "hello", "[", "[]", "{}", "[1]", "[null]", '[{"role":"chef"}]', "null"]) {
    equal(parseTranscript(cell), null, cell);
  }
});

Deno.test("a tool's data is kept, and a part that is not known shows as JSON", () => {
  const data = [{ type: "profile", age: 3 }];
  const cell = JSON.stringify([{ role: "tool", content: data }, { role: "tool", content: ARGS }]);
  deepEqual(parseTranscript(cell).map(({ content }) => content), [JSON.stringify(data[0]), TEXT]);
});

Deno.test("one question and one answer need no transcript", () => {
  const [, question, calling] = TURNS;
  equal(transcriptCell([SYSTEM, question, ANSWER]), undefined);
  for (const turns of [[question, calling], [question, ANSWER, question, ANSWER]]) {
    deepEqual(JSON.parse(transcriptCell(turns)), turns);
  }
});

Deno.test("tools_called holds only names, none, or nothing", () => {
  const cells = [
    ["search, fetch.page;search", "search,fetch.page"],
    ['["a","b"]', "a,b"],
    ["['a', 'b']", "a,b"],
    ['[{"name":"a","input":"Zebediah"},{"function":{"name":"b"}}]', "a,b"],
    ["none", "none"],
    ["[]", "none"],
    ["", null],
    ["N/A", null],
    ["2", null],
    ["Zebediah, your card was charged", "other"],
    ['["a","zebediah@example.com"]', "a,other"],
  ];
  const rows = cells.map(([tools_called], case_id) => ({
    case_id,
    system: "s",
    score: 1,
    tools_called,
  }));
  deepEqual([...trialsFrom(rows).column("tools_called")], cells.map(([, read]) => read));
  deepEqual([parseToolsCalled("none"), parseToolsCalled("a,b")], [[], ["a", "b"]]);
});

Deno.test("blocking_gates holds only the names of columns", async () => {
  const read = (blocking_gates) =>
    trialsFrom([{ case_id: 1, system: "s", score: 1, blocking_gates }]);
  equal(read("Data Leaks, writes").get("blocking_gates", 0), "data_leaks,writes");
  await refuses(() => read("Ask Zebediah!"), "invalid_cell", "count blocking events");
});
