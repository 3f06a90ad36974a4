import type { Gain, Measured } from "../../choose/route/measure.ts";
import type { Objective } from "../../choose/route/objectives.ts";
import type { RouteResult, RouteRow } from "../../choose/route/route.ts";
import { dollars, percent, plain, series } from "../../core/format.ts";
import type { Tone } from "../../results/report.ts";
import { wordScale } from "../rank/choice.ts";
import { exactAmount, shownSide, type Unit } from "../scores.ts";

/** A simpler way to answer requests, which the router is held against. */
export interface Rival extends Measured {
  /** For a table: `Random mix`, or `small alone`. */
  name: string;
  /** For a sentence, with its systems named. */
  phrase: string;
  /** The router's quality less its own. */
  gain: Gain;
  beatsRouter: boolean;
}

/** One objective's router, as every sentence, table and figure tells it. */
export interface RouterSummary extends RouteRow {
  name: string;
  /** It sends every request to the incumbent. */
  keepsIncumbent: boolean;
  isCheaper: boolean;
  /** Its calls are cheaper, but fail so often that an accepted task may not be. */
  isSavingLost: boolean;
  tone: Tone;
  /** Those that differ from the router, from the incumbent and from each other. */
  rivals: Rival[];
}

/** The routers in the order of their objectives, and the one to lead with. */
export interface RouteSummary {
  unit: Unit;
  routers: RouterSummary[];
  /** The cheapest that is good news, or else the first. */
  lead: RouterSummary;
}

/** What each objective came to. */
export function routeSummary({ rows, settings }: RouteResult): RouteSummary {
  const unit = wordScale(settings);
  const routers = rows.map((row): RouterSummary => {
    const isCheaper = row.costRatioUpper !== null && row.costRatioUpper < 1;
    const isSavingLost = isCheaper && row.acceptedCostRatio !== null &&
      (row.acceptedCostRatioUpper ?? Infinity) >= 1;
    const isBad = row.result === "inferior" || row.checks.length > 0;
    const isGood = row.result === "non_inferior" && isCheaper && !isSavingLost;
    return {
      ...row,
      name: objectiveName(row, unit),
      keepsIncumbent: soleSystem(row) === settings.incumbent,
      isCheaper,
      isSavingLost,
      tone: isBad ? "bad" : isGood ? "good" : "open",
      rivals: rivals(row, settings.incumbent, unit),
    };
  });
  const good = routers.filter(({ tone }) => tone === "good");
  const [lead = routers[0]] = good.sort((a, b) => a.costPerCall - b.costPerCall);
  return { unit, routers, lead };
}

/** The system that answers every request; `undefined` for a true mix. */
export function soleSystem({ shares }: Pick<Measured, "shares">): string | undefined {
  return shares.length === 1 ? shares[0].system : undefined;
}

/** `53% small and 47% medium`, or just `small`. */
export function sharesText(mix: Pick<Measured, "shares">): string {
  return soleSystem(mix) ??
    series(mix.shares.map(({ system, share }) => `${percent(share)} ${system}`), 4);
}

function objectiveName({ objective, target }: Objective, unit: Unit): string {
  if (objective === "saving") return `save ${plain(target * 100)}%`;
  return objective === "budget"
    ? `${dollars(target)} a call`
    : `within ${exactAmount(target, unit)}`;
}

function rivals(row: RouteRow, incumbent: string, unit: Unit): Rival[] {
  const told = new Set([incumbent, soleSystem(row)]);
  const mixes = [[row.randomMix, row.gainOverRandom], [
    row.bestSingle,
    row.gainOverSingle,
  ]] as const;
  return mixes.flatMap(([mix, gain]) => {
    if (!mix || !gain) return [];
    const system = soleSystem(mix);
    if (system !== undefined && told.has(system)) return [];
    told.add(system);
    const alone = system && `${system} alone`;
    return {
      ...mix,
      name: alone ?? "Random mix",
      phrase: alone ?? `a random mix of equal cost (${sharesText(mix)})`,
      gain,
      beatsRouter: shownSide(gain, unit) === "worse",
    };
  });
}
