import { equal } from "node:assert/strict";
import { runCells } from "../../lib/views/history/words.ts";

Deno.test("a run that costs very little is not shown as free", () => {
  const unknown = {
    name: null,
    costOn: null,
    difference: null,
    lower: null,
    upper: null,
    costLower: null,
    costUpper: null,
    checksRun: null,
  };
  const cost = (costChange) =>
    runCells({ ...unknown, range: [0, 1], failingChecks: [], costChange }).cost[0];
  equal(cost(-0.997), ">99% cheaper");
  equal(cost(-0.5), "50% cheaper");
});
