import { ParityError, quote } from "../../core/error.ts";
import { hashText } from "../../core/random.ts";

/** Which system answers which requests. It is plain JSON. */
export interface RoutePolicy {
  /** Tells this file from other JSON. */
  format: "parity-route";
  /** The version of the format. */
  version: 1;
  /** The fields of a request that it looks at. */
  on: string[];
  /** The system for a request that no route matches: the incumbent. */
  otherwise: string;
  /** `when` has a value for each of `on`, and `use` the share of those requests for each system. */
  routes: { when: string[]; use: Record<string, number> }[];
}

const indexes = new WeakMap<RoutePolicy, Map<string, [string, number][]>>();

/**
 * The system that answers a request. Where a route is split between systems, `key` decides, so that
 * one key always gets the same system: give the id of the request or of its conversation.
 *
 * ```ts
 * import { applyPolicy, type RoutePolicy } from "@parity-kit/parity";
 *
 * const policy: RoutePolicy = {
 *   format: "parity-route",
 *   version: 1,
 *   on: ["request_type"],
 *   otherwise: "large",
 *   routes: [{ when: ["order_status"], use: { small: 1 } }],
 * };
 * console.log(applyPolicy(policy, { request_type: "order_status" }, "ticket-17")); // small
 * ```
 */
export function applyPolicy(
  policy: RoutePolicy,
  request: Readonly<Record<string, unknown>>,
  key: string | number,
): string {
  if (typeof key !== "string" && typeof key !== "number") {
    throw new ParityError(
      "invalid_option",
      `applyPolicy needs the request's id as its key, but got ${quote(key)}.`,
      { key },
    );
  }
  if (!indexes.has(policy)) {
    const routes = policy.routes.map(({ when, use }) =>
      [routeKey(when), Object.entries(use)] as const
    );
    indexes.set(policy, new Map(routes));
  }
  const shares = indexes.get(policy)!.get(routeKey(policy.on.map((name) => request[name])));
  if (!shares) return policy.otherwise;
  let draw = hashText(`route ${key}`) / 2 ** 32;
  return (shares.find(([, share]) => (draw -= share) < 0) ?? shares.at(-1)!)[0];
}

/** Values match whatever their letter case, and the spaces around them. */
export function routeKey(values: readonly unknown[]): string {
  return JSON.stringify(values.map((value) => `${value ?? ""}`.trim().toLowerCase()));
}
