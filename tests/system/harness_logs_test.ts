import { deepEqual, equal, ok } from "node:assert/strict";
import { relative } from "node:path";
import { compare } from "../../lib/analysis/compare/compare.ts";
import { listResultFiles } from "../../lib/formats/inputs.ts";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { opened } from "../formats/support.ts";
import { has, near, realData, refuses, withRealData } from "../support.ts";

const read = async (paths, options) => opened(await readTrials(paths, options));
const sum = (values) => values.reduce((total, value) => total + (value ?? 0), 0);
const tally = (rows, keyOf) =>
  Object.fromEntries([...Map.groupBy(rows, keyOf)].map(([key, { length }]) => [key, length]));

/** The figures that the harness reported, beside its logs. No cell holds a comma. */
function expected(harness) {
  const [header, ...lines] = Deno.readTextFileSync(realData(harness, "expected.csv")).trim()
    .split(/\r?\n/).map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(header.map((name, i) => [name, cells[i]])));
}

async function requireAllListed(harness, listed) {
  const files = (await listResultFiles(realData(harness))).map((file) =>
    relative(realData(), file)
  );
  deepEqual(new Set(files.filter((file) => !file.endsWith("expected.csv"))), new Set(listed));
}

Deno.test(
  "every Inspect log gives its rows, mean and tokens, or a refusal",
  withRealData,
  async () => {
    await requireAllListed("inspect", expected("inspect").map(({ file }) => file));
    for (const want of expected("inspect")) {
      const path = realData(want.file);
      if (want.recomputed_mean === "") {
        await refuses(
          () => read(path),
          "no_rows",
          want.rows === "0" ? "has no samples" : "10 samples and no scores",
        );
        continue;
      }
      const hasChoice = want.file.includes("multi-scorer");
      if (hasChoice) {
        await refuses(() => read(path), "ambiguous_input", "5 scorers", want.scorer, "--scorer");
      }
      const { rows, column } = await read(path, hasChoice ? { scorer: want.scorer } : {});
      deepEqual(
        [rows.length, new Set(column("case_id")).size],
        [+want.rows, +want.cases],
        want.file,
      );
      deepEqual(new Set(column("system")), new Set([want.model]));
      deepEqual(new Set(column("status")), new Set(["ok"]), want.file);

      // vitals reports percentages, and leaves the grader out of a sample's usage.
      const isVitals = want.file.includes("vitals");
      near(
        sum(column("score")) / rows.length,
        want.harness_mean / (isVitals ? 100 : 1),
        1e-6,
        want.file,
      );
      for (const side of ["input", "output"]) {
        const grader = isVitals ? 0 : sum(column(`grader_${side}_tokens`));
        equal(
          sum(column(`${side}_tokens`)) + grader,
          +want[`sum_sample_${side}_tokens`],
          want.file,
        );
      }
    }
  },
);

Deno.test("Inspect logs pair on their common cases, and only then", withRealData, async () => {
  const logs = (name) => listResultFiles(realData("inspect", name));
  const named = async (name) => (await logs(name)).map((file, i) => `${["old", "new"][i]}=${file}`);
  const paired = async (paths, options) =>
    compare(await readTrials(paths, options), { range: options?.range }).rows[0];
  equal((await paired(await logs("arc-pair"))).cases, 3);
  near(
    (await paired(await logs("vitals-partial-credit-pair"))).difference,
    0.480769 - 0.596154,
    1e-6,
  );
  near((await paired(await logs("zstd-pair"), { range: [-1000, 0] })).difference, -35.5);
  near((await paired(await named("zstd-pair"), { range: [-1000, 0] })).difference, -35.5);
  near(
    (await paired(await named("multi-scorer-pair"), { scorer: "diagnosis_match" })).difference,
    2 / 9,
  );
  await refuses(async () => read(await logs("hundred")), "ambiguous_input", "different tasks");
  await refuses(
    async () => readTrials(await named("hundred"), { scorer: "match,model_graded_fact" }),
    "not_pairable",
    "not the same case",
  );

  const { rows } = await read((await logs("hundred"))[1]);
  const graded = rows.find(({ case_id }) => case_id === "5");
  deepEqual([graded.input_tokens, graded.grader_input_tokens], [102, 464]);
});

/** Rows, systems, cases, passes and the sum of the scores. */
const PROMPTFOO = {
  "llmmath/multiplication.json": [364, 52, 7, 178, 178],
  "examples/v1-multishot.json": [8, 2, 4, 8, 8],
  // The passes of these three have no assertions, so they are ungraded.
  "examples/v2-node-package.json": [16, 8, 2, 0, 0],
  "examples/v3-simple-cli.json": [8, 2, 4, 0, 0],
  "examples/old-simple-cli.csv": [8, 2, 4, 0, 0],
  "examples/old-simple-test.csv": [10, 2, 5, 5, 5.92],
  "generated-mock/repeat3.json": [48, 2, 8, 29, 34],
  "generated-mock/repeat3.jsonl": [48, 2, 8, 29, 34],
  "generated-mock/repeat3.csv": [48, 2, 8, 29, 34],
};

Deno.test("every promptfoo file gives its rows, passes and scores", withRealData, async () => {
  await requireAllListed("promptfoo", Object.keys(PROMPTFOO).map((file) => `promptfoo/${file}`));
  for (const [file, want] of Object.entries(PROMPTFOO)) {
    const { rows, column } = await read(realData("promptfoo", file));
    const distinct = (name) => new Set(column(name)).size;
    const scores = Number(sum(column("score")).toFixed(6));
    deepEqual(
      [rows.length, distinct("system"), distinct("case_id"), sum(column("accepted")), scores],
      want,
      file,
    );
  }
});

Deno.test("promptfoo's errors, costs and cached rows match its totals", withRealData, async () => {
  for (const format of ["json", "jsonl", "csv"]) {
    const { rows } = await read(realData(`promptfoo/generated-mock/repeat3.${format}`));
    const outcome = (row) =>
      `${row.system} ${row.score === null ? "error" : row.accepted ? "pass" : "fail"}`;
    // The CSV shows the one missing output as a third error.
    const third = Number(format === "csv");
    deepEqual(tally(rows, outcome), {
      ...{ "incumbent pass": 18, "incumbent fail": 5, "incumbent error": 1 },
      ...{ "candidate pass": 11, "candidate fail": 12 - third, "candidate error": 1 + third },
    });
    if (format === "csv") continue;
    equal(tally(rows, ({ status }) => status).empty, 1);
    const spend = (arm) =>
      sum(rows.filter(({ system }) => system === arm).map((row) => row.cost_usd));
    near(spend("incumbent"), 0.00253846, 1e-8);
    near(spend("candidate"), 0.00025385, 1e-8);
  }
  const { table, rows, warnings } = await read(realData("promptfoo/llmmath/multiplication.json"));
  const passes = tally(
    rows.filter(({ accepted }) => accepted),
    ({ system }) => system.split(/[:/]/).at(-1),
  );
  deepEqual([passes.o3, passes["gpt-4.1-mini"], passes["gpt-4o-mini"]], [6, 5, 3]);
  ok(rows.every(({ cost_usd }) => (cost_usd ?? null) === null));
  has(warnings, "350 trials were answered from promptfoo's cache");
  await refuses(() => compare(table), "missing_option", "52 systems", "--incumbent", "openai:o3");
});

Deno.test(
  "every lm-eval file gives its rows and mean, and says when it is cut",
  withRealData,
  async () => {
    await requireAllListed("lm-eval", expected("lm-eval").map(({ file }) => file));
    for (const want of expected("lm-eval")) {
      const path = realData(want.file);
      const isWhole = want.file.includes("two-filters");
      if (isWhole) {
        await refuses(
          () => read(path),
          "ambiguous_input",
          "strict-match, flexible-extract",
          "--filter",
        );
      }
      const { rows, column, warnings } = await read(path, isWhole ? { filter: want.filter } : {});
      equal(rows.length, +want.rows, want.file);
      near(sum(column("score")) / rows.length, +want.recomputed_mean, 1e-6, want.file);
      equal(rows[0].task, want.task);
      if (isWhole) continue;
      equal(rows[0].system, want.model);
      has(warnings, `holds ${want.rows} of the run's`);
    }
  },
);
