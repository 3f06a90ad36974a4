import { deepEqual, equal, ok } from "node:assert/strict";
import { route } from "../../lib/choose/route/route.ts";
import { wordRoute } from "../../lib/views/route/words.ts";
import { has, refuses } from "../support.ts";
import { costing, field } from "./support.ts";

const incumbent = costing(1);

/** The cheap system matches the incumbent on core, and fails every case of the other bank. */
const failingOn = (bank, every = 3) =>
  field(1800, { incumbent, small: (i) => ({ cost_usd: 0.1, score: Number(i % every > 0) }) }, {
    of: (i) => ({ bank: i % every ? "core" : bank }),
  });

Deno.test("a mix that is far worse over all requests is not non-inferior for passing on core", () => {
  const [row] = route(failingOn("frontier"), { saving: 0.9 }).rows;
  deepEqual(row.banks.map(({ result }) => result), ["non_inferior", "inferior"]);
  equal(row.result, "inferior");
});

Deno.test("routing for a margin keeps a bank from a system that fails it", () => {
  for (const [bank, every] of [["frontier", 3], ["edge", 3], ["edge", 40]]) {
    const [row] = route(failingOn(bank, every)).rows;
    equal(row.result, "non_inferior");
    ok(row.costRatio < 0.5);
    ok(row.policy.routes.find(({ when }) => when[0] === bank).use.incumbent > 0.8);
  }
});

Deno.test("the headline names the bank that holds a mix back", () => {
  has(wordRoute(route(failingOn("edge", 40), { saving: 0.9 })).headline, "but on edge it is");
});

Deno.test("cheaper calls that cost more per accepted task are no good news", () => {
  const passing = (tenths, cost_usd) => (i) => ({ cost_usd, score: Number(i % 10 < tenths) });
  const trials = field(1000, { incumbent: passing(3, 1), small: passing(2, 0.9) }, {
    of: () => ({ request_type: "any" }),
  });
  const result = route(trials, { margin: 0.2 });
  const { tone, headline } = wordRoute(result);
  deepEqual([result.rows[0].result, tone], ["non_inferior", "open"]);
  has(headline, "Per accepted task it is not shown cheaper");
});

Deno.test("free text is refused as a routing column, so no policy quotes it", () => {
  const trials = field(30, { incumbent, small: costing(0.5) }, {
    of: (i) => ({ question: `private ${i}` }),
  });
  return refuses(
    () => route(trials, { on: ["question"] }),
    "unusable_column",
    "cannot learn from",
    "question",
  );
});
