import { deepStrictEqual, equal } from "node:assert/strict";
import { nextStep } from "../../lib/views/runner/next_step.ts";
import { has, parity } from "../support.ts";
import { project, providerServer, questions } from "./support.ts";

const FOLDER =
  "a folder whose name is so long that no command in it could fit on a line of a terminal";

/** Screens two models on a log, runs each command as it is printed, and returns their names. */
async function handedOver({ line = () => ({}), cases = 12, models, flags = [] }) {
  await using server = providerServer();
  const log = questions(cases).map(({ input }, i) =>
    JSON.stringify({ messages: [{ role: "user", content: input }], expected: "yes", ...line(i) })
  );
  const [a, b] = models ?? ["anthropic/claude-sonnet-4-5", "openai/gpt-5-mini"];
  const systems = { a: server.model(a, { price: { input: 9, output: 9 } }), b: server.model(b) };
  await using place = await project({ cases: undefined, calls: "log.jsonl", systems }, [], {
    "log.jsonl": log.join("\n"),
  });
  const options = { cwd: place.root };
  const { out, err, code } = await parity(
    ["screen", "run.yaml", "--out", FOLDER, "--details", ...flags],
    options,
  );
  equal(code, 0, err);
  const commands = out.split("\nNext:\n")[1].trim().split("\n")
    .map((text) => text.match(/'[^']*'|\S+/g).slice(1).map((word) => word.replaceAll("'", "")));
  for (const end of await Promise.all(commands.map((args) => parity(args, options)))) {
    equal(end.code, 0, end.err);
  }
  return { out, names: commands.map(([name]) => name) };
}

const full = (i) => ({ timestamp: 1_700_000_000 + i, request_type: `t${i % 2}` });

Deno.test("prompt-cache and route run exactly as screen prints them", async () => {
  const flags = ["--max-cost", "0.5", "--saving", "0.2", "--margin", "0.1"];
  deepStrictEqual((await handedOver({ line: full, flags })).names, ["prompt-cache", "route"]);
});

Deno.test("with no timestamps and too few families, screen prints only what can run", async () => {
  const { out, names } = await handedOver({ line: () => ({ request_type: "t" }), cases: 3 });
  deepStrictEqual(names, ["rank"]);
  has(out, "timestamp", "too few");
});

Deno.test("a model that only the run file prices is left out of prompt-cache, and named", async () => {
  const { out, names } = await handedOver({ line: full, models: ["openai/gpt-5", "vllm/mine"] });
  deepStrictEqual(names, ["prompt-cache", "route"]);
  has(out, "for vllm/mine");
});

Deno.test("prompt-cache is told where a nested request keeps its system prompt and tools", async () => {
  const request = (i) => ({
    system: "Be brief.",
    tools: [{ name: "find", input_schema: { type: "object" } }],
    messages: [{ role: "user", content: `question ${i}` }],
  });
  const { out } = await handedOver({
    line: (i) => ({ ...full(i), messages: undefined, request: request(i) }),
  });
  has(out, "prompt=request.messages", "system=request.system", "tools=request.tools");
});

Deno.test("a name in a suggested command stays text", () => {
  equal(
    nextStep("compare", "--incumbent", "it's $(x)"),
    "parity compare --incumbent 'it'\\''s $(x)'",
  );
});
