import { ParityError } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { requireNumber } from "../../core/options.ts";
import { stageLevels } from "../../stats/bounds/stages.ts";
import { cheapestDesign, type Design } from "../../stats/sizing/cheapest_design.ts";
import type { VarianceRow } from "../variance/paired_variance.ts";
import type { Goal } from "./plan.ts";

/** What a holdout costs to make and run, in dollars. */
export interface DesignOptions {
  /** To write and check one case. Default: 0. */
  caseCost?: number;
  /** To write and check one wording. Default: 0. */
  variantCost?: number;
  /** To run and grade one trial in both systems. The cheapest mix needs it. */
  trialCost?: number;
}

/** The cheapest mix for one row. */
export interface DesignRow extends Design {
  name: string;
  /** Counts that stay as in development, because nothing there measured what they would change. */
  unchanged: ("variants" | "repeats")[];
}

/** The cheapest mix of cases, wordings and repeats for each development row. */
export function designRows(
  rows: readonly VarianceRow[],
  options: DesignOptions & { goal: Goal; span: number },
): DesignRow[] {
  const { caseCost, variantCost, trialCost, goal, span } = options;
  if ([caseCost, variantCost, trialCost].every((cost) => cost === undefined)) return [];
  if (rows.length === 0 || trialCost === undefined) {
    throw new ParityError(
      "missing_option",
      "The cheapest mix needs development results, which show where the noise comes from, " +
        `and ${option("trialCost")}, the dollars for one trial in both systems.`,
    );
  }
  const costs = {
    case: requireNumber(option("caseCost"), caseCost ?? 0, { least: 0 }),
    variant: requireNumber(option("variantCost"), variantCost ?? 0, { least: 0 }),
    pairedTrial: requireNumber(option("trialCost"), trialCost, { least: 0 }),
  };
  const alpha = stageLevels(goal.alpha, goal.stages ?? 1).at(-1)!;
  const plan = { ...goal, alpha, power: goal.power ** (1 / goal.rows) };
  const inQuality = (part: number | null): number | null => part === null ? null : part / span ** 2;
  return rows.filter((row) => row.families >= 2).map((row) => {
    const { family, case: ofCase, variant, trial } = row.components;
    const noise = {
      ...row,
      casesPerFamily: row.cases / row.families,
      variantsPerCase: row.variantsPerCase!,
      trialsPerVariant: row.trialsPerVariant!,
      components: {
        family: inQuality(family),
        case: inQuality(ofCase),
        variant: inQuality(variant),
        trial: inQuality(trial),
      },
    };
    const unchanged: DesignRow["unchanged"] = [];
    if (variant === null) unchanged.push("variants");
    if (trial === null) unchanged.push("repeats");
    return { name: row.name, ...cheapestDesign(noise, plan, costs), unchanged };
  });
}
