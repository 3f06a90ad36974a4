import { adverseMisses } from "./harm/adverse_misses.ts";
import { blockingEvents } from "./harm/blocking_events.ts";
import { coreRegressions } from "./harm/core_regressions.ts";
import { earlyStop } from "./harm/early_stop.ts";
import { noInferiorRow } from "./harm/no_inferior_row.ts";
import { benefit } from "./promotion/benefit.ts";
import { earlyPass } from "./promotion/early_pass.ts";
import { futility } from "./promotion/futility.ts";
import { parity } from "./promotion/parity.ts";
import { segment } from "./promotion/segment.ts";
import type { Finding, RuleInput, ScoredInput, Stage } from "./rule.ts";
import { adverseMeasured } from "./validity/adverse_measured.ts";
import { blockingMeasured } from "./validity/blocking_measured.ts";
import { exclusions } from "./validity/exclusions.ts";
import { frozenModels } from "./validity/frozen_models.ts";
import { graderCalibrated } from "./validity/grader_calibrated.ts";
import { holdoutUnused } from "./validity/holdout_unused.ts";
import { incumbentAdverse } from "./validity/incumbent_adverse.ts";
import { incumbentFloor } from "./validity/incumbent_floor.ts";

/** A line of the table of rules. */
export type Rule =
  & {
    /** As a receipt lists it. */
    name: string;
    stage: Stage;
    /** It describes traffic as well as a holdout, so `monitor` applies it too. */
    onTraffic?: true;
    /** A gate in one stage does not have it. */
    inStages?: true;
  }
  & (
    | { check(input: RuleInput): Finding }
    /** It reads scores, which an invalid run withholds. */
    | { checkScores(input: ScoredInput): Finding }
  );

/**
 * Every rule of the gate, in the order in which a failure decides. A change here raises `METHOD`.
 */
export const RULES: readonly Rule[] = [
  { name: "holdout_unused", stage: "validity", check: holdoutUnused },
  { name: "exclusions", stage: "validity", check: exclusions, onTraffic: true },
  { name: "frozen_models", stage: "validity", check: frozenModels, onTraffic: true },
  { name: "adverse_measured", stage: "validity", check: adverseMeasured, onTraffic: true },
  { name: "blocking_measured", stage: "validity", check: blockingMeasured, onTraffic: true },
  { name: "grader_calibrated", stage: "validity", check: graderCalibrated },
  { name: "incumbent_floor", stage: "validity", checkScores: incumbentFloor, onTraffic: true },
  { name: "incumbent_adverse", stage: "validity", check: incumbentAdverse, onTraffic: true },
  { name: "early_stop", stage: "harm", check: earlyStop },
  { name: "blocking_events", stage: "harm", check: blockingEvents, onTraffic: true },
  { name: "adverse_misses", stage: "harm", check: adverseMisses, onTraffic: true },
  { name: "core_regressions", stage: "harm", checkScores: coreRegressions, onTraffic: true },
  { name: "no_inferior_row", stage: "harm", checkScores: noInferiorRow },
  { name: "parity", stage: "promotion", checkScores: parity },
  { name: "benefit", stage: "promotion", checkScores: benefit },
  { name: "segment", stage: "promotion", checkScores: segment },
  { name: "early_pass", stage: "promotion", checkScores: earlyPass, inStages: true },
  { name: "futility", stage: "promotion", checkScores: futility, inStages: true },
];
