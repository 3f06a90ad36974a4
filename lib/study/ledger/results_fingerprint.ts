import type { Evidence } from "../../gate/evidence/evidence.ts";
import { ledgerMix } from "./fingerprints.ts";

/** With fewer different per-case results than this, two honest runs could match by chance. */
const VARIED_ENOUGH = 20;

/** A hash of the per-case scores and costs that ignores ids and order, so renaming does not change it. */
export function resultsFingerprint({ scores }: Evidence): number | null {
  if (!scores) return null;
  const columns = [scores.incumbent, scores.candidate].flatMap(({ score, cost }) =>
    cost ? [score, cost] : [score]
  );
  const varied = new Set<number>();
  let [low, high] = [0, 0];
  for (let c = 0; c < columns[0].length; c++) {
    let hash = 1;
    for (const column of columns) {
      hash = ledgerMix(Math.imul(hash, 31) + Math.round((column[c] ?? -1) * 1e7 + 0.123));
    }
    if (varied.size < VARIED_ENOUGH) varied.add(hash);
    low = (low + hash) >>> 0;
    high = (high + ledgerMix(hash)) >>> 0;
  }
  return varied.size < VARIED_ENOUGH ? null : low * 2 ** 21 + (high >>> 11);
}
