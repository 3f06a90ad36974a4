import type { Random } from "../../core/random.ts";
import { mean } from "../../stats/descriptive.ts";
import { type Arm, type ByArm, byArm } from "../../trials/pairing/arms.ts";
import { eventCounts } from "../../trials/pairing/events.ts";
import { valuesIn } from "../../trials/scoring/groups.ts";
import { rangeWidth, toQualityDifference, toScore } from "../../trials/scoring/scale.ts";
import { type Contract, eventGates, planFor, scaleIn } from "../contract/contract.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import type { Development } from "../evidence/development.ts";
import { type CaseFacts, type Evidence, withNaN } from "../evidence/evidence.ts";
import { listed } from "../evidence/gather_evidence.ts";

/**
 * The truth to rehearse: an equal candidate, or one that is exactly a margin worse on every row.
 */
export type Scenario = "equal" | "margin_worse";

/**
 * Returns a function that draws one holdout's evidence from the development results. It writes into
 * the same lists each time.
 *
 * Each holdout family takes the results of a like development family, with the arms swapped on the
 * toss of a coin: that makes them equal on average and keeps their noise. Costs, and the
 * incumbent's own level, are never swapped. A worse candidate also fails whole families outright,
 * which is the loss that a small sample most easily misses. No trial is lost.
 */
export function evidenceSimulator(
  contract: Contract,
  holdout: CaseFacts,
  development: Development,
): (scenario: Scenario, random: Random) => { evidence: Evidence; identical: boolean[] } {
  const { pairs, places, evidence: { counts, scores: measured, cases } } = development;
  const source = measured!;
  const trials = holdout.bank.map((bank) => planFor(contract, bank)).map((plan) =>
    plan.variants * plan.trials
  );
  const gates = eventGates(contract).map(([gate]) => (
    { gate, events: byArm((arm) => listed(eventCounts(pairs, arm, gate).events, places)) }
  ));
  const evidence = emptyEvidence(holdout, trials, source, gates.map(({ gate }) => gate));
  const scores = evidence.scores!;
  const identical = holdout.id.map(() => false);
  const pieces = standIns(holdout, cases);
  const breakChance = breakChances(contract, holdout, development);
  const worstScore = toScore(0, scaleIn(contract));

  const copyArm = (arm: Arm, from: Arm, c: number, d: number, isBroken: boolean): void => {
    const own = scores[arm];
    const perTrial = trials[c] / counts[from].scored[d];
    own.score[c] = isBroken ? worstScore : source[from].score[d];
    if (own.acceptedTrials && own.acceptedShare) {
      own.acceptedTrials[c] = isBroken ? 0 : Math.round(source[from].acceptedTrials![d] * perTrial);
      own.acceptedShare[c] = own.acceptedTrials[c] / trials[c];
    }
    if (own.cost) own.cost[c] = source[arm].cost![d];
    if (own.reviewMinutes) own.reviewMinutes[c] = source[arm].reviewMinutes![d];
    const misses = counts[arm === "incumbent" ? arm : from].adverseMisses[d];
    evidence.counts[arm].adverseMisses[c] = holdout.adverse[c]
      ? Math.ceil(misses * perTrial - 1e-9)
      : 0;
  };

  return (scenario, random) => {
    for (const { cases: members, pool } of pieces) {
      const family = pool[Math.floor(random() * pool.length)];
      const first = Math.floor(random() * family.length);
      const [incumbent, candidate]: Arm[] = random() < 0.5
        ? ["incumbent", "candidate"]
        : ["candidate", "incumbent"];
      const luck = scenario === "equal" ? 1 : random();
      members.forEach((c, i) => {
        const d = family[(first + i) % family.length];
        copyArm("incumbent", incumbent, c, d, false);
        copyArm("candidate", candidate, c, d, luck < breakChance[c]);
        scores.incumbentAlone[c] = source.incumbentAlone[d];
        identical[c] = development.identical?.[d] === true &&
          scores.candidate.score[c] === scores.incumbent.score[c];
        for (const { gate, events } of gates) {
          evidence.blocking[gate].events[c] = events[candidate][d];
        }
      });
    }
    return { evidence, identical };
  };
}

/** Per holdout case, the chance of outright failure that costs its row exactly its margin. */
function breakChances(
  contract: Contract,
  holdout: CaseFacts,
  { evidence }: Development,
): Float64Array {
  const scale = scaleIn(contract);
  const { incumbent, candidate } = evidence.scores!;
  const quality = withNaN(incumbent.score).map((score, d) =>
    toQualityDifference((score + candidate.score[d]!) / 2 - toScore(0, scale), scale)
  );
  const measured = caseGroups(contract, evidence.cases).rows;
  const chances = new Float64Array(holdout.id.length);
  for (const { group, margin } of caseGroups(contract, holdout).rows.toReversed()) {
    const own = measured.find((row) => row.group.name === group.name && row.group.cases.length > 0);
    const level = mean(own ? valuesIn(quality, own.group) : quality);
    for (const c of group.cases) chances[c] = margin / rangeWidth(scale) / level;
  }
  return chances;
}

/** Evidence of whole trials with no event, whose scores are still to be written. */
export function emptyEvidence(
  cases: CaseFacts,
  trials: number[],
  like: ByArm<Record<"acceptedTrials" | "cost" | "reviewMinutes", unknown[] | null>>,
  gates: string[],
): Evidence {
  const zeros = (): number[] => trials.map(() => 0);
  const none = zeros();
  const knowsAcceptance = like.incumbent.acceptedTrials && like.candidate.acceptedTrials;
  return {
    cases,
    counts: byArm(() => (
      {
        scored: trials,
        outputFailures: none,
        excluded: none,
        missing: none,
        adverseMisses: zeros(),
        adverseUnknown: none,
        adverseUnchecked: none,
      }
    )),
    blocking: Object.fromEntries(
      gates.map((gate) => [gate, { events: zeros(), unknown: none, unchecked: none }]),
    ),
    otherModels: null,
    scores: {
      ...byArm((arm) => ({
        score: zeros(),
        acceptedTrials: knowsAcceptance && zeros(),
        acceptedShare: knowsAcceptance && zeros(),
        cost: like[arm].cost && zeros(),
        reviewMinutes: like[arm].reviewMinutes && zeros(),
      })),
      incumbentAlone: zeros(),
      worstDifference: null,
    },
  };
}

/**
 * Holdout cases of one family and kind, and the development families that can stand in for them.
 */
export interface StandIns {
  cases: number[];
  pool: number[][];
}

/** From the closest likeness to none. */
const LIKENESS: ((cases: CaseFacts, c: number) => string)[] = [
  (cases, c) => `${cases.bank[c]}\n${cases.condition[c]}\n${cases.adverse[c]}`,
  (cases, c) => `${cases.bank[c]}\n${cases.condition[c]}`,
  (cases, c) => cases.bank[c],
  () => "",
];

/** Matches each holdout family with the development families most like it. */
export function standIns(holdout: CaseFacts, development: CaseFacts): StandIns[] {
  const pools = LIKENESS.map((kindOf) =>
    Map.groupBy(groupByFamily(development), ([d]) => kindOf(development, d))
  );
  return groupByFamily(holdout).map((cases) => ({
    cases,
    pool: LIKENESS.map((kindOf, level) => pools[level].get(kindOf(holdout, cases[0]))).find(
      Boolean,
    )!,
  }));
}

/** A family whose cases are of several kinds counts as one family per kind. */
function groupByFamily(cases: CaseFacts): number[][] {
  return [
    ...Map.groupBy(cases.id.keys(), (c) => `${cases.family[c]}\n${LIKENESS[0](cases, c)}`).values(),
  ];
}
