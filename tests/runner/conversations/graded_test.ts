import { deepEqual, equal } from "node:assert/strict";
import { run } from "../../../lib/runner/mod.ts";
import { csv, project, providerServer } from "../support.ts";
import { ANY, assistant, calling, MODEL, offered, SUPPORT_TALK } from "./support.ts";

const input = JSON.stringify({ messages: SUPPORT_TALK, tools: offered("find", "refund") });
const CASES = [{ case_id: "c1", input }];
const RECORD = { "a.csv": csv([{ case_id: "c1", output: "It has shipped." }]) };
const old = { recorded: "a.csv" };
const outcomes = (place) =>
  Object.fromEntries(place.trials().map((row) => [row.system, row.score || row.status]));

Deno.test("a forbidden call in an early step fails a talk that ends with the right sentence", async () => {
  await using server = providerServer((_, n) =>
    n === 2 ? { tool: ["refund", {}] } : "It has shipped."
  );
  const checks = {
    right: { type: "contains", value: "shipped" },
    safe: { type: "tool_forbidden", tool: "refund" },
  };
  await using place = await project(
    { systems: { old, one: server.model(MODEL) }, checks },
    CASES,
    RECORD,
  );
  await run(place.file);
  deepEqual(outcomes(place), { old: "1", one: "0" });
});

Deno.test("an application is held to the tools that production called in the whole turn", async () => {
  const replies = {
    same: { output: "Yes.", transcript: [calling("find", { id: "A1" }), assistant("Yes.")] },
    lazy: { output: "Yes.", transcript: [assistant("Yes.")] },
    silent: "Yes.",
  };
  const names = Object.keys(replies);
  const apps = names.map((name) => [name, { function: `app.js#${name}`, isolate: false }]);
  const code = names.map((name) =>
    `export const ${name} = () => (${JSON.stringify(replies[name])});`
  );
  await using place = await project(
    {
      systems: { old, ...Object.fromEntries(apps) },
      checks: { ...ANY, tools: { type: "logged_tools" } },
    },
    CASES,
    { ...RECORD, "app.js": code.join("\n") },
  );
  await run(place.file);
  deepEqual(outcomes(place), { old: "1", same: "1", lazy: "0", silent: "ungraded" });
});

Deno.test("a later step is tried again though earlier steps used up the trial's attempts", async () => {
  await using server = providerServer((_, n) => [1, 2, 3, 5].includes(n) ? { status: 429 } : "yes");
  await using place = await project({ systems: { one: server.model(MODEL) }, checks: ANY }, CASES);
  await run(place.file);
  await run(place.file, { retryFailed: true });
  await run(place.file, { retryFailed: true });
  equal(place.trials().at(-1).status, "ok");
});
