import { type LabelDesign, lotOf } from "../../judges/labels/label_plan.ts";
import { LEVEL_SAMPLE } from "../../trials/answers.ts";
import type { Contract } from "../contract/contract.ts";
import { caseGroups } from "../contract/parity_rows.ts";
import type { CaseFacts } from "../evidence/evidence.ts";
import type { Schedule } from "./schedule.ts";

/** The cases whose labels correct a panel, unless the contract says otherwise. */
export const PANEL_SAMPLE = 200;

/** Per case: a person must see its answers, and it is run in the first stage. */
export function mandatoryCases(holdout: CaseFacts, needReview: readonly boolean[] = []): boolean[] {
  return holdout.adverse.map((isAdverse, c) => isAdverse || needReview[c] === true);
}

/** Per case: whether people compare its answers if they differ. Under a panel, that is a sample. */
export function drawnCases(contract: Contract, holdout: CaseFacts, seed: string): boolean[] {
  const { source } = contract.scoring;
  if (source !== "panel") return holdout.id.map(() => source === "labels");
  const lots = Float64Array.from(holdout.id, (id) => lotOf(id, seed));
  const drawn = holdout.id.map(() => false);
  const draw = (cases: Iterable<number>, size: number): void => {
    for (const c of [...cases].sort((a, b) => lots[a] - lots[b]).slice(0, size)) drawn[c] = true;
  };
  draw(lots.keys(), contract.graders.human_review.panel_sample ?? PANEL_SAMPLE);

  // A small bank needs labels for its veto. One in a parity row keeps the odds of the row's other cases.
  const { rows, banks } = caseGroups(contract, holdout);
  const inRows = new Set(rows.flatMap(({ group }) => [...group.cases]));
  for (const { cases } of banks) if (!cases.some((c) => inRows.has(c))) draw(cases, LEVEL_SAMPLE);
  return drawn;
}

/** Per case: the cases whose level one sample stands for. A segment's cost is decided on its own. */
export function levelStratumOf(contract: Contract, holdout: CaseFacts): string[] {
  const { rows, banks } = caseGroups(contract, holdout);
  const strata = holdout.id.map(() => "out of scope");
  for (const { name, cases } of banks) for (const c of cases) strata[c] = `bank ${name}`;
  for (const c of rows.find(({ isSegment }) => isSegment)?.group.cases ?? []) {
    strata[c] = `segment of ${strata[c]}`;
  }
  return strata;
}

/**
 * What people label on a holdout. All of it follows from the freeze. Where the results bring their
 * own scores, it is only the mandatory reviews.
 */
export function holdoutDesign(
  contract: Contract,
  holdout: CaseFacts,
  { schedule, needReview, seed }: { schedule: Schedule; needReview: boolean[]; seed: string },
): LabelDesign {
  const { scoring: { source }, graders: { human_review: review } } = contract;
  const mandatory = source ? mandatoryCases(holdout, needReview) : needReview;
  const drawn = drawnCases(contract, holdout, seed);
  const strata = levelStratumOf(contract, holdout);
  const placeOf = new Map(holdout.id.map((id, c) => [id, c]));
  return {
    question: review.question ?? "accept",
    sample: source ? review.sample ?? LEVEL_SAMPLE : 0,
    seed,
    roleOf(id) {
      const c = placeOf.get(id)!;
      // A case that is run before its turn is no random draw, so it is labelled and in no sample.
      const isOutOfTurn = Boolean(source) && schedule.run[c] < schedule.counted[c];
      return {
        stratum: strata[c],
        stage: schedule.run[c],
        isMandatory: mandatory[c] || isOutOfTurn,
        isDrawn: drawn[c],
      };
    },
  };
}
