import type { CaseFacts } from "../evidence/evidence.ts";

/** Holdout cases of one family and kind, and the development families that can stand in for them. */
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
    Map.groupBy(familiesOf(development), ([d]) => kindOf(development, d))
  );
  return familiesOf(holdout).map((cases) => ({
    cases,
    pool: LIKENESS.map((kindOf, level) => pools[level].get(kindOf(holdout, cases[0]))).find(
      Boolean,
    )!,
  }));
}

/** A family whose cases are of several kinds counts as one family per kind. */
function familiesOf(cases: CaseFacts): number[][] {
  return [
    ...Map.groupBy(cases.id.keys(), (c) => `${cases.family[c]}\n${LIKENESS[0](cases, c)}`).values(),
  ];
}
