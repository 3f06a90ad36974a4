import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { files } from "../../scripts/data/runner.ts";
import { has, parity, parityProcess, ROOT } from "../support.ts";
import { everythingIn, lacks, project, providerServer, questionOf, questions } from "./support.ts";

/** A run of 30 cases, four at a time, whose server answers 12 and holds the next four. */
async function stalledRun() {
  const [stalled, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const server = providerServer(async (_, n) => {
    if (n === 16) stalled.resolve();
    if (n > 12 && n <= 16) await released.promise;
    return "yes";
  });
  const place = await project(
    { systems: { one: server.model("openai/one") }, concurrency: 4 },
    questions(30),
  );
  const child = parityProcess(["run", place.file]).spawn();
  await stalled.promise;
  const dispose = async () => {
    released.resolve();
    await Promise.all([server, place].map((one) => one[Symbol.asyncDispose]()));
  };
  return {
    ...place,
    requests: server.requests,
    child,
    release: released.resolve,
    [Symbol.asyncDispose]: dispose,
  };
}

Deno.test("killed mid-run and resumed, it loses and repeats no finished call; a second runner is refused", async () => {
  await using place = await stalledRun();
  const second = await parity(["run", place.file]);
  deepStrictEqual([second.code, place.requests.length], [2, 16]);
  has(second.err, "Another runner");

  place.child.kill("SIGKILL");
  await place.child.output();
  const finished = place.requests.slice(0, 12).map(questionOf);
  const resumed = await parity(["run", place.file, "--json"]);
  deepStrictEqual([resumed.code, resumed.json().bill.reused, resumed.json().bill.calls], [
    0,
    12,
    18,
  ]);
  ok(place.requests.slice(12).every((request) => !finished.includes(questionOf(request))));
  const rows = place.trials();
  deepStrictEqual(rows.map(({ case_id }) => case_id), questions(30).map(({ case_id }) => case_id));
  finished.forEach((n, i) => equal(rows[n - 1].response_id, `response-${i + 1}`));
  has(resumed.err, "killed with 4 calls under way");
});

Deno.test("Ctrl-C keeps the calls under way, and starts no more", {
  ignore: Deno.build.os === "windows",
}, async () => {
  await using place = await stalledRun();
  place.child.kill("SIGINT");
  const reader = place.child.stderr.getReader();
  has(new TextDecoder().decode((await reader.read()).value), "Waiting for the calls");
  place.release();
  has(await new Response(place.child.stdout).text(), "Stopped after 16 of 30 trials");
  await reader.cancel();
  deepStrictEqual([(await place.child.status).code, place.requests.length, place.trials().length], [
    2,
    16,
    16,
  ]);
});

Deno.test("a key is sent where it belongs and written nowhere, and a 401 is one message", async () => {
  const env = {
    MY_KEY: "made-up-key-0123",
    OPENAI_API_KEY: "made-up-usual-key-4567",
    MY_HEADER: "made-up-header-89",
  };
  await using server = providerServer(({ model, headers }) =>
    model === "locked"
      ? { status: 401, error: { message: `Wrong key ${headers["x-api-key"]}` } }
      : `you sent ${headers.authorization}`
  );
  const pasted = "sk-madeupmadeupmadeup0000";
  await using place = await project({
    concurrency: 1,
    systems: {
      keyed: server.model("openai/keyed", {
        api_key_env: "MY_KEY",
        headers_env: { "x-team": "MY_HEADER" },
        prompt: `Use ${pasted}.`,
      }),
      keyless: server.model("openai/keyless"),
      locked: server.model("anthropic/locked", { api_key_env: "MY_KEY" }),
    },
  });
  const { code, out, err } = await parity(["run", place.file, "--evidence"], { env });
  deepStrictEqual([code, out, err.trim().split("\n").length], [2, "", 1]);
  has(
    err,
    "error: system locked was not authorised",
    "Check the key in MY_KEY",
    "no quality failure",
  );
  const [keyed, keyless] = server.requests.map(({ headers }) => headers);
  deepStrictEqual([keyed.authorization, keyed["x-team"]], [`Bearer ${env.MY_KEY}`, env.MY_HEADER]);
  lacks(JSON.stringify(keyless), env.OPENAI_API_KEY);
  const written = everythingIn(place.path("out"));
  has(written, "you sent Bearer [redacted]", "Use [redacted].");
  lacks(written + err, ...Object.values(env), pasted);

  await place.rewrite({ systems: { one: server.model("openai/one", { api_key_env: pasted }) } });
  const slip = await parity(["run", place.file]);
  has(slip.err, "never the key itself");
  lacks(slip.err, pasted);
});

Deno.test("what a function prints does not spoil --json, and screen exits with 1 when nothing qualifies", async () => {
  await using place = await project(
    { systems: { app: { function: "app.js", cost_per_call: 1 } } },
    questions(1),
    {
      "app.js": 'export default () => { console.log("chatter"); return "yes"; };',
    },
  );
  equal((await parity(["run", place.file, "--json"])).json().rows[0].meanScore, 1);
  const { code, out } = await parity(["screen", place.file, "--max-cost", "0.5"]);
  equal(code, 1);
  has(out, "No candidate was found for up to $0.50 a call");
});

Deno.test("the example's cases are what their script writes", async () => {
  for (const [name, content] of Object.entries(files())) {
    equal(await Deno.readTextFile(join(ROOT, "data", name)), content);
  }
});
