import { deepEqual } from "node:assert/strict";
import { rank, route, runHistory } from "../../lib/mod.ts";
import { reportData } from "../../lib/views/html/report.ts";
import { costing, field } from "../choose/support.ts";

const trials = (cost) =>
  field(400, { incumbent: costing(1), other: costing(cost) }, {
    of: () => ({ request_type: "a" }),
  });
const asRun = (result) => {
  const { rows: [run] } = runHistory([{ name: "r", data: reportData([result]) }]);
  return [run.outcome, run.difference, run.costChange];
};

Deno.test("a ranking's run is its leader, and a router's its mix", () => {
  deepEqual(asRun(rank(trials(0.5))), ["recommended", 0, -0.5]);
  deepEqual(asRun(rank(trials(2))), ["keep_incumbent", null, null]);
  deepEqual(asRun(route(trials(0.5))), ["non_inferior", 0, -0.5]);
  deepEqual(asRun(route(trials(0.5), { saving: [0.1, 0.2] })), [null, null, null]);
});

Deno.test("a report on a history is no run", () => {
  const data = { created: "2027-01-01", answer: { title: "" }, results: [{ kind: "history" }] };
  deepEqual(runHistory([{ name: "r", data }]).rows, []);
});
