import { deepEqual, equal } from "node:assert/strict";
import { judge } from "../../lib/runner/mod.ts";
import { project, providerServer, questionOf, questions } from "../runner/support.ts";
import { parity } from "../support.ts";

Deno.test("the runner's verdicts read in verdicts and in rank", async () => {
  // The answers differ on two of six questions, and both judges always pick the first.
  await using server = providerServer((request) =>
    request.model.startsWith("judge")
      ? JSON.stringify({ reason: "private", verdict: "first" })
      : questionOf(request) > 2
      ? "alike"
      : request.model
  );
  await using place = await project({
    systems: { old: server.model("vllm/old-model"), fresh: server.model("vllm/new-model") },
    judges: ["openai/judge0", "anthropic/judge1"].map((name) => server.model(name)),
  }, questions(6));
  const { file } = await judge(place.file, { evidence: true });
  const [verdicts, ranked] = await Promise.all([
    parity(["verdicts", file, "--json"]),
    parity(["rank", "--verdicts", file, "--per-call", "old=0.01,fresh=0.001", "--json"]),
  ]);
  const { rows: [panel], judges } = verdicts.json();
  deepEqual([panel.same, panel.unstable], [4, 2]);
  deepEqual(judges.map(({ flipRate }) => flipRate.value), [1, 1, 1]);
  const { rows: [row], leader } = ranked.json();
  deepEqual([row.cases, row.result, leader], [4, "inconclusive", null]);
  equal(row.costRatio === null, false);
});
