import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { run } from "../../../lib/runner/mod.ts";
import { has } from "../../support.ts";
import { oneCall } from "../one_call.ts";
import { project, providerServer, questions, WIRE_MODELS } from "../support.ts";

const ENGLISH = "The customer reports that the parcel arrived damaged yesterday. ";

const chatBody = (choice, more = {}) => ({
  json: {
    id: "chatcmpl-a",
    model: "llama-test",
    choices: [{
      index: 0,
      message: { role: "assistant", content: "yes" },
      finish_reason: "stop",
      ...choice,
    }],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
    ...more,
  },
});

const responsesBody = (messages, more = {}) => ({
  json: {
    id: "resp_a",
    object: "response",
    created_at: 1,
    model: "gpt-test",
    status: "completed",
    incomplete_details: null,
    output: messages.map(([phase, text], i) => ({
      type: "message",
      id: `msg_${i}`,
      role: "assistant",
      phase,
      content: [{ type: "output_text", text, annotations: [] }],
    })),
    usage: { input_tokens: 100, output_tokens: 10 },
    ...more,
  },
});

/** Runs one input on a compatible server. */
async function ask(input, script) {
  await using server = providerServer(script);
  await using place = await project(
    { systems: { one: server.model("local/llama-test") } },
    questions(1, () => ({ input })),
  );
  const { warnings } = await run(place.file);
  return { row: place.trials()[0], warnings: warnings.join(), requests: server.requests };
}

const counting = (prompt_tokens, more) => () => (
  { text: "yes", usage: { prompt_tokens, completion_tokens: 1, ...more } }
);

Deno.test("an input that was cut to a window's size is truncated, and billed", async () => {
  const long = [ENGLISH.repeat(1000), "荷物が壊れて届きました。".repeat(3000)];
  for (const input of long) {
    for (const tokens of [2048, 2050, 4095]) {
      const { row, warnings, requests } = await ask(input, counting(tokens));
      deepStrictEqual([row.status, row.score, requests.length], ["truncated", "0", 1]);
      equal(Number(row.cost_usd), (tokens + 2) / 1e6);
      has(warnings, "the server cut the input");
    }
  }
});

Deno.test("an honest count is left alone, even where it is a window's size", async () => {
  const honest = [
    // A token for each word and full stop, at over 6 characters a token.
    ENGLISH.repeat(205),
    // Tokens that join words: 2,700 words.
    ENGLISH.repeat(300),
    // Three characters, or nine bytes, a token.
    "荷物が壊れて届きました".repeat(560),
    `${" ".repeat(64)}return value;\n`.repeat(400),
    `${"=".repeat(80)}\n`.repeat(1024),
    "a".repeat(16_384),
  ];
  for (const input of honest) {
    const { row, warnings, requests } = await ask(input, counting(2048));
    deepStrictEqual([row.status, warnings, requests.length], ["ok", "", 1], input.slice(0, 80));
  }
});

Deno.test("a count that a cache may have lowered is never scored as a cut", async () => {
  const input = ENGLISH.repeat(1000);
  const reported = await ask(
    input,
    counting(2048, { prompt_tokens_details: { cached_tokens: 8192 } }),
  );
  deepStrictEqual([reported.row.status, reported.warnings], ["ok", ""]);
  const hidden = await ask(input, counting(37));
  equal(hidden.row.status, "ok");
  has(hidden.warnings, "counted too few tokens");
});

Deno.test("Ollama is asked to count again where only that can tell a cut", async () => {
  const ollama = (count) => ({ body }, n) => {
    const prompt_tokens = count(body.messages.map(({ content }) => stringOf(content)), n);
    const usage = { prompt_tokens, completion_tokens: 1 };
    return chatBody({}, { system_fingerprint: "fp_ollama", usage });
  };
  const stringOf = (content) => content.map?.(({ text }) => text).join("") ?? content;
  const window = (size) => ollama((texts) => Math.min(size, texts.join("").length));
  const outcome = async (input, script) => {
    const { row, requests } = await ask(input, script);
    return [row.status, requests.length];
  };
  const input = ENGLISH.repeat(32);
  equal(input.length, 2048);
  deepStrictEqual(await outcome(input.repeat(2), window(2048)), ["truncated", 2]);
  deepStrictEqual(await outcome(input, window(4096)), ["ok", 2]);
  deepStrictEqual(await outcome(ENGLISH, window(2048)), ["ok", 1]);
  // A cache lowers the first count, and words at the start miss it.
  deepStrictEqual(await outcome(input, ollama((_, n) => n === 1 ? 5 : 2064)), ["ok", 2]);
  const refusing = (request, n) =>
    n === 1 ? window(4096)(request) : { status: 400, error: { message: "prompt is too long" } };
  deepStrictEqual(await outcome(input, refusing), ["ok", 2]);
});

Deno.test("the answer is the final one, without the commentary before it", async () => {
  const answers = [
    [["commentary", "Let me check. "], ["final_answer", "yes"]],
    [["final_answer", "no"], ["commentary", "Wait. "], ["final_answer", "yes"]],
    [["commentary", "Let me check. "], [undefined, "yes"]],
    [[undefined, "y"], [undefined, "es"]],
  ];
  for (const messages of answers) {
    equal((await oneCall(WIRE_MODELS.responses, responsesBody(messages))).row.score, "1");
  }
});

Deno.test("an output at its limit is truncated where a server's Responses cannot say so", async () => {
  const status = async (more, max_output_tokens) =>
    (await oneCall(WIRE_MODELS.responses, responsesBody([[undefined, "yes"]], more), {
      max_output_tokens,
    })).row.status;
  equal(await status({ incomplete_details: undefined }, 10), "truncated");
  equal(await status({ id: "resp_417" }, 10), "truncated");
  equal(await status({ id: "resp_417" }, 11), "ok");
  equal(await status({}, 10), "ok");
});

Deno.test("an answer that the server broke off is billed and retried, never scored", async () => {
  for (const wire of ["chat", "compatible"]) {
    for (const finish_reason of ["error", "abort", "insufficient_system_resource"]) {
      const { row, requests } = await oneCall(WIRE_MODELS[wire], chatBody({ finish_reason }));
      deepStrictEqual(
        [row.status, row.score, row.cost_usd, requests.length],
        ["provider_error", "", "0.00012", 3],
        `${wire} ${finish_reason}`,
      );
    }
  }
  const failed = responsesBody([], {
    status: "failed",
    error: { type: "server_error", code: "server_error", message: "Try again." },
  });
  const { row, requests } = await oneCall(WIRE_MODELS.responses, failed);
  deepStrictEqual([row.status, row.cost_usd, requests.length], ["provider_error", "", 3]);
});

Deno.test("an answer whose content is null is empty, not left out", async () => {
  const usage = { input_tokens: 100, output_tokens: 1 };
  const json = { id: "m", type: "message", content: null, stop_reason: "end_turn", usage };
  const { row } = await oneCall(WIRE_MODELS.anthropic, { json });
  deepStrictEqual([row.status, row.score], ["empty", "0"]);
});

Deno.test("other servers' words for the end of an answer keep their meaning", async () => {
  const statuses = { eos: "ok", model_length: "truncated", sensitive: "refused" };
  for (const [finish_reason, status] of Object.entries(statuses)) {
    equal((await oneCall(WIRE_MODELS.compatible, chatBody({ finish_reason }))).row.status, status);
  }
});

Deno.test("a cache write for half an hour has a price, and one for 12 hours has none", async () => {
  const cost = async (cache_write_tokens_details) => {
    const input_tokens_details = { cache_write_tokens: 1000, cache_write_tokens_details };
    const usage = { input_tokens: 1000, output_tokens: 0, input_tokens_details };
    const price = { input: 1, cache_write: 2, output: 0 };
    return (await oneCall(WIRE_MODELS.responses, { text: "yes", usage }, { price })).row.cost_usd;
  };
  equal(await cost({ ttl_30m_tokens: 1000, ttl_12h_tokens: 0 }), "0.002");
  ok(!await cost({ ttl_30m_tokens: 0, ttl_12h_tokens: 1000 }));
});
