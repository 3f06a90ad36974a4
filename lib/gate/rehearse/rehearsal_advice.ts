import { count, percent, series } from "../../core/format.ts";
import { quantileInPlace } from "../../stats/descriptive.ts";
import {
  type Contract,
  declaredBenefits,
  REGRESSION_GATE,
  regressionLimit,
} from "../contract/contract.ts";
import type { Sizing } from "./holdout_size.ts";
import type { Rehearsal, RehearsalRow } from "./rehearse.ts";

/** A rule that stops an equal candidate this often is worth a change. */
const OFTEN = 0.1;

interface Context {
  contract: Contract;
  sizing: Sizing;
  /** The core regressions of an equal candidate, in each run. */
  regressions: number[];
}

/** What to change, for each rule that often stops an equal candidate. */
export function adviceFor(equal: RehearsalRow, context: Context): Rehearsal["advice"] {
  return equal.stoppedBy.filter(({ share }) => share >= OFTEN).map(({ rule, share }) => (
    {
      rule,
      share,
      text: `The ${rule} rule stops it ${percent(share)} of the time: ${remedy(rule, context)}.`,
    }
  ));
}

function remedy(rule: string, { contract, sizing, regressions }: Context): string {
  const short = sizing.rows.filter((row) => row.lacking > 0);
  switch (rule) {
    case "core_regressions":
      return `systems this noisy regress on some cases by luck. Raise ${REGRESSION_GATE} from ` +
        `${regressionLimit(contract)} to ${
          Math.ceil(quantileInPlace(Float64Array.from(regressions), 0.95))
        }, ` +
        "or drop it and rely on the margin";
    case "parity":
    case "segment":
    case "no_inferior_row":
      return short.length > 0
        ? `add ${
          series(short.map((row) => `${count(row.lacking, "family", "families")} to ${row.name}`))
        }, or widen the margin`
        : "more families or a wider margin would raise its chances";
    case "benefit":
      return declaredBenefits(contract).length === 0
        ? "with no benefit declared, the best outcome is shadow"
        : "the development results do not clearly show a declared benefit. Check them with parity cost";
    case "incumbent_floor":
      return "the incumbent is too near its floor, or under it. Mend the task or its answer keys, or set the floor that so hard a task deserves";
    case "incumbent_adverse":
    case "adverse_misses":
      return "these systems miss seeded findings in development. Mend them, or the matcher, first";
    case "blocking_events":
      return "these systems have blocking events in development. Mend the cause first";
    case "grader_calibrated":
      return "check the grader against people's labels, and name the table as graders.model_rubric.calibration";
    default:
      return "the holdout does not have what the contract declares";
  }
}
