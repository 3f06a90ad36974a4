import { ParityError, quote } from "../core/error.ts";
import { checkOptions } from "../core/options.ts";
import {
  type MonitorOptions,
  type MonitorResult,
  testProduction,
} from "../gate/monitor/monitor.ts";
import type { Receipt } from "../gate/records.ts";
import type { Table } from "../table/table.ts";
import type { ClockOptions } from "./freeze/freeze.ts";
import { replay } from "./verify/replay.ts";

/**
 * The production test: anytime-valid non-inferiority under the receipt's margins, strictly lower
 * cost unless its benefit was another, and each of its gates. The verdict is on the log as it
 * stands, so rerun it as often as you like.
 *
 * ```ts
 * import {
 *   freeze,
 *   gate,
 *   initStudy,
 *   monitor,
 *   readReceipt,
 *   readTrials,
 *   split,
 * } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * await freeze(study);
 * const { receipt } = await gate(study, `${study}/holdout.csv`);
 * if (!receipt) throw new Error("The gate needs another stage.");
 * const log = await readTrials(`${study}/holdout.csv`); // Stands for production traffic.
 * console.log(monitor(await readReceipt(receipt), log).verdict);
 * ```
 */
export function monitor(
  receipt: Receipt,
  trials: Table,
  options: MonitorOptions & ClockOptions = {},
): MonitorResult {
  const { now = new Date() } = checkOptions("monitor", options, ["live", "costCap", "now"]);
  if (receipt?.format !== "parity-receipt") {
    throw new ParityError(
      "wrong_argument",
      `Expected a receipt, but got ${quote(receipt)}. Await readReceipt.`,
    );
  }
  const { check, decision } = replay(receipt);
  if (!decision) {
    throw new ParityError(
      "receipt_not_usable",
      `That receipt earns no production test. ${check.detail}`,
    );
  }
  if (now.toISOString().slice(0, 10) > decision.expires) {
    throw new ParityError(
      "receipt_not_usable",
      `The receipt expired after ${decision.expires}, so it earns no production test. ` +
        "Decide again.",
      { expires: decision.expires },
    );
  }
  return testProduction({ ...receipt, ...decision }, trials, options);
}
