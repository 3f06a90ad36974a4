import { deepStrictEqual, equal, ok, throws } from "node:assert/strict";
import { askedWait, refusalOrThrow } from "../../lib/runner/calls/http_faults.ts";
import { run } from "../../lib/runner/mod.ts";
import { has } from "../support.ts";
import { oneCall } from "./one_call.ts";
import { project, providerServer, WIRE_MODELS } from "./support.ts";

Deno.test("billing errors, bad keys and unknown models stop at once; a rate limit that names billing does not", async () => {
  const stops = [
    ["chat", { status: 429, error: { code: "insufficient_quota" } }, "billing problem"],
    [
      "anthropic",
      { status: 400, error: { message: "Your credit balance is too low" } },
      "billing problem",
    ],
    ["compatible", { status: 402 }, "billing problem"],
    ["google", { status: 400, error: { message: "API key not valid." } }, "not authorised"],
    ["responses", { status: 404 }, "not found"],
  ];
  for (const [wire, fault, words] of stops) {
    const { bill, requests, file } = await oneCall(WIRE_MODELS[wire], fault);
    has(bill.stopped.message, words);
    deepStrictEqual([requests.length, file], [1, null]);
  }
  const busy = await oneCall(WIRE_MODELS.google, {
    status: 429,
    error: { message: "Check your plan and billing details." },
  });
  deepStrictEqual([busy.bill.stopped, busy.requests.length], [null, 3]);
});

Deno.test("a bad request is not retried, and x-should-retry overrides the status", async () => {
  equal((await oneCall(WIRE_MODELS.chat, { status: 400 })).requests.length, 1);
  equal(
    (await oneCall(WIRE_MODELS.chat, { status: 500, headers: { "x-should-retry": "false" } }))
      .requests.length,
    1,
  );
  equal((await oneCall(WIRE_MODELS.anthropic, { status: 529 })).requests.length, 3);
  equal(
    (await oneCall(WIRE_MODELS.chat, { status: 400, error: { code: "content_filter" } })).row
      .status,
    "refused",
  );
});

Deno.test("Retry-After is read in all its forms, waited for, and too long a wait stops the run", async () => {
  equal(askedWait({ "retry-after": "2" }), 2000);
  equal(askedWait({ "retry-after": "2", "retry-after-ms": "150" }), 150);
  equal(askedWait({ "retry-after": "Thu, 01 Jan 1970 00:00:09 GMT" }, "", 4000), 5000);
  equal(askedWait({}, '{"retryDelay": "1.5s"}'), 1500);
  equal(askedWait({ "retry-after": "soon" }), undefined);

  await using server = providerServer((_, n) =>
    n > 1 ? "yes" : { status: 429, headers: { "retry-after": "0.3" } }
  );
  await using place = await project({ systems: { one: server.model("openai/gpt-test") } });
  await run(place.file);
  // Only a lower bound: no load on the machine can make a wait shorter.
  ok(server.requests[1].at - server.requests[0].at >= 295);

  const { bill, requests } = await oneCall(WIRE_MODELS.chat, {
    status: 429,
    headers: { "retry-after": "3600" },
  });
  has(bill.stopped.message, "asks for a pause of 60.0 min");
  equal(requests.length, 1);
});

Deno.test("a server that hangs up is a connection error, and a refused connection is free", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const hungUp = listener.accept().then((connection) => connection.close());
  const one = { model: "vllm/llama-test", base_url: `http://127.0.0.1:${listener.addr.port}/v1` };
  await using place = await project({ systems: { one }, retry: { max_attempts: 1 } });
  await run(place.file);
  await hungUp;
  deepStrictEqual(place.trials().map((row) => [row.status, row.cost_usd]), [[
    "connection_error",
    "",
  ]]);
  throws(
    () => refusalOrThrow({ message: "Cannot connect to API: Connection refused" }, "system one"),
    ({ failure }) => failure.status === "connection_error" && failure.isFree,
  );
});
