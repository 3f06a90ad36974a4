import { ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, option } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { requireSystem } from "../../trials/pairing/arms.ts";
import { Labels } from "../../table/columns.ts";
import { labelColumn, pickRows } from "../../table/frame.ts";
import type { Table } from "../../table/table.ts";
import { toTrialFrame, toTrialTable } from "../../trials/check/trial_frame.ts";
import { routingColumn } from "./groups.ts";
import { applyPolicy, type RoutePolicy } from "./policy.ts";

/** Options for `routedTrials`. */
export interface RoutedOptions {
  /** The name of the mix. Default: `routed`. */
  name?: string;
  /** Return the mix's trials without those that it was made from. Default: false. */
  alone?: boolean;
}

/**
 * The trials with the routed mix added as one more system: on each case, the trials of the system
 * that the policy picks. It reads no score, so it serves for holdout trials on their way to the
 * gate. The mix reuses answers, so its rows have no `response_id`.
 *
 * ```ts
 * import { compare, readTrials, routedTrials } from "@parity-kit/parity";
 *
 * const trials = routedTrials(await readTrials("data/candidates/trials.csv"), {
 *   format: "parity-route",
 *   version: 1,
 *   on: ["request_type"],
 *   otherwise: "large",
 *   routes: [{ when: ["order_status"], use: { small: 1 } }],
 * });
 * console.log(compare(trials, { incumbent: "large", candidate: "routed" }).rows[0].result);
 * ```
 */
export function routedTrials(
  trials: Table,
  policy: RoutePolicy,
  options: RoutedOptions = {},
): Table {
  const { name = "routed", alone = false } = checkOptions("routedTrials", options, [
    "name",
    "alone",
  ]);
  const frame = toTrialFrame(trials);
  const { cases, systems } = frame;
  const present = [...new Set(systems)].map(String);
  if (present.some((system) => system.toLowerCase() === name.toLowerCase())) {
    throw new ParityError(
      "invalid_option",
      `A system is named ${quote(name)} already. Choose another with ${option("name")}.`,
      { name },
    );
  }
  const columns = policy.on.map((column) => [column, routingColumn(frame, column)] as const);
  const codeOf = new Map<string, number>();
  const chosen = new Int32Array(cases.count);
  const isAnswered = new Uint8Array(cases.count);
  const rows = Array.from({ length: alone ? 0 : frame.length }, (_, row) => row);
  const kept = rows.length;
  cases.codes.forEach((id, row) => {
    if (chosen[id] === 0) {
      const request = Object.fromEntries(
        columns.map(([column, values]) => [column, values.at(id)]),
      );
      const system = applyPolicy(policy, request, `${cases.values[id]}`);
      if (!codeOf.has(system)) {
        codeOf.set(
          system,
          systems.values.indexOf(requireSystem(present, system, "A system of the policy")),
        );
      }
      chosen[id] = codeOf.get(system)!;
    }
    // A replayed response is no new trial, and without its id nothing would show that later.
    if (systems.codes[row] !== chosen[id] || frame.lastAttempt[row] < 0) return;
    rows.push(row);
    isAnswered[id] = 1;
  });

  const mixed = pickRows(frame, rows);
  const sources = labelColumn(mixed, "system")!;
  const routedTo = sources.codes.slice().fill(0, 0, kept);
  mixed.columns.set("routed_to", new Labels("routed_to", routedTo, systems.values));
  sources.codes.fill(systems.count, kept);
  mixed.columns.set("system", new Labels("system", sources.codes, [...systems.values, name]));
  labelColumn(mixed, "response_id")?.codes.fill(0, kept);
  if (alone) mixed.columns.delete("response_id");

  const missing = chosen.filter((system, id) => system !== 0 && !isAnswered[id]).length;
  const warnings = [...frame.facts.warnings];
  if (missing > 0) {
    warnings.push(
      notice(
        "missing_trials",
        `The mix lacks ${count(missing, "case")} on which the policy's system has no trial. A ` +
          "comparison counts those as missing.",
        { missing },
      ),
    );
  }
  return toTrialTable(mixed, { ...frame.facts, warnings });
}
