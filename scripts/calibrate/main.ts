// Simulates the shipped code, prints the figures, and writes them into docs/methods.md.
import { join } from "node:path";
import { integer, percent } from "../../lib/core/format.ts";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { mean, quantileInPlace } from "../../lib/stats/descriptive.ts";
import { markdownTable, publish } from "../measured_page.ts";
import { bar, missed, tenths, whole, worstAgainstBar } from "./bars.ts";
import { correctedVerdictCoverage } from "./corrected_verdicts.ts";
import {
  COST_SHAPES,
  type CostShape,
  overstatedOnResamples,
  overstatedShare,
  simulatedRatios,
  UNCOVERED_SHAPE,
} from "./cost_coverage.ts";
import { labels, realLabels, realStages, realVerdicts, stages } from "./less_work.ts";
import { type Cell, type PassRates, passRates } from "./pass_rates.ts";
import { breakDelays, falseAlarmRate, peekingPassRates, TRAFFIC } from "./peeking.ts";
import { enoughFamilies, planShares } from "./plans.ts";
import { patternRates, PLANTS } from "./planted_patterns.ts";
import { FAMILY_SIZES, SHAPES } from "./shapes.ts";
import { promotionRate, TRUTHS } from "./whole_gate.ts";

const FAMILIES = [20, 30, 56, 100, 300, 1000];
const METHODS: Record<keyof PassRates, string> = {
  kit: "**The kit's bound**",
  t: "Paired t",
  bootstrap: "Percentile bootstrap",
};

const PLAN_BAR = 0.8;

const shapes = Object.keys(SHAPES);

function falsePasses(): string {
  const cells = shapes.flatMap((shape) =>
    Object.keys(FAMILY_SIZES).flatMap((sizes) =>
      FAMILIES.flatMap((families) =>
        [0.05, 0.1].map((margin) => ({ shape, sizes, families, margin, delta: -margin }))
      )
    )
  ).map((cell) => ({ ...cell, ...passRates(cell, 10_000, 1000) }));
  const worst = (method: keyof PassRates, fits: (cell: Cell) => boolean): string =>
    tenths(Math.max(...cells.filter(fits).map((cell) => cell[method])));
  const methods = Object.keys(METHODS) as (keyof PassRates)[];
  const byFamilies = (isEqual: boolean): string[][] =>
    methods.map((method) => [
      `${METHODS[method]}, ${isEqual ? "equal" : "unequal"} families`,
      ...FAMILIES.map((n) =>
        worst(method, (cell) => cell.families === n && (cell.sizes === "equal") === isEqual)
      ),
    ]);
  const power = (shape: string): PassRates =>
    passRates({ shape, sizes: "equal", families: 100, margin: 0.05, delta: 0 }, 10_000, 1000);
  return [
    markdownTable(["Worst false pass, %", ...FAMILIES.map((n) => `${n} families`)], [
      ...byFamilies(true),
      ...byFamilies(false),
    ]),
    worstAgainstBar("false passes", cells.map((cell) => cell.kit)),
    markdownTable(
      [
        "Shape",
        "Worst false pass: kit",
        "t",
        "bootstrap",
        "Power at 100 families: kit",
        "t",
        "bootstrap",
      ],
      shapes.map((
        shape,
      ) => [
        shape,
        ...methods.map((method) => worst(method, (cell) => cell.shape === shape)),
        ...Object.values(power(shape)).map(whole),
      ]),
    ),
  ].join("\n\n");
}

function plans(): string {
  const found = shapes.map((shape) => {
    const enough = enoughFamilies(shape, 10_000);
    return {
      shape,
      enough,
      shares: [30, 100].map((cases) => planShares(shape, { cases, enough, plans: 2000 })),
    };
  });
  const overall = [0, 1].map((i) => ({
    kit: mean(found.map(({ shares }) => shares[i].kit)),
    textbook: mean(found.map(({ shares }) => shares[i].textbook)),
  }));
  const cells = (shares: { kit: number; textbook: number }[]): string[] =>
    shares.flatMap(({ kit, textbook }) => [whole(kit), whole(textbook)]);
  const covered = Math.min(
    ...found.flatMap(({ shares }) => shares.map((share) => share.sdCovered)),
  );
  return [
    markdownTable([
      "Plans that reach 80% power, %",
      "Families needed",
      "From 30 cases: kit",
      "textbook",
      "From 100 cases: kit",
      "textbook",
    ], [
      ...found.map(({ shape, enough, shares }) => [shape, `${enough}`, ...cells(shares)]),
      ["**All shapes**", "", ...cells(overall)],
    ]),
    "The bar of 80% over all shapes is " +
    `${bar("plans from 30 cases", overall[0].kit >= PLAN_BAR)} from 30 cases, and ` +
    `${bar("plans from 100 cases", overall[1].kit >= PLAN_BAR)} from 100. On the same ` +
    `development sets, the SD's 90% interval covers at least ${percent(covered)} of the ` +
    "time.",
  ].join("\n\n");
}

function cost(): string {
  const families = [20, 50, 200, 500];
  const truth = 0.5;
  const overstated = (shape: CostShape): number[] =>
    families.map((n) =>
      overstatedShare(simulatedRatios(shape, { families: n, runs: 10_000, truth }), truth)
    );
  const found = Object.entries(COST_SHAPES).map(([name, shape]) => ({
    name,
    rates: overstated(shape),
  }));
  const plain = COST_SHAPES["log-normal costs"];
  const usualUpper = (n: number): string => {
    const uppers = simulatedRatios(plain, { families: n, runs: 1000, truth }).map(({ upper }) =>
      upper ?? Infinity
    );
    return quantileInPlace(Float64Array.from(uppers), 0.5).toFixed(2);
  };
  const shown = mean(
    simulatedRatios(plain, { families: 200, runs: 10_000, truth: 0.4 }).map(({ upper }) =>
      Number(upper! < 0.6)
    ),
  );
  return [
    markdownTable(["Saving overstated, %", ...families.map((n) => `${n} families`)], [
      ...found.map(({ name, rates }) => [name, ...rates.map(tenths)]),
      ["1% run away 50×, beyond the ceiling", ...overstated(UNCOVERED_SHAPE).map(tenths)],
      ["Median upper bound on a true ratio of 0.5, log-normal", ...families.map(usualUpper)],
    ]),
    worstAgainstBar(
      "overstated savings",
      found.flatMap(({ rates }) => rates),
      "cells within the ceiling",
    ) +
    ` A true saving of 60% on 200 families is shown to exceed 40% in ${percent(shown, 1)} ` +
    `of samples: the bar of 90% is ${bar("the power to show a saving", shown >= 0.9)}.`,
  ].join("\n\n");
}

async function realCosts(root: string): Promise<string> {
  const trials = await readTrials(join(root, "swebench-bash-only", "trials.csv"), {
    column: { request_type: "family" },
  });
  const sizes = [20, 50, 200];
  const found = sizes.map((cases) =>
    overstatedOnResamples(trials, "gpt-5", { cases, runs: 10_000 })
  );
  return [
    markdownTable(["Saving overstated, %", ...sizes.map((n) => `${n} cases`)], [
      [
        `The worst of ${found[0].length} systems`,
        ...found.map((rates) => tenths(Math.max(...rates))),
      ],
      ["Their mean", ...found.map((rates) => tenths(mean(rates)))],
    ]),
    worstAgainstBar("real costs", found.flat()),
  ].join("\n\n");
}

function breaks(): string {
  const good = 20_000;
  const alarms = Object.keys(TRAFFIC).map((shape) => falseAlarmRate(shape, good, 500));
  const delays = [0.95, 0.8, 0.6].map((passRate) => ({
    passRate,
    each: Float64Array.from(breakDelays(passRate, good, 1000)),
  }));
  const slowest = Math.max(...delays.flatMap(({ each }) => [...each]));
  return [
    markdownTable(
      ["Both systems pass", "Requests until a total break fails: median", "slowest"],
      delays.map((
        { passRate, each },
      ) => [percent(passRate), integer(quantileInPlace(each, 0.5)), integer(Math.max(...each))]),
    ),
    `The bar of 100 requests is ${bar("the delay after a break", slowest <= 100)}. Of ` +
    `equal streams of ${integer(good)} requests, ${percent(Math.max(...alarms), 1)} fail ` +
    `at any look on the worst of ${alarms.length} shapes: the bar of 5% is ` +
    `${bar("false alarms", Math.max(...alarms) <= 0.05)}.`,
  ].join("\n\n");
}

function peeking(): string {
  const found = Object.keys(TRAFFIC).map((shape) => (
    { shape, worse: peekingPassRates(shape, -0.05, 2000), equal: peekingPassRates(shape, 0, 500) }
  ));
  return [
    markdownTable(
      [
        "Passes at any look, %",
        "A margin worse: `monitor`",
        "fixed test, rerun",
        "Equal: `monitor`",
      ],
      found.map((
        { shape, worse, equal },
      ) => [shape, tenths(worse.anytime), tenths(worse.fixed), whole(equal.anytime)]),
    ),
    worstAgainstBar("peeking", found.map(({ worse }) => worse.anytime)),
  ].join("\n\n");
}

function gate(): string {
  const found = Object.keys(TRUTHS).map((name) => ({ name, rate: promotionRate(name, 4000) }));
  return [
    markdownTable(
      ["The candidate is", "Promoted, %"],
      found.map(({ name, rate }) => [name, tenths(rate)]),
    ),
    worstAgainstBar(
      "the whole gate",
      found.slice(1).map(({ rate }) => rate),
      "that deserve no promotion",
    ),
  ].join("\n\n");
}

function verdicts(): string {
  const rows = correctedVerdictCoverage(4000);
  return "The corrected 90% interval covers at least " +
    `${percent(Math.min(...rows.map((row) => row.coverage)), 1)} of the time. As judged, ` +
    "with no correction, the worse candidate passes up to " +
    `${percent(Math.max(...rows.map((row) => row.falsePassAsJudged)))} of the time. ` +
    worstAgainstBar(
      "corrected verdicts",
      rows.map((row) => row.falsePass),
      "cells with the correction",
    );
}

function patterns(): string {
  const found = Object.entries(PLANTS).map(([name, plant]) => ({
    name,
    plant,
    ...patternRates(name, 2000),
  }));
  const planted = found.filter(({ plant }) => plant);
  const unplanted = found.filter(({ plant }) => !plant);
  const isMet = planted.every(({ first }) => first >= 0.9) &&
    unplanted.every(({ claimed }) => claimed <= 0.05);
  return [
    markdownTable(
      ["Planted", "Named first, %", "Any pattern claimed, %"],
      found.map((
        { name, plant, first, claimed },
      ) => [name, plant ? tenths(first) : "", tenths(claimed)]),
    ),
    "The bars of 90% named first, and 5% claimed with no cause planted, are " +
    `${bar("patterns", isMet)}.`,
  ].join("\n\n");
}

/** Gives nothing where the public results are not at hand, which leaves the published figures alone. */
function onRealData(measure: (root: string) => Promise<string>): () => Promise<string> | undefined {
  const root = Deno.env.get("PARITY_REAL_DATA");
  return () =>
    root ? measure(root) : void console.error("PARITY_REAL_DATA is not set, so a part is skipped.");
}

const sections = {
  "false-passes": falsePasses,
  patterns,
  plans,
  cost,
  "real-costs": onRealData(realCosts),
  peeking,
  breaks,
  gate,
  stages,
  "real-stages": onRealData(realStages),
  labels,
  "real-labels": onRealData(realLabels),
  verdicts,
  "real-verdicts": onRealData(realVerdicts),
};
for (const [name, measure] of Object.entries(sections)) {
  if (Deno.args.length > 0 && !Deno.args.includes(name)) continue;
  const figures = await measure();
  if (figures !== undefined) await publish("methods.md", name, figures, { write: true });
}
if (missed.length > 0) console.error(`\nBars missed: ${missed.join(", ")}.`);
Deno.exitCode = missed.length > 0 ? 1 : 0;
