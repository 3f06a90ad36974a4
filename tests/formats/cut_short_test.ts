import { deepEqual, equal } from "node:assert/strict";
import { has } from "../support.ts";
import { jsonLines, read } from "./support.ts";

const stopped = (content, value, more = {}) => ({
  input: "Question",
  scores: { match: { value } },
  output: { choices: [{ stop_reason: "max_tokens", message: { content } }] },
  ...more,
});
const inspect = (...samples) =>
  JSON.stringify({
    status: "success",
    eval: { task: "quiz", model: "large" },
    samples: samples.map((sample, id) => ({ id, ...sample })),
  });
const promptfoo = (...rows) =>
  jsonLines(rows.map((row, n) => (
    { provider: { id: "large" }, prompt: { raw: "Q" }, vars: { n }, success: true, ...row }
  )));

Deno.test("an answer that was cut short keeps the score that it earned, and a warning says so", async () => {
  const agent = stopped("", "C", { events: [{ event: "tool" }] });
  const { column, warnings } = await read(inspect(stopped("B", "C"), stopped("A", "I"), agent));
  deepEqual(column("status"), ["ok", "truncated", "ok"]);
  has(warnings, "2 trials were cut short", "score stands");
});

Deno.test("a model that spent its tokens on reasoning has not passed, whatever the scorer says", async () => {
  const log = await read(inspect(stopped([{ type: "reasoning", reasoning: "Hm" }], "C")));
  deepEqual(log.column("status"), ["truncated"]);
  has(log.warnings, "1 trial was stopped with no answer");

  const { rows } = await read(
    promptfoo({ score: 1, response: { output: "", finishReason: "length" } }),
  );
  deepEqual([rows[0].status, rows[0].accepted], ["truncated", false]);
});

Deno.test("where lower is better, the top of the range is the worst", async () => {
  const options = { lowerIsBetter: true };
  const { column } = await read(inspect(stopped("Fine", 0), stopped("Rude", 1)), options);
  deepEqual(column("status"), ["ok", "truncated"]);
});

Deno.test("no output is a failure on any scale, although promptfoo scores it 0", async () => {
  const log = promptfoo({ success: false, score: 0, error: "No output", response: {} });
  for (const options of [{ lowerIsBetter: true }, { range: [-1, 1] }]) {
    equal((await read(log, options)).rows[0].status, "empty");
  }
});
