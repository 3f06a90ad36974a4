import { ParityError } from "../../core/error.ts";
import { spell } from "../../core/notice.ts";
import { sum } from "../../stats/descriptive.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { requireMargin, requireRange } from "../../trials/scoring/scale.ts";
import {
  type Contract,
  declaredBenefits,
  REGRESSION_GATE,
  regressionLimit,
  ROLES,
  scaleIn,
  systemNames,
} from "./contract.ts";
import type { DraftContract } from "./draft_contract.ts";

/** A rehearsal needs only the terms that move a result, not who or what is named. */
export type Purpose = "freeze" | "rehearse";

/**
 * The draft as a contract, or an error that lists everything still to fill in or correct. `found`
 * is what the caller has to add to that list.
 */
export function requireComplete(
  draft: DraftContract,
  name: string,
  purpose: Purpose = "freeze",
  found: readonly string[] = [],
): Contract {
  const problems = [...found, ...blanks(draft, purpose), ...conflicts(draft)];
  if (problems.length === 0) return draft as Contract;
  throw notReadyError(name, problems);
}

/** The refusal of a contract, with all that is still to do in it. */
export function notReadyError(name: string, problems: readonly string[]): ParityError {
  return new ParityError(
    "invalid_settings",
    [`${name} is not ready. Still to do:`, ...problems].join("\n  - "),
    { name },
  );
}

function blanks(draft: DraftContract, purpose: Purpose): string[] {
  const { parity_gate: gate, evidence_custody: custody, graders, signoff } = draft;
  const isSigned = ROLES.some((role) => signoff[role]);
  const needed: [value: unknown, key: string, meaning: string][] = [
    [draft.eval_id, "eval_id", "a name for this study"],
    [draft.decision, "decision", "what it decides, in a sentence"],
    // A run file's systems are identified when they are loaded.
    ...ARMS.filter(() => !draft.run).map((
      arm,
    ): typeof needed[number] => [
      draft.systems[arm].model,
      `systems.${arm}.model`,
      "the exact model id",
    ]),
    [custody.cases, "evidence_custody.cases", "the file of cases, each with its partition"],
    [custody.holdout_custodian, "evidence_custody.holdout_custodian", "who keeps the holdout"],
    [gate.margin, "parity_gate.margin", "how much worse the candidate may be, such as 0.05"],
    [
      gate.incumbent_floor,
      "parity_gate.incumbent_floor",
      "the incumbent's worst acceptable mean on core",
    ],
    [
      gate.development_results ?? gate.sd,
      "parity_gate.development_results",
      "trials to size the holdout from (or sd)",
    ],
    [
      graders.model_rubric ? graders.model_rubric.model : true,
      "graders.model_rubric.model",
      "the grader's model id",
    ],
    ...declaredBenefits(draft).map(([benefit, delta]): typeof needed[number] => [
      delta,
      `benefit_gate.minimum_meaningful_delta.${benefit}`,
      benefit === "frontier_gain"
        ? "the least gain, in score units"
        : "the least saving, such as 0.2",
    ]),
    ...ROLES.filter(() => isSigned).map((role): typeof needed[number] => [
      signoff[role]?.public_key ?? null,
      `signoff.${role}.public_key`,
      "from parity sign --new-key; a receipt has both signers or neither",
    ]),
  ];
  const isNeeded = (key: string): boolean =>
    purpose === "freeze" || !/^(decision|systems|signoff)|custodian/.test(key);
  return needed.filter(([value, key]) => value === null && isNeeded(key)).map(([, key, meaning]) =>
    `fill in ${key}: ${meaning}`
  );
}

function conflicts(draft: DraftContract): string[] {
  const { parity_gate: gate, scoring } = draft;
  const { question, sample, panel_sample } = draft.graders.human_review;
  const [low, high] = scoring.range;
  const names = systemNames(draft);
  const isOutside = (score: number | null): boolean =>
    score !== null && (score < low || score > high);
  const margins = [gate.margin, gate.segment?.margin, ...gate.rows?.map((row) => row.margin) ?? []];
  const traffic = sum(Object.values(draft.request_types).map((type) => type.share));
  return [
    problemWith("scoring.range", () => requireRange(scoring.range)),
    ...margins.map((margin) =>
      margin && problemWith("parity_gate", () => requireMargin(margin, scaleIn(draft)))
    ),
    names.incumbent.toLowerCase() === names.candidate.toLowerCase() &&
    "give the two systems different names",
    isOutside(gate.incumbent_floor) &&
    `put parity_gate.incumbent_floor within scoring.range, ${low} to ${high}`,
    isOutside(scoring.accept_at) && `put scoring.accept_at within scoring.range, ${low} to ${high}`,
    gate.development_results && gate.sd &&
    "keep one of parity_gate.development_results and parity_gate.sd",
    scoring.source &&
    (scoring.lower_is_better || `${scoring.range}` !== "0,1" || scoring.accept_at !== null) &&
    "remove scoring.range, lower_is_better and accept_at: labels score from 0 to 1",
    (scoring.source === "panel" || (scoring.source && question === "preference")) &&
    regressionLimit(draft) !== undefined &&
    `remove ${REGRESSION_GATE}: it needs every answer that differs to be accepted or rejected`,
    !scoring.source && (question ?? sample ?? gate.development_labels) &&
    "set scoring.source to labels or panel, or the keys about labels do nothing",
    scoring.source !== "panel" && panel_sample &&
    "set scoring.source to panel, or remove panel_sample",
    traffic > 1.005 &&
    `make the shares of request_types add up to at most 1, not ${traffic.toFixed(2)}`,
    ...declaredBenefits(draft).map(([benefit, delta]) =>
      benefit !== "frontier_gain" && delta! >= 1 &&
      `write the delta of ${benefit} as a share below 1, such as 0.2`
    ),
  ].filter((problem) => typeof problem === "string");
}

function problemWith(key: string, check: () => unknown): string | false {
  try {
    check();
    return false;
  } catch (error) {
    return `correct ${key}. ${spell(error as ParityError, "contract")}`;
  }
}
