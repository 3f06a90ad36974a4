import { ParityError, quote } from "../../core/error.ts";
import { notice } from "../../core/notice.ts";
import type { Contender } from "../../choose/screen/screening.ts";
import { mean } from "../../stats/descriptive.ts";
import type { Case } from "../plan/cases.ts";
import { loadSystems, type Plan } from "../plan/plan.ts";
import { loadSystem } from "../systems/load_system.ts";
import { namesEffort } from "../systems/model/unsent.ts";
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

  await requireDistinctEfforts(listed, cases[0]);
  const contenders: Contender[] = [];
  for (const system of listed) {
    const { name, spec } = system;
    const others: System[] = [];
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
      others.push(await loadSystem(other, { ...spec, reasoning }, plan));
    }
    const distinct = await distinctEfforts(system, others, { item: cases[0], plan });
    for (const other of distinct) systems.set(other.name, other);
    const efforts = distinct.map((other) => other.name);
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

/** Of the efforts that are sent alike, keeps the system's own, or else the one sent as written. */
async function distinctEfforts(
  own: System,
  others: readonly System[],
  { item, plan }: { item: Case; plan: Plan },
): Promise<System[]> {
  const all = [own, ...others];
  const bodies = await Promise.all(all.map((system) => system.requestBody?.(item)));
  return others.filter((other) => {
    const body = bodies[all.indexOf(other)];
    if (body === undefined) return true;
    const alike = all.filter((_, i) => bodies[i] === body);
    const kept = alike.find((one) => one === own || namesEffort(body, one.spec.reasoning!)) ??
      alike[0];
    if (kept === other) return true;
    const text = `Left out ${other.name}, which would be sent just as ${kept.name} is.`;
    plan.warnings.push(notice("same_effort", text, { name: other.name, sameAs: kept.name }));
    return false;
  });
}

/** Refuses two systems that differ only in efforts which are sent alike. */
async function requireDistinctEfforts(systems: readonly System[], item: Case): Promise<void> {
  const seen = new Map<string, System>();
  for (const system of systems) {
    const body = await system.requestBody?.(item);
    if (body === undefined) continue;
    const key = JSON.stringify([{ ...system.identity, reasoning: null }, body]);
    const twin = seen.get(key);
    if (twin && twin.spec.reasoning !== system.spec.reasoning) {
      throw new ParityError(
        "invalid_settings",
        `${quote(twin.name)} and ${quote(system.name)} differ only in reasoning, and the ` +
          "model is sent the same for both. Keep one.",
        { names: [twin.name, system.name] },
      );
    }
    seen.set(key, system);
  }
}
