import { ok } from "node:assert/strict";
import { costRatio } from "../../lib/stats/bounds/cost_ratio.ts";
import { near, reference } from "../support.ts";

Deno.test("the cost ratio and its Fieller interval match R", () => {
  for (const expected of reference("cost_ratio").cases) {
    const found = costRatio({
      incumbent: { cost: expected.incumbentCost, accepted: expected.incumbentAccepted },
      candidate: { cost: expected.candidateCost, accepted: expected.candidateAccepted },
    }, (1 - expected.level) / 2);
    near(found.ratio, expected.ratio);
    near(found.differenceLower, expected.differenceInterval[0], 1e-6);
    near(found.differenceUpper, expected.differenceInterval[1], 1e-6);
    if (!expected.fiellerBounded) ok(Number.isNaN(found.upper));
    else {
      near(found.lower, Math.max(0, expected.fiellerInterval[0]), 1e-6);
      near(found.upper, expected.fiellerInterval[1], 1e-6);
    }
  }
});
