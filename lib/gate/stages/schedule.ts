import { byText } from "../../core/order.ts";
import { hashText } from "../../core/random.ts";
import { MOST_STAGES, stageLevels } from "../../stats/bounds/stages.ts";
import { familyShares } from "../../stats/family_mean.ts";
import { isSameName } from "../../table/cells.ts";
import { encode } from "../../table/codes.ts";
import { familySizes } from "../../trials/scoring/groups.ts";
import { type Contract, stageCount } from "../contract/contract.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import type { CaseFacts, Facts, StageFacts } from "../evidence/evidence.ts";

/** Per holdout case, counted from 1: the stage in which it is run, and that from which it counts. */
export interface Schedule {
  run: Uint8Array;
  counted: Uint8Array;
}

/**
 * Puts the holdout's families in stages. Those of each row and bank are dealt out in turn, from the
 * largest down and otherwise at random, so that every stage is a like sample and none misses a
 * family that could decide. The first stage then takes as many more as a bank's minimum asks.
 *
 * A family with a `mandatory` case is run in the first stage, and counts only from the stage that it
 * was dealt: counted at once, such cases would dilute a loss on the others.
 */
export function planStages(
  contract: Contract,
  holdout: CaseFacts,
  { mandatory, seed }: { mandatory: readonly boolean[]; seed: string },
): Schedule {
  const stages = stageCount(contract);
  const { rows, banks } = caseGroups(contract, holdout);
  const { codes, values } = encode(holdout.family);
  const families = values.map((name) => (
    { name, lot: hashText(`${seed} ${name}`), size: 0, stratum: "", stage: 0, isMandatory: false }
  ));
  codes.forEach((code, c) => {
    families[code].size++;
    families[code].isMandatory ||= mandatory[c];
  });
  [...rows.map(({ group }) => group), ...banks].forEach(({ cases }, i) => {
    for (const code of new Set(cases.map((c) => codes[c]))) families[code].stratum += ` ${i}`;
  });

  type Family = typeof families[number];
  const byLot = (a: Family, b: Family): number => a.lot - b.lot || byText(a.name, b.name);
  for (const stratum of Map.groupBy(families, ({ stratum }) => stratum).values()) {
    stratum.sort((a, b) => b.size - a.size || byLot(a, b))
      .forEach((family, i) => family.stage = 1 + i % stages);
  }
  for (const [name, { base_tasks }] of Object.entries(contract.task_banks)) {
    const bank = banks.find((bank) => isSameName(bank.name, name));
    const inBank = Map.groupBy(base_tasks && bank ? bank.cases : [], (c) => families[codes[c]]);
    let taken = 0;
    for (const family of [...inBank.keys()].sort((a, b) => a.stage - b.stage || byLot(a, b))) {
      if (taken < base_tasks!) family.stage = 1;
      taken += inBank.get(family)!.length;
    }
  }
  return {
    run: Uint8Array.from(codes, (code) => families[code].isMandatory ? 1 : families[code].stage),
    counted: Uint8Array.from(codes, (code) => families[code].stage),
  };
}

/** The cases that have been run by the end of a stage, and their places in the holdout. */
export function casesThrough(
  holdout: CaseFacts,
  { run, counted }: Schedule,
  stage: number,
): { cases: CaseFacts; places: number[] } {
  const places = [...run.keys()].filter((c) => run[c] <= stage);
  const waiting = places.map((c) => counted[c] > stage);
  const cases = pickCases(holdout, places);
  return { cases: waiting.includes(true) ? { ...cases, waiting } : cases, places };
}

/** These cases, in this order. */
export function pickCases(cases: CaseFacts, places: readonly number[]): CaseFacts {
  const columns = Object.entries(cases).map(([name, all]) => [name, places.map((c) => all[c])]);
  return Object.fromEntries(columns);
}

/** The first stage after this one that has cases to run; `undefined` if none has. */
export function stageAfter({ run }: Schedule, stage: number): number | undefined {
  const next = run.reduce(
    (least, own) => own > stage ? Math.min(least, own) : least,
    MOST_STAGES + 1,
  );
  return next > MOST_STAGES ? undefined : next;
}

/**
 * The look that results through this stage give. Where the stages that follow have nothing to run,
 * it is the last of those, since a skipped look is safe.
 */
export function lookAt(contract: Contract, schedule: Schedule, stage: number): number {
  return (stageAfter(schedule, stage) ?? stageCount(contract) + 1) - 1;
}

/** What the rules need to know of the stages at a look. */
export function stageFacts(contract: Contract, holdout: CaseFacts, number: number): StageFacts {
  return {
    number,
    cases: holdout.id.length,
    rows: caseGroups(contract, holdout).rows.map(({ group }) => ({
      cases: group.cases.length,
      effectiveFamilies: familyShares(familySizes(group)).effectiveFamilies,
    })),
  };
}

/** The one-sided level of the bounds that can promote at this look. */
export function promotionLevel(contract: Contract, { stage }: Pick<Facts, "stage">): number {
  return stageLevels(contract.parity_gate.alpha, stageCount(contract)).at(
    (stage?.number ?? 0) - 1,
  )!;
}

/** Whether the gate can still look at more cases. */
export function isEarly(contract: Contract, { stage }: Pick<Facts, "stage">): boolean {
  return stage !== undefined && stage.number < stageCount(contract);
}
