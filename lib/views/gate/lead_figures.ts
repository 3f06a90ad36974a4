/** Which of a receipt's figures stand for it, on its first screen and in History alike. */

import { canVeto } from "../../analysis/compare/overall_result.ts";
import type { TestedRow } from "../../gate/evidence/measure.ts";
import type { GateResult } from "../../results/receipt.ts";
import { difference, type Interval, type Unit } from "../scores.ts";

/** What is read of a tested row. A saved report may lack any of it. */
interface Row {
  result: string | null;
  isSegment: boolean;
  mayHideLoss: boolean;
  margin: number | null;
  passesAtMargin: number | null;
}

/** What is read of a benefit's test. */
interface Benefit extends Interval {
  name: string | null;
  result: string | null;
  estimate: number | null;
  ceiling?: number | null;
}

/** What is read of a decision. */
interface Decided<Tested extends Row = Row> {
  verdict: string | null;
  outcome: string | null;
  decidedBy: string | null;
  parity: Tested[];
  otherBanks: (Tested & { name: string | null })[];
  cost: Interval & { ratio: number | null } | null;
  rules: { name: string | null; figures: { benefits?: unknown } }[];
}

/** The candidate's cost per accepted task over the incumbent's. */
export interface StatedCost extends Interval {
  ratio: number;
  /** The receipt claims this saving. */
  isClaimed: boolean;
}

/** Whether the outcome lets the candidate replace the incumbent anywhere. */
export function makesClaim({ outcome }: Pick<Decided, "outcome">): boolean {
  return outcome === "promote" || outcome === "limited_go";
}

/** Whether a receipt is known to hold no longer. */
export function hasLapsed({ isExpired, superseded }: GateResult): boolean {
  return Boolean(isExpired || superseded);
}

/** Whether a row's bounds both lie on the worse side. */
export function isShownWorse({ lower, upper }: Interval, { lowerIsBetter }: Unit): boolean {
  return lowerIsBetter ? (lower ?? 0) > 0 : (upper ?? 0) < 0;
}

/** Whether the bound that decides reads otherwise than the row's own worse bound. */
export function isCautious({ lower, upper, worstCaseBound }: TestedRow, unit: Unit): boolean {
  return difference(worstCaseBound, unit) !== difference(unit.lowerIsBetter ? upper : lower, unit);
}

/** Invalid evidence shows no row, and a run that was stopped for harm shows none as passing. */
export function shownRows<Tested extends Row>(
  { verdict, decidedBy }: Pick<Decided, "verdict" | "decidedBy">,
  rows: readonly Tested[],
): Tested[] {
  if (verdict === "invalid") return [];
  return rows.filter(({ result }) => decidedBy !== "early_stop" || result !== "non_inferior");
}

/** The segment of a limited go; else the row that lost; else the one nearest to its margin. */
export function leadRow<Tested extends Row>(decision: Decided<Tested>): Tested | undefined {
  const parity = shownRows(decision, decision.parity);
  if (decision.outcome === "limited_go") return parity.find(({ isSegment }) => isSegment);
  const vetoes = shownRows(decision, decision.otherBanks).filter(({ name }) => canVeto(`${name}`));
  const watched = [...parity, ...vetoes];
  const marginsNeeded = (row: Row): number => (row.passesAtMargin ?? 1e9) / (row.margin ?? 1);
  return [
    watched.filter(({ result }) => result === "inferior"),
    watched.filter(({ mayHideLoss }) => mayHideLoss),
    parity.filter(({ result }) => result !== "non_inferior"),
    parity,
  ].flatMap((rows) => rows.toSorted((a, b) => marginsNeeded(b) - marginsNeeded(a))).at(0);
}

/** A share saved, as the ratio of what is left. */
export function savingAsRatio(
  { estimate, lower, upper, ceiling = null }: Benefit,
): Interval & { ratio: number | null; ceiling: number | null } {
  const left = (share: number | null): number | null => share === null ? null : 1 - share;
  return { ratio: left(estimate), lower: left(upper), upper: left(lower), ceiling };
}

/**
 * The cost on the cases that the outcome speaks for, with the bounds that the benefit was tested
 * with. Where quality is not shown to hold, only a higher cost is stated.
 */
export function statedCost(decision: Decided): StatedCost | null {
  const isLimited = decision.outcome === "limited_go";
  const rule = decision.rules.find(({ name }) => name === (isLimited ? "segment" : "benefit"));
  const saving = (rule?.figures.benefits as Benefit[] | undefined)
    ?.find(({ name }) => name === "lower_accepted_task_cost");
  const cost = saving ? savingAsRatio(saving) : isLimited ? null : decision.cost;
  if (decision.verdict === "invalid" || cost?.ratio == null) return null;
  if (decision.verdict !== "pass" && !isLimited && cost.ratio <= 1) return null;
  return {
    ratio: cost.ratio,
    lower: cost.lower,
    upper: cost.upper,
    isClaimed: makesClaim(decision) && saving?.result === "shown",
  };
}
