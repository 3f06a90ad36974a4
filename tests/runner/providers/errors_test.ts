import { deepStrictEqual, equal } from "node:assert/strict";
import { csvLines } from "../../../lib/formats/tables/to_csv.ts";
import { run } from "../../../lib/runner/mod.ts";
import { jsonLines, read } from "../../formats/support.ts";
import { has } from "../../support.ts";
import { oneCall } from "../one_call.ts";
import { lacks, project, providerServer, WIRE_MODELS } from "../support.ts";

const OVERFLOWS = [
  "This model's maximum prompt length is 131072 but the request contains 200429 tokens.",
  "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
  "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
  "Input is too long for requested model.",
  "The number of tokens to keep from the initial prompt is greater than the context length.",
  "the prompt is longer than the context length currently available to the model",
  "request (10,429 tokens) exceeds the available context size (2048 tokens)",
  "This model's maximum context length is 16384 tokens. However, you requested 122946 tokens " +
  "(112946 in the messages, 10000 in the completion).",
  "This model's maximum context length is 4096 tokens. However, you requested 4726 tokens " +
  "(3726 in the messages, 1000 in the completion).",
];
const OUTPUT_LIMITS = [
  "'max_tokens' or 'max_completion_tokens' is too large: 8192. This model's maximum context " +
  "length is 4096 tokens and your request has 37 input tokens (8192 > 4096 - 37).",
  "This model's maximum context length is 6048 tokens. However, you requested 6616 tokens " +
  "(568 in the messages, 6048 in the completion).",
  "This model's maximum context length is 128000 tokens. However, you requested 65535 output " +
  "tokens and your prompt contains at least 62466 input tokens.",
  "max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens",
];
const MODERATED = {
  code: 403,
  message: "Your input was flagged",
  metadata: { reasons: ["violence"], flagged_input: "my credit balance is too low" },
};

const outcome = ({ row, requests, bill }) => [row.status, row.score, requests.length, bill.stopped];

Deno.test("an input that a filter turns away is refused, and the run goes on", async () => {
  const refusals = [
    ["compatible", { status: 403, error: MODERATED }],
    ["compatible", { json: { error: MODERATED } }],
    ["responses", { status: 400, error: { code: "cyber_policy" } }],
    ["chat", { status: 403, error: { code: "cyber_policy" } }],
  ];
  for (const [wire, fault] of refusals) {
    deepStrictEqual(outcome(await oneCall(WIRE_MODELS[wire], fault)), ["refused", "0", 1, null]);
  }
  has((await oneCall(WIRE_MODELS.compatible, { status: 403 })).bill.stopped.message, "authorised");
});

Deno.test("an overflow is truncated in any server's words", async () => {
  for (const message of OVERFLOWS) {
    for (const fault of [{ error: { message } }, { json: { error: message } }]) {
      const result = await oneCall(WIRE_MODELS.compatible, { status: 400, ...fault });
      deepStrictEqual(outcome(result), ["truncated", "0", 1, null], message);
    }
  }
});

Deno.test("an output limit that cannot fit, or a spend limit, stops the run unscored", async () => {
  const stops = [
    ...OUTPUT_LIMITS.map((message) => [message, "Lower its max_output_tokens"]),
    ["You have reached your specified API usage limits.", "billing problem"],
    ["You have reached your specified workspace API usage limits.", "billing problem"],
  ];
  for (const [message, words] of stops) {
    const fault = { status: 400, error: { message } };
    const { bill, requests, file } = await oneCall(WIRE_MODELS.anthropic, fault);
    has(bill.stopped.message, words);
    deepStrictEqual([requests.length, file], [1, null]);
  }
});

Deno.test("promptfoo's logs are read by the same rule", async () => {
  const errors = [
    ...OVERFLOWS.map((message) => [message, "truncated"]),
    ...OUTPUT_LIMITS.map((message) => [message, "provider_error"]),
    [JSON.stringify({ error: MODERATED }), "refused"],
  ];
  const failed = (testIdx, more) => ({
    provider: { id: "lab:small" },
    prompt: { raw: "Hi", label: "Hi" },
    promptIdx: 0,
    testIdx,
    testCase: { vars: { testIdx } },
    success: false,
    score: 0,
    ...more,
  });
  const { column } = await read(jsonLines([
    ...errors.map(([error], i) => failed(i, { failureReason: 2, error, response: { error } })),
    failed(98, { failureReason: 2, error: OVERFLOWS[0], response: { output: "x" } }),
    failed(99, { failureReason: 1, response: { output: "x", finishReason: "abort" } }),
  ]));
  const statuses = errors.map(([, status]) => status);
  deepStrictEqual(column("status"), [...statuses, "ungraded", "provider_error"]);
  deepStrictEqual([column("score")[0], column("accepted")[0]], [0, false]);

  const table = await read(csvLines([
    ["n", "[lab:small] Hi"],
    ["x", "[PASS] (1.00)\n\nyes"],
    ...errors.map(([error], i) => [i, `[ERROR] ${error}`]),
  ]));
  deepStrictEqual(table.column("status").slice(1), statuses);
});

Deno.test("an error's cause is kept in whatever form it comes, and only for the journal", async () => {
  const cause = "no such adapter";
  const bodies = [
    { error: cause },
    { object: "error", message: cause },
    { detail: cause },
    { detail: [{ msg: cause }] },
    { error: { message: "Provider returned error", metadata: { raw: cause } } },
  ];
  for (const json of bodies) {
    await using server = providerServer(() => ({ status: 400, json }));
    await using place = await project({ systems: { one: server.model("vllm/llama-test") } });
    lacks((await run(place.file)).warnings.join(), cause);
    has(await place.read("out/run/journal.jsonl"), cause);
    has((await run(place.file, { evidence: true })).warnings.join(), cause);
  }
});

Deno.test("an error inside a 200 has the status that it names, and an unknown cost", async () => {
  for (const wire of ["chat", "compatible"]) {
    const json = { error: { code: 429, message: "Rate limited upstream" } };
    const { row } = await oneCall(WIRE_MODELS[wire], { json });
    equal(`${row.status} ${row.cost_usd}`, "rate_limit ");
  }
});
