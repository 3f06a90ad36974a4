import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { project } from "../../runner/support.ts";
import { folder, has, parity } from "../../support.ts";
import { run } from "../processes.ts";

/** A GGUF file with a token for each byte. `llama-server` and `ollama` must be on the path. */
const MODEL = Deno.env.get("PARITY_TINY_MODEL");
const WINDOW = 2048;
const OUTPUT_LIMIT = 4;

const SENTENCE = "The customer reports that the parcel arrived damaged yesterday. ";
const CASES = [
  { case_id: "fits", input: "日本語の質問です。" + SENTENCE, expected: "yes" },
  // Five times the window here, yet 2,048 tokens would be an honest count for a usual tokeniser.
  { case_id: "long", input: SENTENCE.repeat(157), expected: "yes" },
];

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

/** Starts a server, and waits until `url` answers. */
async function serve(command, args, env, url) {
  const child = new Deno.Command(command, { args, env, stdout: "null", stderr: "null" }).spawn();
  let hasEnded = false;
  const ended = child.status.then(() => hasEnded = true);
  const stop = async () => {
    if (!hasEnded) child.kill();
    await ended;
  };
  for (let tries = 0; tries < 1200 && !hasEnded; tries++) {
    const response = await fetch(url).catch(() => undefined);
    await response?.body?.cancel();
    if (response?.ok) return { [Symbol.asyncDispose]: stop };
    await sleep(100);
  }
  await stop();
  throw new Error(`${command} did not start`);
}

/** `parity run` on the server's three APIs. Returns what it printed, and the rows of each case. */
async function runOnEachApi(host, cases) {
  const defaults = {
    base_url: `http://${host}/v1`,
    max_output_tokens: OUTPUT_LIMIT,
    temperature: 0,
  };
  const systems = {
    chat: { model: "local/tiny" },
    responses: { model: "openai/tiny" },
    messages: { model: "anthropic/tiny" },
  };
  await using place = await project({ systems, defaults, concurrency: 1 }, cases);
  const { code, out, err } = await parity(["run", place.file]);
  equal(code, 0, out + err);
  equal((await parity(["run", place.file, "--json"])).json().bill.calls, 0);
  const rows = Object.groupBy(place.trials(), (row) => row.case_id);
  equal(rows.fits.length, 3);
  for (const row of rows.fits) {
    ok(Number(row.input_tokens) >= CASES[0].input.length, JSON.stringify(row));
    equal(row.status === "truncated", Number(row.output_tokens) >= OUTPUT_LIMIT, row.system);
  }
  return { printed: (out + err).replace(/\s+/g, " "), rows };
}

const outcomes = (rows) => rows.map((row) => `${row.status} ${row.score}`);

Deno.test("llama.cpp answers on each API, and its overflow is truncated", {
  ignore: !MODEL,
}, async () => {
  await using home = await folder();
  const port = freePort();
  const host = `127.0.0.1:${port}`;
  const flags = `--host 127.0.0.1 --port ${port} -c ${WINDOW} -np 1 -t 1 --offline`.split(" ");
  const env = { HOME: home.root, LLAMA_CACHE: home.root, XDG_CACHE_HOME: home.root };
  await using _ = await serve(
    "llama-server",
    ["-m", MODEL, ...flags],
    env,
    `http://${host}/health`,
  );
  const { printed, rows } = await runOnEachApi(host, CASES);
  deepStrictEqual(outcomes(rows.long), Array(3).fill("truncated 0"));
  for (const system of ["chat", "responses", "messages"]) {
    has(printed, `1 trial of ${system}: the input was too long`);
  }
});

Deno.test("Ollama answers on each API, and an input that it cuts in silence is truncated", {
  ignore: !MODEL,
}, async () => {
  await using home = await folder({ Modelfile: `FROM ${MODEL}\nPARAMETER num_thread 1\n` });
  const host = `127.0.0.1:${freePort()}`;
  const env = {
    HOME: home.root,
    OLLAMA_MODELS: home.path("models"),
    OLLAMA_HOST: host,
    OLLAMA_NO_CLOUD: "1",
    OLLAMA_CONTEXT_LENGTH: `${WINDOW}`,
  };
  await using _ = await serve("ollama", ["serve"], env, `http://${host}/`);
  await run("ollama", ["create", "tiny"], { cwd: home.root, env });
  const messages = [
    { role: "user", content: CASES[1].input },
    { role: "assistant", content: "Sorry." },
    { role: "user", content: "What happened?" },
  ];
  const history = { case_id: "history", input: JSON.stringify({ messages }), expected: "yes" };
  const { printed, rows } = await runOnEachApi(host, [...CASES, history]);
  deepStrictEqual(outcomes([...rows.long, ...rows.history]), Array(6).fill("truncated 0"));
  for (const row of rows.long) ok(Number(row.input_tokens) <= WINDOW);
  for (const system of ["chat", "responses", "messages"]) {
    has(printed, `2 trials of ${system}: the server cut the input`);
  }
});
