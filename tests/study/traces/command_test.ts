import { deepEqual, equal, ok } from "node:assert/strict";
import { existsSync } from "node:fs";
import { initStudy, readCases } from "../../../lib/mod.ts";
import { providerServer } from "../../runner/provider_server.ts";
import { folder, has, parity, refuses } from "../../support.ts";
import { conversations } from "./conversations.ts";

/** A log with a line for each of a conversation's two calls. */
function chatLog(length) {
  const traffic = conversations(length, (i) => ({ asks: `Where is A${i}? I am ann${i}@shop.com` }));
  return traffic.flatMap(({ id, messages, tools }) =>
    [2, 4].map((step) =>
      JSON.stringify({
        session_id: id,
        request: { model: "gpt-4o", messages: messages.slice(0, step), tools },
        response: {
          model: "gpt-4o",
          choices: [{ message: messages[step] }],
          usage: { prompt_tokens: 1000, completion_tokens: 100 },
        },
      })
    )
  ).join("\n");
}

Deno.test("init counts all its files, refuses flags that it would ignore, and overwrites nothing", async () => {
  const [first, second] = chatLog(1).split("\n");
  await using dir = await folder({ "a.jsonl": first, "b.jsonl": second });
  const init = (...args) => parity(["init", "shop", ...args], { cwd: dir.root });
  has((await init("--from", "a.jsonl", "--range", "0,5")).err, "--range is for results");
  has((await init("--sample", "5")).err, "--sample is for traces");
  has((await init("a.jsonl")).err, "--from");
  ok(!existsSync(dir.path("shop")));

  const found = (await init("--from", "a.jsonl", "b.jsonl", "--json")).json();
  deepEqual(
    [found.conversations, found.calls, found.toolCalls, found.inputTokens, found.outputTokens],
    [1, 2, 1, 2000, 200],
  );
  await refuses(() => initStudy(dir.path("shop"), { traces: dir.path("a.jsonl") }), "file_exists");
});

Deno.test("one edit and the printed commands lead from traces to a receipt", async () => {
  await using dir = await folder({ "log.jsonl": chatLog(200) });
  await using server = providerServer(({ text }) =>
    text.includes("shipped")
      ? "It is on its way."
      : { tool: ["find_order", { id: text.match(/A\d+/)[0] }] }
  );
  const { out } = await parity(["init", "shop", "--from", "log.jsonl"], { cwd: dir.root });
  const model = `local/small\n    base_url: ${server.url}\n    price: { input: 1, output: 2 }`;
  await dir.write(
    "shop/run.yaml",
    (await dir.read("shop/run.yaml")).replace("CHOOSE_A_MODEL", model),
  );

  const commands = [...out.matchAll(/^ {2}parity (.*)/gm)].map(([, line]) => line.split(" "));
  deepEqual(commands.map(([name]) => name), ["run", "report", "freeze", "run", "gate"]);
  for (const command of commands) {
    const { code, out, err } = await parity(command, { cwd: dir.root });
    equal(code, 0, `${command}\n${out}${err}`);
    if (command[0] === "gate") has(out, /promote/i);
  }
  // Each conversation has two steps, the incumbent is never asked, and the last stage is not run.
  const lastStage = (await dir.read("shop/stages.csv")).match(/,4\r?$/gm).length;
  equal(server.requests.length, 400 - 2 * lastStage);
  ok(!server.requests.some(({ text }) => text.includes("@shop.com")));

  const development = await dir.read("shop/out/run/trials.csv");
  for (const { case_id, partition } of (await readCases(dir.path("shop/cases.csv"))).objects()) {
    const answer = `Order A${case_id.replace("session-", "")} has shipped.`;
    equal(development.includes(answer), partition === "development");
  }
});
