import type { MissRateResult } from "../../analysis/size/miss_rate.ts";
import type { SensitivityRow, SizeResult, SizeRow } from "../../analysis/size/size_holdout.ts";
import { count, dollars, integer, percent, plain, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { rollup } from "../../core/order.ts";
import { amount, leftOutNotes, marginAbove } from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

/** With fewer development families than this, the prior is a large part of the planned noise. */
const FEW_FAMILIES = 15;

/** A holdout's size in words. */
export function wordSize(result: SizeResult): Wording {
  const { rows, settings, designs, missRate } = result;
  const sizes = rows.length === 1
    ? count(rows[0].families, "family", "families") +
      (settings.rows > 1 ? ` in each of ${settings.rows} rows` : "")
    : series(
      rows.map((row, i) => `${integer(row.families)}${i === 0 ? " families" : ""} for ${row.name}`),
      4,
    );
  const assumed = settings.difference === 0
    ? "an equal candidate"
    : `a candidate that differs by ${plain(settings.difference)}`;
  const everyRow = settings.rows > 1 ? "every row " : "";
  return {
    title: "Holdout size",
    headline: `The holdout needs ${sizes}, for ${assumed} to pass ${everyRow}` +
      `${percent(settings.power)} of the time at a margin of ${plain(settings.margin)}.`,
    tone: "plain",
    findings: [
      whyTextbookDiffers(result),
      ...settings.holdout === null
        ? []
        : rows.slice(0, 6).map((row) => whatHoldoutShows(row, result)),
      ...missRate ? missRateSentences(missRate) : [],
    ],
    tables: sizeTables(result),
    notes: [
      ...sentences(
        thinDevelopment(rows),
        ...rows.filter((row) => row.reason).slice(0, 3).map((row) => `${row.name}: ${row.reason}.`),
        designs.length > 0 &&
          "The cheapest mix is advice: the parts of the noise are noisy themselves.",
        designs.some((design) => design.unchanged.length > 0) &&
          "Wordings or repeats that development never varied stay as they were.",
        designs.length === 0 && settings.source === "development" &&
          "For the cheapest mix of cases, wordings and repeats, give " +
            `${option("trialCost")} and ${option("caseCost")}.`,
        rows.length > 1 && rows.some((row) => row.name === "core") &&
          "A gate asks for parity on core alone unless its contract lists more rows; " +
            "parity rehearse sizes exactly those.",
        settings.proxy && "The noise is a proxy, from systems that stand in for those to be gated.",
        "A family is one independent case, with any near-duplicates of it.",
      ),
      ...leftOutNotes(result.denominators),
    ],
    method: [
      "The size is that of the score test, for the least favourable scores with the planned " +
      "variance. From development results, that variance is the uncentred mean square of family " +
      "differences, plus half a family of total disagreement. Every row must pass, so each of K " +
      "rows is sized for the K-th root of the power. Simulated power runs the kit's own bound on " +
      "seeded holdouts of that size.",
    ],
  };
}

/** A bound on the miss rate in words. */
export function wordMissRate(result: MissRateResult): Wording {
  const [headline, ...findings] = missRateSentences(result);
  const notes = ["The bound is exact (Clopper-Pearson), and takes the cases to be independent."];
  return {
    title: "Adverse cases",
    headline,
    tone: "plain",
    findings,
    tables: [],
    notes,
    method: [],
  };
}

function missRateSentences({ rows, settings }: MissRateResult): string[] {
  const confidence = `with ${plain(100 * (1 - settings.alpha))}% confidence`;
  return rows.map(({ cases, upper, wanted }) => {
    const evidence = `${count(cases, "adverse case")} and no miss`;
    return wanted === null
      ? `${evidence} put the miss rate below ${percent(upper, 1)}, ${confidence}.`
      : `To put the miss rate below ${plain(100 * wanted)}% ${confidence} takes ${evidence}.`;
  });
}

function thinDevelopment(rows: readonly SizeRow[]): string | undefined {
  const thin = rows.filter((row) => (row.developmentFamilies ?? Infinity) < FEW_FAMILIES);
  if (thin.length === 0) return undefined;
  const names = series(thin.map((row) => row.name));
  return `With under ${FEW_FAMILIES} development families, ${names} ` +
    `${thin.length > 1 ? "are" : "is"} sized mostly from a prior guess. Run more cases first.`;
}

function whyTextbookDiffers({ rows, settings }: SizeResult): string {
  const reasons = sentences(
    "assumes smooth scores with a known SD",
    rows.some((row) => row.cases > row.families) && "counts near-duplicates as independent",
    settings.rows > 1 && "sizes each row alone",
  );
  const pairs = series(rows.map((row) => integer(row.textbookPairs)), 4);
  return `The textbook formula says ${pairs} pairs: it ` +
    `${series(reasons)}, while a test that can be trusted must also rule out rare total failures ` +
    "that a small sample never meets.";
}

function whatHoldoutShows(row: SizeRow, { rows, settings }: SizeResult): string {
  const opening = rows.length > 1 ? `On ${row.name}, a` : "A";
  const holdout = `${opening} holdout of ${integer(settings.holdout)} families`;
  if (row.smallestMargin === null) return `${holdout} is too small to show any margin.`;
  const margin = marginAbove(row.smallestMargin, settings);
  return `${holdout} can show a margin of ${margin}, and none smaller.`;
}

function sizeTables({ rows, settings, sensitivity, designs }: SizeResult): TableView[] {
  const isGiven = settings.source === "sd";
  const name = { Row: rows.length > 1 && ((row: { name: string }) => row.name) };
  const labels = { sd: "SD", margin: "Margin", power: "Power" };
  const change = ({ input, value, families }: SensitivityRow): string =>
    `${input === "power" ? percent(value) : plain(value, 3)} → ` +
    (families === null ? "none" : integer(families));
  const changes = rollup(
    sensitivity,
    (row) => `${row.input} ${row.name}`,
    (steps) => ({ ...steps[0], steps }),
  );
  return [
    ...tableView("Recommended size", rows, {
      Row: (row) => row.name,
      Families: (row) => integer(row.families),
      Cases: !isGiven && ((row) => integer(row.cases)),
      Textbook: (row) => integer(row.textbookPairs),
      "Planned SD": (row) => amount(row.sd, settings),
      "Power": (row) => percent(row.power),
      [isGiven ? "Simulated: pass/fail" : "Simulated"]: (row) => percent(row.simulatedPower),
      "Simulated: smooth": isGiven && ((row) => percent(row.simulatedPowerSmooth)),
      "Smallest margin": settings.holdout !== null && rows.length > 6 &&
        ((row) => amount(row.smallestMargin, settings)),
    }),
    ...tableView("Families needed if one input were otherwise", changes, {
      ...name,
      Input: (row) => labels[row.input],
      "Value → families": (row) => row.steps.map(change).join(",  "),
    }, { isDetail: true }),
    ...tableView("Cheapest mix", designs, {
      ...name,
      Families: (row) => integer(row.families),
      Cases: (row) => integer(row.cases),
      Wordings: (row) => integer(row.variants),
      Repeats: (row) => integer(row.repeats),
      Trials: (row) => integer(row.trials),
      Cost: (row) => dollars(row.dollars),
    }),
  ];
}
