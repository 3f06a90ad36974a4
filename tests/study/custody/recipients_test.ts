import { deepEqual, equal, ok } from "node:assert/strict";
import { run } from "../../../lib/runner/mod.ts";
import { wordLedger } from "../../../lib/views/study/custody.ts";
import { lacks, project } from "../../runner/support.ts";
import { has } from "../../support.ts";
import { honest, runnableStudy, tickets } from "./support.ts";

Deno.test("the ledger has each recipient of each partition before the request is sent", async () => {
  let atFirstCall;
  await using made = await runnableStudy({
    cases: tickets((n) => n === 1 ? { partition: "calibration" } : {}),
    async script(request, n) {
      if (n === 1) atFirstCall = await made.read("ledger.jsonl");
      return /claude/.test(request.model) ? '{"reason":"fine","pass":true}' : honest(request);
    },
    spec: (server) => ({
      checks: { tone: { type: "rubric", version: 1, rubric: "Polite" } },
      graders: [server.model("anthropic/claude-test")],
    }),
  });
  await made.run({ dryRun: true });
  deepEqual((await made.ledger()).rows, []);
  await made.run();
  has(atFirstCall, '"sent"');
  const result = await made.ledger();
  deepEqual(
    result.recipients.map(({ target, maker, partition }) => `${target}, ${maker}, ${partition}`)
      .sort(),
    ["grader anthropic/claude-test, anthropic", "system large, openai", "system small, meta"]
      .flatMap((who) => [`${who}, calibration`, `${who}, development`]),
  );
  ok(result.recipients.every(({ host }) => /^(127\.0\.0\.1|localhost):\d+$/.test(host)));
  has(JSON.stringify(wordLedger(result).tables[0]), "system small", "calibration");
  lacks(await made.read("ledger.jsonl"), "PERSON");

  await made.run();
  equal((await made.ledger()).settings.head, result.settings.head);
});

Deno.test("the holdout's recipients are recorded, and its receipt follows them", async () => {
  await using made = await runnableStudy();
  await made.freeze();
  equal((await made.gate()).verdict, "pass");
  const { rows, recipients } = await made.ledger();
  deepEqual(rows.map(({ type }) => type), ["start", "freeze", "access", "sent", "sent", "open"]);
  deepEqual(recipients.map(({ partition }) => partition), ["holdout", "holdout"]);
});

Deno.test("cases that are no study's get no ledger", async () => {
  await using place = await project({ systems: { app: { function: "app.ts" } } }, undefined, {
    "app.ts": 'export default () => "yes";',
  });
  equal((await run(place.file)).bill.calls, 1);
  ok(!Deno.readDirSync(place.root).some(({ name }) => name.includes("ledger")));
});
