import { equal, notEqual, ok } from "node:assert/strict";
import { join } from "node:path";
import { screen } from "../../lib/runner/mod.ts";
import { verify } from "../../lib/study/verify/verify.ts";
import { csv, project, rowsIn } from "../runner/support.ts";
import { folder, has, realData, ROOT, withRealData } from "../support.ts";

Deno.test("the demo goes from traces, by way of a forbidden call, to a verified receipt with no key, and can be run twice", async () => {
  await using place = await folder();
  const demo = async () => {
    const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args: [
        "run",
        "-A",
        "--deny-net",
        "--config",
        join(ROOT, "deno.json"),
        join(ROOT, "scripts/demo_run.ts"),
      ],
      cwd: place.root,
    }).output();
    equal(code, 0, new TextDecoder().decode(stderr));
    has(
      new TextDecoder().decode(stdout),
      "blocking events of forbidden_calls",
      "calls issue_refund more often",
    );
    const [, receipt] = new TextDecoder().decode(stdout).match(/^Receipt: (out.+)$/m);
    const { verified, outcome } = await verify(place.path(receipt));
    ok(verified && outcome === "promote");
    return receipt;
  };
  notEqual(await demo(), await demo());
});

const SEEDS = Number(Deno.env.get("PARITY_SCREEN_SEEDS") ?? 20);

for (const maxCost of [0.3, 0.5]) {
  Deno.test(
    `screening 24 SWE-bench systems at $${maxCost} takes a third of the calls, and finds the best`,
    withRealData,
    async () => {
      const trials = rowsIn(realData("swebench-bash-only", "trials.csv"));
      const bySystem = Map.groupBy(trials, ({ system }) => system);
      const meanOf = (name, column) =>
        bySystem.get(name).reduce((total, row) => total + Number(row[column]), 0) / 500;
      const affordable = [...bySystem.keys()].filter((name) => meanOf(name, "cost_usd") <= maxCost);
      const top = Math.max(...affordable.map((name) => meanOf(name, "score")));
      const answers = trials.map(({ case_id, system, score, cost_usd }) => (
        { case_id, system, cost_usd, output: score === "1" ? "resolved" : "unresolved" }
      ));
      await using place = await project(
        {
          systems: Object.fromEntries(
            [...bySystem.keys()].map((name) => [name, { recorded: "answers.csv" }]),
          ),
        },
        [...new Set(trials.map(({ case_id }) => case_id))].map((id) => ({
          case_id: id,
          input: id,
          expected: "resolved",
        })),
        { "answers.csv": csv(answers) },
      );
      let [hits, most, spent, full] = [0, 0, 0, 0];
      for (let seed = 0; seed < SEEDS; seed++) {
        const { best, screening, everything, handover } = await screen(place.file, {
          maxCost,
          seed,
        });
        equal(everything.answers, 24 * 500);
        equal(rowsIn(handover.trials).length, screening.answers);
        most = Math.max(most, screening.answers);
        [spent, full] = [spent + screening.cost / SEEDS, full + everything.cost / SEEDS];
        hits += Number(affordable.includes(best) && meanOf(best, "score") >= top - 0.02 - 1e-9);
      }
      console.log(
        `${hits} of ${SEEDS} seeds; at most ${most} calls; $${spent.toFixed(0)} of an estimated $${
          full.toFixed(0)
        }`,
      );
      ok(most <= 24 * 500 / 3);
      ok(hits >= 0.9 * SEEDS);
    },
  );
}
