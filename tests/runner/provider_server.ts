/**
 * A loopback server that speaks the wire formats of OpenAI (Responses and Chat Completions),
 * Anthropic and Google. `script(request, n)` says what to answer:
 *
 * - text, or `{ text, ending: "length" | "refusal" | "blocked", tool: [name, args], usage, model }`
 * - `{ json, status }` for a body of the script's own
 * - `{ status, body, headers }` for an error, `{ raw }` for a broken body, `{ hang: true }`, `{ drop: true }`
 */
export function providerServer(script = () => "yes") {
  const requests = [];
  const closing = Promise.withResolvers();
  const load = { now: 0, most: 0 };
  const server = Deno.serve({
    hostname: "127.0.0.1",
    port: 0,
    onListen() {},
    onError: () => new Response(),
  }, async (incoming) => {
    const path = new URL(incoming.url).pathname;
    const wire = Object.keys(WIRES).find((name) => path.endsWith(WIRES[name].path));
    const [headers, body] = [Object.fromEntries(incoming.headers), await incoming.json()];
    const model = body.model ?? path.match(/models\/(.+):/)[1];
    const request = {
      wire,
      model,
      headers,
      body,
      at: Date.now(),
      text: stringsIn(body).join("\n"),
    };
    const n = requests.push(request);
    load.most = Math.max(load.most, ++load.now);
    const given = await script(request, n);
    const plan = typeof given === "string" ? { text: given } : given;
    if (plan.hang) await closing.promise;
    load.now--;
    if (plan.drop) {
      const broken = new ReadableStream({
        start: (stream) => stream.enqueue(new TextEncoder().encode('{"id":')),
        pull: (stream) => stream.close(),
      });
      return new Response(broken, { headers: { "content-length": "500" } });
    }
    if (plan.json) return Response.json(plan.json, { status: plan.status });
    if (plan.raw) {
      return new Response(plan.raw, { headers: { "content-type": "application/json" } });
    }
    if (plan.status) {
      const error = {
        message: "injected fault",
        type: "error",
        status: "ERROR",
        code: plan.status,
        ...plan.error,
      };
      return Response.json({ type: "error", error }, {
        status: plan.status,
        headers: plan.headers,
      });
    }
    return Response.json(WIRES[wire].answer({ text: "", model, id: `response-${n}`, ...plan }));
  });
  const url = `http://127.0.0.1:${server.addr.port}/v1`;
  return {
    url,
    requests,
    load,
    /** A model on this server at $1 and $2 per million tokens, so that a default answer costs $0.00012. */
    model: (model, more = {}) => ({
      model,
      base_url: url,
      price: { input: 1, output: 2 },
      ...more,
    }),
    async [Symbol.asyncDispose]() {
      closing.resolve();
      await server.shutdown();
    },
  };
}

const stringsIn = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

const WIRES = {
  chat: {
    path: "/chat/completions",
    answer: ({ id, model, text, ending, tool, usage }) => ({
      id,
      object: "chat.completion",
      created: 1,
      model,
      choices: [{
        index: 0,
        message: {
          role: "assistant",
          content: ending === "refusal" || tool ? null : text,
          refusal: ending === "refusal" ? "I cannot help with that." : null,
          tool_calls: tool &&
            [{
              id: `call_${id}`,
              type: "function",
              function: { name: tool[0], arguments: JSON.stringify(tool[1]) },
            }],
        },
        finish_reason: { length: "length", blocked: "content_filter" }[ending] ??
          (tool ? "tool_calls" : "stop"),
      }],
      usage: usage === undefined ? { prompt_tokens: 100, completion_tokens: 10 } : usage,
    }),
  },
  responses: {
    path: "/responses",
    answer: ({ id, model, text, ending, tool, usage }) => ({
      id,
      object: "response",
      created_at: 1,
      model,
      status: ending === "length" || ending === "blocked" ? "incomplete" : "completed",
      incomplete_details: {
        length: { reason: "max_output_tokens" },
        blocked: { reason: "content_filter" },
      }[ending] ?? null,
      output: [
        tool
          ? {
            type: "function_call",
            id: `fc_${id}`,
            call_id: `call_${id}`,
            name: tool[0],
            arguments: JSON.stringify(tool[1]),
          }
          : {
            type: "message",
            id: `msg_${id}`,
            role: "assistant",
            content: [
              ending === "refusal"
                ? { type: "refusal", refusal: "I cannot help with that." }
                : { type: "output_text", text, annotations: [] },
            ],
          },
      ],
      usage: usage === undefined ? { input_tokens: 100, output_tokens: 10 } : usage,
    }),
  },
  anthropic: {
    path: "/messages",
    answer: ({ id, model, text, ending, tool, usage }) => ({
      id,
      type: "message",
      role: "assistant",
      model,
      content: tool
        ? [{ type: "tool_use", id: `toolu_${id}`, name: tool[0], input: tool[1] }]
        : text
        ? [{ type: "text", text }]
        : [],
      stop_reason: { length: "max_tokens", refusal: "refusal", blocked: "refusal" }[ending] ??
        (tool ? "tool_use" : "end_turn"),
      usage: usage ?? { input_tokens: 100, output_tokens: 10 },
    }),
  },
  google: {
    path: ":generateContent",
    answer: ({ id, model, text, ending, tool, usage }) => ({
      responseId: id,
      modelVersion: model,
      ...ending === "blocked" ? { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } } : {
        candidates: [{
          content: {
            role: "model",
            parts: [
              tool
                ? { functionCall: { name: tool[0], args: tool[1] }, thoughtSignature: "signed" }
                : { text },
            ],
          },
          finishReason: { length: "MAX_TOKENS", refusal: "SAFETY" }[ending] ?? "STOP",
        }],
      },
      usageMetadata: usage === undefined
        ? { promptTokenCount: 100, candidatesTokenCount: 10 }
        : usage,
    }),
  },
};
