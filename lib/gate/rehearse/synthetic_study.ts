import { type Random, randomNormal, seededRandom } from "../../core/random.ts";
import { type Arm, ARMS, type ByArm } from "../../trials/pairing/arms.ts";

/** Made-up cases of one kind. */
export interface Stratum extends ByArm<number> {
  /** The case columns that they share, such as bank and condition. */
  columns: Record<string, string | boolean>;
  development: number;
  holdout: number;
}

/** A made-up study: pass/fail trials whose pass rate in each stratum and arm is known. */
export interface SyntheticSpec {
  seed: number | string;
  systems: ByArm<string>;
  strata: Stratum[];
  variants: number;
  trials: number;
  /** Cases per family, taken in turn. Default: one. */
  familySizes?: number[];
  /** Further columns of a trial, or of several attempts at it. */
  detail?(
    trial: { arm: Arm; passed: boolean; adverse: boolean; random: Random },
  ): object | object[];
}

type Row = Record<string, unknown>;

/** Cases, development trials and holdout trials, for examples, tests and simulations. */
export function syntheticStudy(
  spec: SyntheticSpec,
): Record<"cases" | "development" | "holdout", Row[]> {
  const random = seededRandom(spec.seed);
  const study: Record<"cases" | "development" | "holdout", Row[]> = {
    cases: [],
    development: [],
    holdout: [],
  };
  const sizes = spec.familySizes ?? [1];
  let families = 0;
  for (const partition of ["development", "holdout"] as const) {
    for (const stratum of spec.strata) {
      for (let made = 0; made < stratum[partition];) {
        const size = Math.min(sizes[families++ % sizes.length], stratum[partition] - made);
        const familyEase = random();
        for (let member = 0; member < size; member++, made++) {
          const case_id = `case-${String(study.cases.length + 1).padStart(4, "0")}`;
          const family = spec.familySizes &&
            { family: `family-${String(families).padStart(4, "0")}` };
          const columns = { case_id, ...family, ...stratum.columns };
          study.cases.push({ ...columns, partition });
          const ease = random() < 0.7 ? familyEase : random();
          const trials = caseTrials(spec, stratum, ease, random);
          study[partition].push(
            ...trials.map((trial) => ({
              ...partition === "holdout" ? { case_id } : columns,
              ...trial,
            })),
          );
        }
      }
    }
  }
  return study;
}

/** A positive amount with this median, as costs and times vary. */
export function around(median: number, random: Random, digits = 5): number {
  return Number((median * Math.exp(0.3 * randomNormal(random))).toFixed(digits));
}

/**
 * Most failures fall on hard cases, and most cases that are hard for one system are hard for both.
 */
function caseTrials(spec: SyntheticSpec, stratum: Stratum, ease: number, random: Random): Row[] {
  const rows: Row[] = [];
  for (const arm of ARMS) {
    const failRate = 1 - stratum[arm];
    const hardShare = Math.min(0.95, 1.25 * failRate);
    const ownEase = random() < 0.9 ? ease : random();
    for (let variant = 1; variant <= spec.variants; variant++) {
      const isHard = (random() < 0.95 ? ownEase : random()) < hardShare;
      const chanceToFail = isHard ? 0.85 * failRate / hardShare : 0.15 * failRate / (1 - hardShare);
      for (let trial = 1; trial <= spec.trials; trial++) {
        const passed = random() >= chanceToFail;
        const row = {
          system: spec.systems[arm],
          ...spec.variants > 1 && { variant },
          trial,
          score: Number(passed),
        };
        const attempts =
          spec.detail?.({ arm, passed, adverse: stratum.columns.adverse === true, random }) ?? {};
        rows.push(...[attempts].flat().map((attempt) => ({ ...row, ...attempt })));
      }
    }
  }
  return rows;
}
