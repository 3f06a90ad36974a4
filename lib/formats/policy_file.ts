import { z } from "zod";
import { sum } from "../stats/descriptive.ts";
import { routeKey, type RoutePolicy } from "../choose/route/policy.ts";
import { readYaml } from "../io/yaml.ts";

const SHARES = z.record(z.string(), z.number().min(0).max(1)).refine(
  (use) => Math.abs(sum(Object.values(use)) - 1) <= 0.001,
  "has shares that do not add up to 1.",
);

const POLICY = z.strictObject({
  format: z.literal("parity-route"),
  version: z.literal(1),
  on: z.array(z.string()).min(1),
  otherwise: z.string(),
  routes: z.array(z.strictObject({ when: z.array(z.string()), use: SHARES })),
}).superRefine(({ on, routes }, context) => {
  const seen = new Set<string>();
  routes.forEach(({ when }, i) => {
    const message = when.length !== on.length
      ? `needs one value for each of ${on.join(", ")}.`
      : seen.has(routeKey(when)) && "repeats an earlier route. Keep one.";
    if (message) context.addIssue({ code: "custom", path: ["routes", i, "when"], message });
    seen.add(routeKey(when));
  });
});

/**
 * Reads and checks a routing policy.
 *
 * ```ts
 * import { applyPolicy, readPolicy } from "@parity-kit/parity";
 *
 * const path = await Deno.makeTempFile({ suffix: ".json" });
 * const routes = [{ when: ["order_status"], use: { small: 1 } }];
 * const saved = { format: "parity-route", version: 1, on: ["request_type"], otherwise: "large" };
 * await Deno.writeTextFile(path, JSON.stringify({ ...saved, routes }));
 * console.log(applyPolicy(await readPolicy(path), { request_type: "refund" }, "17")); // large
 * ```
 */
export function readPolicy(path: string): Promise<RoutePolicy> {
  return readYaml(path, POLICY);
}

/**
 * A policy as JSON, with a line for each route so that two versions compare well.
 *
 * ```ts
 * import { loadPrices, policyJson, priceTrials, readTrials, route } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/candidates/trials.csv");
 * const prices = await loadPrices({ priceFile: "data/candidates/prices.yaml" });
 * const { rows } = route(priceTrials(trials, prices), { incumbent: "large" });
 * console.log(policyJson(rows[0].policy));
 * ```
 */
export function policyJson({ routes, ...rest }: RoutePolicy): string {
  const fields = Object.entries(rest).map(([key, value]) =>
    `  "${key}": ${JSON.stringify(value)},\n`
  );
  const lines = routes.map((route) => `    ${JSON.stringify(route)}`);
  return `{\n${fields.join("")}  "routes": [\n${lines.join(",\n")}\n  ]\n}\n`;
}
