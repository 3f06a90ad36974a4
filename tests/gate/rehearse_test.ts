import { deepEqual, equal, ok } from "node:assert/strict";
import { rehearse, show, toCsv } from "../../lib/mod.ts";
import { has, near, refuses } from "../support.ts";
import { casesOf, study, trialsOf } from "./study.ts";

const development = casesOf("d", 100, { partition: "development" });
/** Each system fails four cases that the other passes. */
const noisy = ({ isNew, n }) => Math.floor(n / 4) === Number(isNew) && { score: 0 };

function withDevelopment(change, contract = {}, holdout = 200) {
  return study({
    cases: [...development, ...casesOf("c", holdout)],
    contract: {
      ...contract,
      parity_gate: { sd: null, development_results: "dev.csv", ...contract.parity_gate },
    },
    files: { "dev.csv": toCsv(trialsOf(development, change, 1)) },
  });
}

Deno.test("a sound design promotes an equal candidate, and a worse one about alpha of the time", async () => {
  await using made = await withDevelopment(noisy);
  const result = await rehearse(made.root);
  const [same, worse] = result.rows;
  ok(same.promote > 0.95 && worse.promote < 0.075, `${same.promote} ${worse.promote}`);
  near(same.promote + same.limited_go + same.shadow + same.hold, 1);
  deepEqual(await rehearse(made.root), result);
});

Deno.test("zero regressions between noisy but equal systems is found hopeless, with the limit to use", async () => {
  await using made = await withDevelopment(noisy, {
    blocking_gates: { core_regressions_vs_incumbent: 0 },
  });
  const { rows, advice } = await rehearse(made.root);
  ok(rows[0].promote < 0.01); // 0.96^200 is 0.0003
  equal(rows[0].stoppedBy[0].rule, "core_regressions");
  has(advice[0].text, /from 0 to 1[23]/); // the 95th percentile of Binomial(200, 0.04) is 13
  await refuses(made.freeze, "unfit_design", "core_regressions", "accept_low_power");
});

Deno.test("a poor stand-in does not drag the incumbent under its floor", async () => {
  await using made = await withDevelopment(({ isNew, n }) =>
    isNew && { system: "cheap", score: n % 2 }
  );
  const result = await rehearse(made.root, { runs: 100 });
  deepEqual([result.rows[0].invalid, result.settings.proxy, result.sizing.source], [
    0,
    true,
    "proxy",
  ]);
});

Deno.test("the floor is checked on development, and likely wrong keys are listed", async () => {
  await using made = await withDevelopment(({ n }) => n >= 85 && { score: 0 });
  const { floor, suspectCases, rows } = await rehearse(made.root, { runs: 100 });
  deepEqual([floor.result, suspectCases.length, suspectCases[0], rows[0].stoppedBy[0].rule], [
    "fail",
    15,
    "d85",
    "incumbent_floor",
  ]);
});

Deno.test("repeats beyond the plan do not make the holdout look quieter", async () => {
  await using made = await withDevelopment(noisy);
  const once = await rehearse(made.root, { runs: 20 });
  await made.write(
    "dev.csv",
    toCsv(trialsOf(development, (trial) => trial.trial === 1 && noisy(trial), 5)),
  );
  deepEqual((await rehearse(made.root, { runs: 20 })).sizing, once.sizing);
});

Deno.test("development results that hold holdout cases are refused", async () => {
  await using made = await withDevelopment(noisy);
  await made.write("dev.csv", toCsv(trialsOf(made.cases)));
  await refuses(made.freeze, "unfit_design", "400 rows of holdout cases");
});

Deno.test("what the gate would refuse for certain is refused at the freeze", async () => {
  for (
    const [columns, message] of [[{ score: 0.95 }, "scoring.accept_at"], [
      { review_minutes: 1 },
      "scoring.review_rate",
    ], [{ family: "f" }, "put family"]]
  ) {
    await using made = await withDevelopment(() => columns, {
      parity_gate: { accept_low_power: true },
    });
    await refuses(made.freeze, "unfit_design", message);
  }
});

Deno.test("a rehearsal speaks of points and cases, and of families only where they group cases", async () => {
  await using made = await withDevelopment(noisy, {}, 60);
  const { text } = show(await rehearse(made.root, { runs: 50 }));
  has(text, /one that is \d+ points worse/, /add \d+ cases to core/, "scores 96.0%");
  ok(!/famil/i.test(text), text);
});
