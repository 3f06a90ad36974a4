import { count, percent, series } from "../../core/format.ts";
import { type Notice, notice, option, warned } from "../../core/notice.ts";
import { requireNumber } from "../../core/options.ts";
import { seededRandom } from "../../core/random.ts";
import type { Result } from "../../core/result.ts";
import { mean, quantileInPlace } from "../../stats/descriptive.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { type Scale, toScore } from "../../trials/scoring/scale.ts";
import {
  type Contract,
  declaredBenefits,
  eventGates,
  REGRESSION_GATE,
  regressionLimit,
  scaleIn,
  stageCount,
} from "../contract/contract.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import type { Development } from "../evidence/development.ts";
import type { CaseFacts } from "../evidence/evidence.ts";
import type { Outcome } from "../rules/apply_rules.ts";
import { casesWhere, type Finding } from "../rules/rule.ts";
import { incumbentFloor } from "../rules/validity/incumbent_floor.ts";
import { scoringGaps } from "../unfit_results.ts";
import { lackingText, sizeRows, type Sizing } from "./holdout_size.ts";
import type { Scenario } from "./simulate_evidence.ts";
import { gateSimulator, type Rehearsed } from "./simulate_gate.ts";
import { PANEL_ACCURACY } from "./simulate_labels.ts";

/** How the gate came out over the runs of one scenario. All figures are shares of the runs. */
export interface RehearsalRow extends Record<Outcome, number> {
  scenario: Scenario;
  /** The verdict was pass: parity was shown, with nothing against it. */
  passed: number;
  /** Among the holds. */
  invalid: number;
  /** The mean number of cases that were run, and that people labelled. Earlier releases' rows lack them. */
  cases?: number;
  labelledCases?: number;
  /** The rule that settled each run that did not promote, most often first. */
  stoppedBy: { rule: string; share: number }[];
}

/** The result of `rehearse`. */
export interface Rehearsal extends
  Result<
    "rehearsal",
    Scale & {
      isGraded?: boolean;
      evalId: string;
      runs: number;
      seed: number;
      proxy: boolean;
      stages?: number;
    },
    { holdoutCases: number; developmentCases: number },
    RehearsalRow
  > {
  /** What to change, for each rule that often stops an equal candidate. */
  advice: { rule: string; share: number; text: string }[];
  /** The families that each parity row needs, and has. */
  sizing: Sizing;
  /** The incumbent against its floor, on the development cases themselves. */
  floor: Finding;
  /** Development cases that both systems always fail, as they would with a wrong answer key. */
  suspectCases: string[];
}

/** Options for a rehearsal. */
export interface RehearseOptions {
  /** Per scenario. Default: 1,000, and fewer for a holdout of over 500 cases. */
  runs?: number;
  /** Default: 1. */
  seed?: number;
}

const CASE_DRAWS = 500_000;

/** Simulates the whole contract on this holdout, through the real rules. */
export function rehearseContract(study: Rehearsed, options: RehearseOptions = {}): Rehearsal {
  const { contract, holdout, development } = study;
  const affordable = Math.max(20, Math.min(1000, Math.floor(CASE_DRAWS / holdout.id.length)));
  const runs = requireNumber(option("runs"), options.runs ?? affordable, {
    least: 1,
    most: 1e6,
    whole: true,
  });
  const { seed = 1 } = options;
  const simulate = gateSimulator(study);
  const regressions: number[] = [];

  const rows = (["equal", "margin_worse"] as const).map((scenario): RehearsalRow => {
    const random = seededRandom(`${seed} ${scenario}`);
    const rulings = Array.from({ length: runs }, () => {
      const { verdict, outcome, decidedBy, rules, cases, labelledCases } = simulate(
        scenario,
        random,
      );
      const { figures } = rules.find(({ name }) => name === "core_regressions")!;
      if (scenario === "equal") {
        regressions.push(Number(figures.regressions) * holdout.id.length / cases);
      }
      return { verdict, outcome, decidedBy, cases, labelledCases };
    });
    const share = (key: "verdict" | "outcome", value: string): number =>
      rulings.filter((ruling) => ruling[key] === value).length / runs;
    const stops = Map.groupBy(
      rulings.filter(({ outcome }) => outcome !== "promote"),
      (ruling) => ruling.decidedBy,
    );
    return {
      scenario,
      passed: share("verdict", "pass"),
      promote: share("outcome", "promote"),
      limited_go: share("outcome", "limited_go"),
      shadow: share("outcome", "shadow"),
      hold: share("outcome", "hold"),
      invalid: share("verdict", "invalid"),
      cases: mean(rulings.map(({ cases }) => cases)),
      labelledCases: mean(rulings.map(({ labelledCases }) => labelledCases)),
      stoppedBy: [...stops].map(([rule, { length }]) => ({ rule, share: length / runs })).sort((
        a,
        b,
      ) => b.share - a.share),
    };
  });

  const { evidence } = development;
  const sizing = sizeRows(contract, holdout, development);
  return {
    kind: "rehearsal",
    settings: {
      evalId: contract.eval_id,
      ...scaleIn(contract),
      isGraded: !development.pairs.scored.isPassFail,
      runs,
      seed,
      proxy: development.isProxy,
      stages: stageCount(contract),
    },
    denominators: { holdoutCases: holdout.id.length, developmentCases: evidence.cases.id.length },
    rows,
    advice: adviceFor(rows[0], { contract, sizing, regressions }),
    sizing,
    floor: incumbentFloor({
      contract,
      scores: evidence.scores!,
      groups: caseGroups(contract, evidence.cases),
    }),
    suspectCases: suspectCases(contract, development),
    ...warned(unmeasured(contract, holdout, development)),
  };
}

function suspectCases(contract: Contract, { evidence }: Development): string[] {
  const { cases, counts, scores } = evidence;
  const worst = toScore(0, scaleIn(contract));
  return casesWhere(evidence, (d) =>
    cases.bank[d] !== "frontier" &&
    ARMS.every((arm) =>
      scores![arm].score[d] === worst || counts[arm].adverseMisses[d] === counts[arm].scored[d]
    ))
    .map((d) => cases.id[d]).sort();
}

/** What the rehearsal had to assume, because development did not measure it. */
function unmeasured(
  contract: Contract,
  holdout: CaseFacts,
  { pairs, evidence, identical }: Development,
): Notice[] {
  const has = (column: string): boolean => pairs.scored.frame.columns.has(column);
  const untried = [...new Set(holdout.bank)].filter((bank) => !evidence.cases.bank.includes(bank));
  const thin = evidence.counts.candidate.missing.filter((missing) => missing > 0).length;
  return [
    ...eventGates(contract).map(([gate]) =>
      !has(gate) &&
      notice(
        "assumed_in_rehearsal",
        `The development results have no ${gate} column, so the rehearsal assumes no such event.`,
        { gate },
      )
    ),
    holdout.adverse.includes(true) &&
    !(has("adverse_found") && evidence.cases.adverse.includes(true)) &&
    notice(
      "assumed_in_rehearsal",
      "The development results check no adverse case, so the rehearsal assumes no miss.",
    ),
    ...scoringGaps(contract, pairs).map((gap) =>
      notice("unfit_results", `Before the freeze: ${gap}.`)
    ),
    ...untried.map((bank) =>
      notice(
        "assumed_in_rehearsal",
        `The development results have no ${bank} case, so other banks stand in for it.`,
        { bank },
      )
    ),
    Boolean(contract.scoring.source) && !identical &&
    notice(
      "assumed_in_rehearsal",
      "The development results have no answers, so the rehearsal assumes that all differ.",
    ),
    contract.scoring.source === "panel" &&
    notice(
      "assumed_in_rehearsal",
      `The rehearsal assumes a panel that is right on ${
        percent(PANEL_ACCURACY)
      } of the cases, and guesses on the rest.`,
    ),
    thin > 0 &&
    notice(
      "assumed_in_rehearsal",
      `${count(thin, "development case")} had fewer trials than the plan, so the holdout ` +
        "may be quieter than rehearsed.",
      { thin },
    ),
  ].filter((warning) => warning !== false);
}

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
      text: `The ${rule} rule stops an equal candidate ${percent(share)} of the time: ` +
        `${remedy(rule, context)}.`,
    }
  ));
}

function remedy(rule: string, { contract, sizing, regressions }: Context): string {
  const short = sizing.rows.filter((row) => row.lacking > 0);
  switch (rule) {
    case "core_regressions":
      return `systems this noisy regress on some cases by luck. Raise ${REGRESSION_GATE} from ` +
        `${regressionLimit(contract)} to ` +
        `${Math.ceil(quantileInPlace(Float64Array.from(regressions), 0.95))}, or drop it ` +
        "and rely on the margin";
    case "parity":
    case "futility":
    case "segment":
    case "no_inferior_row": {
      const additions = short.map((row) => `${lackingText(row)} to ${row.name}`);
      return short.length > 0
        ? `add ${series(additions)}, or widen the margin`
        : "more cases or a wider margin would raise its chances";
    }
    case "benefit":
      return declaredBenefits(contract).length === 0
        ? "with no benefit declared, such as a saving, the best outcome is shadow"
        : "the development results do not clearly show a declared benefit. Check them with " +
          "parity cost";
    case "incumbent_floor":
      return "the incumbent is too near its floor, or under it. Mend the task or its answer " +
        "keys, or set the floor that so hard a task deserves" +
        (contract.scoring.source
          ? ". Its level comes from a sample, which counts against it: a larger graders.human_review.sample helps"
          : "");
    case "incumbent_adverse":
    case "adverse_misses":
      return "these systems miss seeded findings in development. Mend them, or the matcher, first";
    case "blocking_events":
      return "these systems have blocking events in development. Mend the cause first";
    case "grader_calibrated":
      return "check the grader against people's labels, and name the table as " +
        "graders.model_rubric.calibration";
    default:
      return "the holdout does not have what the contract declares";
  }
}
