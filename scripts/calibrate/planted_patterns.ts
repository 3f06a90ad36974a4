import { isDeepStrictEqual } from "node:util";
import { lossPatterns, type PatternRow } from "../../lib/analysis/patterns/loss_patterns.ts";
import { type Random, seededRandom } from "../../lib/core/random.ts";
import { trialsFrom } from "../../lib/trials/trials_from.ts";
/** Studies of a classifier with tools and checks, in which one cause of losses may be planted. */

/** What each plant must be named as. `diffuse` loses as many cases, at random. */
export const PLANTS: Record<string, Partial<PatternRow> | null> = {
  check: { type: "check", name: "cites_policy" },
  slice: { type: "slice", name: "request_type", value: "type-3" },
  tool: { type: "tool", name: "look_up_order", value: "less" },
  confusion: { type: "answer", answers: { from: "refund", to: "billing" } },
  diffuse: null,
  none: null,
};

const LABELS = ["refund", "billing", "shipping", "account", "bug", "other"];
const CHECKS = ["cites_policy", "is_polite", "has_order_id", "is_short"];
const TOOLS = ["look_up_order", "search_docs", "escalate"];
/** The share of the cases that a plant strikes: about one of the six types or labels, by half. */
const STRUCK = 1 / 12;

/** Both systems pass about 88% of the cases, and disagree on about 10% by luck. */
export function plantedTrials(plant: string, cases: number, random: Random): object[] {
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  return Array.from({ length: cases }, (_, c) => {
    const expected = pick(LABELS);
    const type = `type-${Math.floor(random() * 6)}`;
    const language = pick(["en", "de", "fr", "ja"]);
    const passRate = random() < 0.85 ? 0.98 : 0.3;
    const needsOrder = random() < 0.8;
    const isOpenToPlant =
      { slice: type === "type-3", confusion: expected === "refund", tool: needsOrder }[plant];
    const isStruck = plant !== "none" && isOpenToPlant !== false &&
      random() < (plant === "slice" || plant === "confusion" ? 6 * STRUCK : STRUCK);
    return ["incumbent", "candidate"].map((system) => {
      const strikes = (cause: string): boolean =>
        isStruck && system === "candidate" && plant === cause;
      const passes = random() < passRate && !strikes(plant);
      const wrong = strikes("confusion")
        ? "billing"
        : pick(LABELS.filter((label) => label !== expected));
      const calls = (tool: string): boolean =>
        tool === "look_up_order"
          ? needsOrder && !strikes("tool") && random() < 0.98
          : random() < 0.3;
      const holds = (check: string): boolean =>
        !(check === "cites_policy" && strikes("check")) && random() < 0.98;
      const isTimedOut = random() < 0.005;
      return {
        case_id: `c${c}`,
        system,
        request_type: type,
        language,
        status: isTimedOut ? "timeout" : "ok",
        score: isTimedOut ? null : Number(passes),
        output: passes ? expected : wrong,
        tools_called: TOOLS.filter(calls).join(",") || "none",
        ...Object.fromEntries(CHECKS.map((check) => [`check.${check}`, holds(check)])),
      };
    });
  }).flat();
}

/** The shares of studies in which the plant is named first, and in which any pattern is claimed. */
export function patternRates(plant: string, runs: number): { first: number; claimed: number } {
  const wanted = Object.entries(PLANTS[plant] ?? {});
  let first = 0;
  let claimed = 0;
  for (let run = 0; run < runs; run++) {
    const trials = trialsFrom(plantedTrials(plant, 300, seededRandom(`${plant} ${run}`)));
    const [top] = lossPatterns(trials, { evidence: true }).rows;
    if (!top?.survives) continue;
    claimed++;
    if (wanted.every(([key, value]) => isDeepStrictEqual(Object(top)[key], value))) first++;
  }
  return { first: first / runs, claimed: claimed / runs };
}
