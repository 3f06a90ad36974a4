import { hashJson, sha256 } from "../../io/hash.ts";
import type { Grading } from "../grading/grading.ts";
import type { Case } from "../plan/cases.ts";
import type { Plan } from "../plan/plan.ts";
import type { System } from "../systems/system.ts";

/** The hash of a system's prompt, as a contract's `prompt_hash` has it. */
export function hashPrompt({ prompt }: System): string | undefined {
  return prompt === undefined ? undefined : sha256(prompt);
}

/** The prompts and settings of a command. Templates stay unfilled, and cases are only hashed. */
export function takeSnapshot(
  { spec }: Plan,
  parts: { systems: readonly System[]; cases: readonly Case[]; grading?: Grading },
): object {
  const { systems, cases, grading } = parts;
  const described = systems.map((system) => {
    const { name, identity, schema, spec: { price, cost_per_call } } = system;
    return [name, { ...identity, schema, promptHash: hashPrompt(system), price, cost_per_call }];
  });
  const checks = grading?.checks.map((
    { name, spec: { graders: _, ...spec }, identity },
  ) => [name, { ...spec, function: undefined, ...Object(identity) }]);
  return {
    systems: Object.fromEntries(described),
    cases: { wordings: cases.length, hash: hashJson(cases.map(({ fields }) => fields)) },
    seed: spec.seed,
    ...grading && {
      checks: Object.fromEntries(checks!),
      corrections: spec.corrections.length,
      score: spec.score,
      criteriaHash: grading.criteriaHash,
      scorerHash: grading.scorerHash,
    },
  };
}
