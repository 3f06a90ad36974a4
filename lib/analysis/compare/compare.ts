import { warned } from "../../core/notice.ts";
import { checkOptions } from "../../core/options.ts";
import { orNull, type Result } from "../../core/result.ts";
import { pairedT } from "../../stats/bounds/paired_t.ts";
import { mean } from "../../stats/descriptive.ts";
import type { Table } from "../../table/table.ts";
import { type Arm, ARMS, byArm } from "../../trials/pairing/arms.ts";
import { otherModelWarnings } from "../../trials/pairing/other_models.ts";
import type { ArmCases, Pairs } from "../../trials/pairing/pairs.ts";
import { isJudged } from "../../trials/pairing/scoring_flaw.ts";
import { type Group, totalIn, valuesIn } from "../../trials/scoring/groups.ts";
import {
  rangeWidth,
  requireMargin,
  toScore,
  toScoreBounds,
  toScoreDifference,
} from "../../trials/scoring/scale.ts";
import { caseMedians } from "../../trials/scoring/tally.ts";
import {
  ANALYSIS_OPTIONS,
  type PairOptions,
  type PairSettings,
  pairTrials,
  type RowCounts,
  rowCounts,
} from "../settings.ts";
import { type CaseRow, caseRow, worstCases } from "./case_rows.ts";
import {
  familiesToSettle,
  type ParityResult,
  type ParityTest,
  testParity,
  type TestSettings,
} from "./non_inferiority.ts";
import { decidingRows, type Overall, overallResult } from "./overall_result.ts";
import { measureReliability, type ReliabilityRow } from "./reliability.ts";
import { type Slice, worstSlice } from "./worst_slice.ts";

/** Options for `compare`. */
export interface CompareOptions extends PairOptions {
  /** How much worse the candidate may be, in score units. Default: 5% of the range. */
  margin?: number;
}

/** What became of one arm's trials. Output failures are among the scored. */
export interface TrialCounts {
  attempted: number;
  scored: number;
  outputFailures: number;
  excluded: number;
  missing: number;
}

/** One bank, or one value of the `by` column. */
export interface CompareRow extends ParityTest {
  name: string;
  /** Over the paired cases. */
  incumbentMean: number | null;
  candidateMean: number | null;
  /** The difference if each case were scored by its median trial. It decides nothing. */
  medianDifference: number | null;
  /** The textbook bounds, which treat cases as independent. They decide nothing. */
  pairedTLower: number | null;
  pairedTUpper: number | null;
  /** For an inconclusive row: about how many families in all would settle it. */
  familiesToSettle: number | null;
  /** Paired cases on which the candidate did better, worse and the same. */
  won: number;
  lost: number;
  tied: number;
  /** Wordings left out of both arms, because one had no scored trial. */
  droppedVariants: number;
  incumbentTrials: TrialCounts;
  candidateTrials: TrialCounts;
}

/** The result of `compare`. */
export interface CompareResult
  extends Result<"compare", PairSettings & TestSettings, RowCounts, CompareRow> {
  /** Always true: only the gate decides. */
  exploratory: true;
  /** What the rows add up to: core decides, and any bank but frontier can show it inferior. */
  overall: Overall<ParityResult>;
  /** The ten cases that lost most. */
  largestLosses: CaseRow[];
  /** pass^k and flips, for each arm and row. */
  reliability: ReliabilityRow[];
  /** Picked after looking, so it is a lead and no finding. */
  worstSlice: Slice | null;
}

const LISTED_LOSSES = 10;

/** Means of the same scores in another order can differ by rounding. */
const TIE = 1e-12;

/**
 * Is the candidate within the margin of the incumbent? One row per bank, each with the paired
 * difference, its bounds and its denominators. Holdout rows are left out.
 *
 * ```ts
 * import { compare, readTrials } from "@parity-kit/parity";
 *
 * const trials = await readTrials("data/support-triage/development.csv");
 * const { rows } = compare(trials, { incumbent: "large", candidate: "small", margin: 0.05 });
 * console.log(rows[0].name, rows[0].result);
 * ```
 */
export function compare(trials: Table, options: CompareOptions = {}): CompareResult {
  options = checkOptions("compare", options, ANALYSIS_OPTIONS);
  const { pairs, settings: pairSettings } = pairTrials(trials, options);
  const { scored, systems, groups } = pairs;
  const settings = {
    ...pairSettings,
    margin: requireMargin(options.margin, scored.scale),
    asJudged: isJudged(trials),
  };
  const medianDifference = medianDifferences(pairs);
  const rows = groups.map((group) => compareRow(pairs, group, settings, medianDifference));
  return {
    kind: "compare",
    exploratory: true,
    settings,
    denominators: rowCounts(scored),
    overall: overallResult(rows, decidingRows(rows.map(({ name }) => name), settings.by)),
    rows,
    largestLosses: worstCases(pairs, LISTED_LOSSES)
      .filter((c) => pairs.difference[c] < -TIE)
      .map((c) => caseRow(pairs, c)),
    reliability: ARMS.flatMap((arm) => measureReliability(scored, systems[arm], groups)),
    worstSlice: worstSlice(pairs),
    ...warned([...scored.frame.warnings, ...otherModelWarnings(pairs.otherModels, systems)]),
  };
}

/** Adds up one arm's per-case counts. */
function trialCounts(
  arm: ArmCases,
  group: Group,
): TrialCounts {
  const attempted = totalIn(arm.attempted, group);
  const scored = totalIn(arm.scored, group);
  return {
    attempted,
    scored,
    outputFailures: totalIn(arm.outputFailures, group),
    excluded: attempted - scored,
    missing: totalIn(arm.missing, group),
  };
}

function compareRow(
  pairs: Pairs,
  group: Group,
  settings: CompareResult["settings"],
  medianDifference: Float64Array,
): CompareRow {
  const tested = testParity(pairs, group, settings);
  const { test } = tested;
  const differences = valuesIn(pairs.difference, group);
  const textbook = toScoreBounds(pairedT(differences, settings.alpha), settings);
  const meanOf = (arm: Arm): number | null =>
    orNull(toScore(mean(valuesIn(pairs[arm].quality, group)), settings));
  let won = 0;
  let lost = 0;
  for (let i = 0; i < differences.length; i++) {
    if (differences[i] > TIE) won++;
    else if (differences[i] < -TIE) lost++;
  }
  const margin = settings.margin / rangeWidth(settings);
  const needsFamilies = test.result === "inconclusive" && test.reason === null;
  return {
    name: group.name,
    incumbentMean: meanOf("incumbent"),
    candidateMean: meanOf("candidate"),
    ...test,
    medianDifference: orNull(toScoreDifference(mean(valuesIn(medianDifference, group)), settings)),
    pairedTLower: orNull(textbook.lower),
    pairedTUpper: orNull(textbook.upper),
    familiesToSettle: needsFamilies ? familiesToSettle(tested, { ...settings, margin }) : null,
    won,
    lost,
    tied: differences.length - won - lost,
    droppedVariants: totalIn(pairs.droppedVariants, group),
    incumbentTrials: trialCounts(pairs.incumbent, group),
    candidateTrials: trialCounts(pairs.candidate, group),
  };
}

/** Per case, the difference between the arms' median trials. */
function medianDifferences({ scored, systems, tallies, difference }: Pairs): Float64Array {
  if (scored.layout.isFlat && ARMS.every((arm) => tallies[arm].mostRepeats === 1)) {
    return difference;
  }
  const { incumbent, candidate } = byArm((arm) => caseMedians(scored, systems[arm]));
  for (let c = 0; c < candidate.length; c++) candidate[c] -= incumbent[c];
  return candidate;
}
