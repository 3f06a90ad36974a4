import { ParityError } from "../../core/error.ts";
import { integer } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { byText } from "../../core/order.ts";
import { seededRandom, shuffled } from "../../core/random.ts";
import { requireNumber } from "../../core/options.ts";
import { sum } from "../../stats/descriptive.ts";
import type { Case } from "../plan/cases.ts";
import { RUN_LIMITS } from "../plan/run_file.ts";
import type { System } from "../systems/system.ts";
import type { Unit } from "./trial.ts";

/**
 * The wordings, family by family, in a seeded shuffle that does not depend on the order of the
 * file. Whatever part of a run gets done is then a random sample. `limit` keeps the first so many
 * cases.
 */
export function inShuffledFamilies(
  cases: readonly Case[],
  seed: string | number,
  limit?: number,
): Case[] {
  if (limit !== undefined) requireNumber(option("limit"), limit, { least: 1, whole: true });
  const families = [...Map.groupBy(cases, ({ family }) => family)].sort(([a], [b]) => byText(a, b));
  const order = shuffled(families, seededRandom(seed)).flatMap(([, members]) => members);
  const kept = new Set([...new Set(order.map(({ id }) => id))].slice(0, limit));
  return order.filter(({ id }) => kept.has(id));
}

/**
 * Systems × wordings × trials. Each system goes first in turn, so none always meets a warm cache.
 */
export function planUnits(
  systems: readonly System[],
  cases: readonly Case[],
  trialsOf: (item: Case) => number,
): Unit[] {
  requireSmallGrid(sum(cases.map(trialsOf)) * systems.length);
  const units: Unit[] = [];
  let turn = 0;
  for (const item of cases) {
    for (let trial = 1; trial <= trialsOf(item); trial++, turn++) {
      systems.forEach((_, i) =>
        units.push({ system: systems[(turn + i) % systems.length], item, trial })
      );
    }
  }
  return units;
}

function requireSmallGrid(units: number): void {
  if (units <= RUN_LIMITS.units) return;
  throw new ParityError(
    "over_limit",
    `This run has ${integer(units)} trials, and the limit is ${integer(RUN_LIMITS.units)}. Use ` +
      `fewer trials, or ${option("limit")}.`,
    { units },
  );
}
