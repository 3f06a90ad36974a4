import { deepEqual, notDeepEqual, ok } from "node:assert/strict";
import { conversationSampler } from "../../../lib/study/init/traces/sample.ts";
import { near } from "../../support.ts";
import { conversations } from "./conversations.ts";

function sampled(traffic, size, seed = 1) {
  const sampler = conversationSampler({ size, seed });
  traffic.forEach(sampler.add);
  return sampler.finish().map(({ conversation, reason }) => ({ id: conversation.id, reason }));
}

Deno.test("core gives an odd conversation, an early one and a late one the same chance", () => {
  const traffic = conversations(100, (i) => ({ hasError: i === 50 }));
  const cores = Array.from(
    { length: 1000 },
    (_, seed) => sampled(traffic, 20, seed).filter(({ reason }) => reason === "random"),
  );
  ok(cores.every((core) => core.length === 20));
  for (const id of ["session-0", "session-50", "session-99"]) {
    // The chance is 20 in 100, and 0.05 is four standard errors.
    near(cores.filter((core) => core.some((one) => one.id === id)).length / 1000, 0.2, 0.05);
  }
});

Deno.test("edge has each odd conversation that core passed over, and no usual one", () => {
  const odd = [
    ["error", { hasError: true }],
    ["slow", { latencyMs: 9000 }],
    ["escalated", { tool: "transfer_to_human" }],
    ["escalated", { labels: { outcome: "Escalated" } }],
    ["abandoned", { says: "Which order do you mean?" }],
    ["badly_rated", { ratings: [1, 0] }],
    ["rare", { labels: { request_type: "legal" } }],
    ["rare", { tool: "issue_refund" }],
  ];
  const usual = { says: "Anything else?", ratings: [0.5], labels: { escalated: "false" } };
  const traffic = conversations(2000, (i) => odd[i]?.[1] ?? { ...usual, latencyMs: 1000 + i / 4 });
  const sample = sampled(traffic, 60);
  const core = sample.filter(({ reason }) => reason === "random").map(({ id }) => id);
  const expected = odd.map(([reason], i) => ({ id: `session-${i}`, reason }))
    .filter(({ id }) => !core.includes(id));
  ok(expected.length >= 7);
  deepEqual(sample.filter(({ reason }) => reason !== "random"), expected);
});

Deno.test("edge is limited for each reason, and the seed decides the sample", () => {
  const traffic = conversations(500, () => ({ hasError: true }));
  deepEqual(sampled(traffic, 100).filter(({ reason }) => reason === "error").length, 5);
  deepEqual(sampled(traffic, 100, 7), sampled(traffic, 100, 7));
  notDeepEqual(sampled(traffic, 100, 7), sampled(traffic, 100, 8));
});
