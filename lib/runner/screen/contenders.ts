import { ParityError, quote } from "../../core/error.ts";
import type { Contender } from "../../choose/screen/screening.ts";
import { mean } from "../../stats/descriptive.ts";
import type { Case } from "../plan/cases.ts";
import { loadSystems, type Plan } from "../plan/plan.ts";
import { loadSystem } from "../systems/load_system.ts";
import type { System } from "../systems/system.ts";

/** Prices are estimated on this many cases. */
const SAMPLE = 50;

/** Everything that a screening may try. */
export interface Contenders {
  /** By name, with proposed prompts and other efforts, which are named `NAME@EFFORT`. */
  systems: Map<string, System>;
  listed: Contender[];
  /** A system's likely dollars a call, from list prices; NaN if unknown. */
  listCost(name: string, outputTokens?: number): number;
}

/**
 * The run file's systems as contenders, but for the incumbent if that is what they are measured
 * against.
 */
export async function loadContenders(
  plan: Plan,
  cases: readonly Case[],
  options: { incumbent?: string; systems?: readonly string[]; proposed: readonly System[] },
): Promise<Contenders> {
  const { incumbent } = options;
  const names = options.systems &&
    [...options.systems, ...incumbent === undefined ? [] : [incumbent]];
  const listed = await loadSystems(plan, names);
  const systems = new Map([...listed, ...options.proposed].map((system) => [system.name, system]));
  const listCost = (name: string, outputTokens?: number): number =>
    mean(
      cases.slice(0, SAMPLE).map((item) => systems.get(name)!.estimate(item, outputTokens) ?? NaN),
    );

  const contenders: Contender[] = [];
  for (const { name, spec } of listed) {
    const efforts: string[] = [];
    for (const reasoning of new Set(spec.recorded ? [] : spec.efforts)) {
      if (reasoning === spec.reasoning) continue;
      const other = `${name}@${reasoning}`;
      if (systems.has(other)) {
        throw new ParityError(
          "invalid_settings",
          `${quote(other)} is a system, and an effort of ${name}. Keep one.`,
          { other, name },
        );
      }
      systems.set(other, await loadSystem(other, { ...spec, reasoning }, plan));
      efforts.push(other);
    }
    // The incumbent at another effort may be the best candidate of all.
    const [first, ...rest] = name === incumbent ? efforts : [name, ...efforts];
    if (first !== undefined) {
      contenders.push({ name: first, efforts: rest, leastCost: listCost(first, 0) });
    }
  }
  if (contenders.length + options.proposed.length === 0) {
    throw new ParityError(
      "invalid_settings",
      "There is nothing to screen. Add candidates under systems.",
    );
  }
  return { systems, listed: contenders, listCost };
}
