import { seededRandom, shuffled } from "../../core/random.ts";
import { fixedWord } from "../../table/cells.ts";
import type { Contract } from "../contract/contract.ts";
import type { Development } from "../evidence/development.ts";
import type { CaseFacts } from "../evidence/evidence.ts";
import { sizeRows } from "./holdout_size.ts";

/**
 * The holdout that the declared counts stand for, before any of its cases is written. Each bank
 * repeats its development cases, so that it has their conditions and their sizes of family.
 */
export function plannedHoldout(contract: Contract, { evidence }: Development): CaseFacts {
  const known = evidence.cases;
  const families = Map.groupBy(known.id.keys(), (d) => known.family[d]).values();
  const byFamily = shuffled(families, seededRandom("planned holdout")).flat();
  const cases = Object.entries(contract.task_banks).flatMap(([name, plan]) => {
    const bank = fixedWord(name);
    const models = byFamily.filter((d) => fixedWord(known.bank[d]) === bank);
    return Array.from({ length: plan.base_tasks ?? 0 }, (_, i) => {
      if (models.length === 0) {
        return { bank, family: `${bank} ${i}`, condition: null, request_type: null };
      }
      const d = models[i % models.length];
      return {
        bank: known.bank[d],
        family: `${Math.floor(i / models.length)} ${known.family[d]}`,
        condition: known.condition[d],
        request_type: known.request_type[d],
      };
    });
  });
  return {
    id: cases.map((_, i) => `${i}`),
    family: cases.map(({ family }) => family),
    bank: cases.map(({ bank }) => bank),
    condition: cases.map(({ condition }) => condition),
    request_type: cases.map(({ request_type }) => request_type),
    adverse: cases.map(() => false),
  };
}

/** Past this many cases, a size in proportion to the development set's is not checked again. */
const MOST_CHECKED = 200_000;

/** The core cases with which the planned holdout has what every parity row needs. */
export function coreCasesNeeded(contract: Contract, development: Development): number {
  const scaledToNeed = (base_tasks: number): number => {
    const planned = {
      ...contract,
      task_banks: { core: { ...contract.task_banks.core, base_tasks } },
    };
    const { rows } = sizeRows(planned, plannedHoldout(planned, development), development);
    const sizes = rows.map((row) => base_tasks * row.needed / row.effectiveFamilies);
    return Math.ceil(Math.max(...sizes) - 1e-6);
  };
  const { bank } = development.evidence.cases;
  let cases = scaledToNeed(bank.filter((name) => name === "core").length || 1);
  while (cases <= MOST_CHECKED) {
    const needed = scaledToNeed(cases);
    if (needed <= cases) break;
    cases = needed;
  }
  return cases;
}
