import { SAMPLE_SCORER } from "../../lib/study/init/sample_study.ts";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import {
  around,
  type Stratum,
  type SyntheticSpec,
  syntheticStudy,
} from "../../lib/gate/rehearse/synthetic_study.ts";

const SYSTEMS = { incumbent: "large", candidate: "small" };

function stratum(
  columns: Stratum["columns"],
  sizes: [number, number],
  rates: [number, number],
): Stratum {
  return {
    columns,
    development: sizes[0],
    holdout: sizes[1],
    incumbent: rates[0],
    candidate: rates[1],
  };
}

const cheaper: SyntheticSpec["detail"] = ({ arm, random }) => ({
  cost_usd: around(arm === "incumbent" ? 0.012 : 0.004, random, 4),
});

/** Every column that the kit reads: cost in its parts, retries, failures, fallback and review. */
const inFull: SyntheticSpec["detail"] = ({ arm, passed, adverse, random }) => {
  const isLarge = arm === "incumbent";
  const fellBack = !isLarge && random() < 0.01;
  const trial = {
    attempt: 1,
    status: !passed && !adverse && random() < 0.1 ? "truncated" : "ok",
    recovered: Number(passed && random() < (isLarge ? 0.02 : 0.05)),
    adverse_found: adverse ? 1 : "",
    severe_policy_misses: 0,
    cost_model: around(isLarge || fellBack ? 0.046 : 0.009, random, 4),
    cost_tool: around(0.004, random, 4),
    cost_retrieval: 0.002,
    cost_grader: 0.003,
    review_minutes: passed ? 0 : around(0.3, random, 2),
    latency_ms: around(isLarge ? 4200 : 1700, random, 0),
    model_used: isLarge || fellBack ? "large-2026-08" : "small-2026-11",
  };
  if (random() > 0.02) return trial;
  const blanks = Object.fromEntries(Object.keys(trial).map((name) => [name, ""]));
  return [{
    ...blanks,
    attempt: 1,
    score: "",
    status: "timeout",
    cost_model: trial.cost_model,
    latency_ms: 30_000,
  }, { ...trial, attempt: 2 }];
};

/** The cheap model needs three times the review. */
const reviewHeavy: SyntheticSpec["detail"] = ({ arm, random }) => ({
  cost_model: around(arm === "incumbent" ? 0.06 : 0.01, random, 4),
  review_minutes: around(arm === "incumbent" ? 0.1 : 0.3, random, 2),
  severe_policy_misses: 0,
});

function contract(name: string, decision: string, terms: string): string {
  return `# A synthetic example: its systems, cases and results are made up.
eval_id: ${name}
decision: ${decision}

systems:
  incumbent: { name: large, model: large-2026-08 }
  candidate: { name: small, model: small-2026-11${
    name === "support-triage" ? ", fallback: 0.02" : ""
  } }

evidence_custody:
  cases: cases.csv
  holdout_custodian: custodian@example.com

frozen_files: [scorer.ts]

${terms}

benefit_gate:
  require_one_of: [lower_accepted_task_cost]
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 }
`;
}

function gateTerms(margin: number, more = ""): string {
  return `parity_gate:\n  margin: ${margin}\n  development_results: development.csv\n  incumbent_floor: 0.85${more}`;
}

const THREE_TRIALS = "task_banks:\n  core: { trials_each: 3 }\n\n";

const STUDIES: Record<
  string,
  { decision: string; terms: string; spec: Omit<SyntheticSpec, "systems"> }
> = {
  "support-triage": {
    decision: "Replace the large model for support tickets",
    terms: `request_types:
  billing: { share: 0.55 }
  shipping: { share: 0.35 }
  legal: { share: 0.1, in_scope: false }

scoring: { review_rate: 40 }

task_banks:
  core: { base_tasks: 200, variants_each: 2, trials_each: 3 }
  edge: { base_tasks: 40, variants_each: 2, trials_each: 3 }

${gateTerms(0.05, "\n  adverse_cases: 25")}

blocking_gates:
  severe_policy_misses: 0

production_test: { cost_cap: 0.6 }`,
    spec: {
      seed: "support-triage 3",
      variants: 2,
      trials: 3,
      familySizes: [1, 1, 2],
      detail: inFull,
      strata: [
        stratum({ bank: "core", request_type: "billing", adverse: false }, [28, 150], [
          0.94,
          0.935,
        ]),
        stratum({ bank: "core", request_type: "shipping", adverse: false }, [16, 100], [
          0.95,
          0.945,
        ]),
        stratum({ bank: "edge", request_type: "billing", adverse: false }, [12, 20], [0.8, 0.76]),
        stratum({ bank: "edge", request_type: "shipping", adverse: true }, [4, 25], [0.95, 0.95]),
      ],
    },
  },
  "receipt-review": {
    decision: "Replace the large model for expense receipts",
    terms: `scoring: { review_rate: 40 }

task_banks:
  core: { base_tasks: 20, variants_each: 4, trials_each: 3 }
  edge: { base_tasks: 8, variants_each: 4, trials_each: 3 }
  frontier: { base_tasks: 2, variants_each: 4, trials_each: 3 }

${gateTerms(0.05, "\n  accept_low_power: true # 20 core cases are far too few to show parity")}

blocking_gates:
  severe_policy_misses: 0`,
    spec: {
      seed: "receipt-review",
      variants: 4,
      trials: 3,
      detail: reviewHeavy,
      strata: [
        stratum({ bank: "core" }, [20, 20], [0.96, 0.96]),
        stratum({ bank: "edge" }, [8, 8], [0.85, 0.85]),
        stratum({ bank: "frontier" }, [2, 2], [0.4, 0.5]),
      ],
    },
  },
  "limited-go": {
    decision: "Replace the large model, at least for billing",
    terms: THREE_TRIALS + gateTerms(0.1, "\n  segment: { name: billing, request_type: billing }"),
    spec: {
      seed: "limited-go",
      variants: 1,
      trials: 3,
      detail: cheaper,
      strata: [
        stratum({ request_type: "billing" }, [40, 100], [0.96, 0.96]),
        stratum({ request_type: "returns" }, [20, 50], [0.95, 0.68]),
      ],
    },
  },
  "shadow": {
    decision: "Replace the large model with a slightly weaker one",
    terms: THREE_TRIALS + gateTerms(0.1),
    spec: {
      seed: "shadow",
      variants: 1,
      trials: 3,
      detail: cheaper,
      strata: [stratum({}, [50, 120], [0.95, 0.86])],
    },
  },
  "invalid": {
    decision: "Replace the large model, on a run that kept timing out",
    terms: THREE_TRIALS + gateTerms(0.1),
    spec: {
      seed: "invalid",
      variants: 1,
      trials: 3,
      detail: (trial) => ({
        ...cheaper(trial),
        ...trial.arm === "candidate" && trial.random() < 0.08
          ? { score: "", status: "timeout" }
          : { status: "ok" },
      }),
      strata: [stratum({}, [50, 100], [0.95, 0.95])],
    },
  },
};

/** Shadow traffic for the production test: a request a minute, answered by both systems. */
function shadowTraffic(): string {
  const { development } = syntheticStudy({
    seed: "shadow traffic",
    systems: SYSTEMS,
    strata: [stratum({}, [900, 0], [0.94, 0.94])],
    variants: 1,
    trials: 1,
    detail: ({ arm, random }) => ({
      cost_usd: around(arm === "incumbent" ? 0.068 : 0.032, random, 4),
      model_used: arm === "incumbent" ? "large-2026-08" : "small-2026-11",
      severe_policy_misses: 0,
    }),
  });
  return toCsv(
    development.map((
      { case_id, system, score, cost_usd, model_used, severe_policy_misses },
      i,
    ) => ({
      case_id: `${case_id}`.replace("case", "request"),
      timestamp: new Date(Date.UTC(2027, 0, 1) + (i >> 1) * 60_000).toISOString().replace(
        ".000",
        "",
      ),
      ...{ system, score, cost_usd, model_used, severe_policy_misses },
    })),
  );
}

/** The example studies, one for each outcome of the gate. */
export function files(): Record<string, string> {
  const entries = Object.entries(STUDIES).flatMap(([name, { decision, terms, spec }]) => {
    const { cases, development, holdout } = syntheticStudy({ ...spec, systems: SYSTEMS });
    return Object.entries({
      "contract.yaml": contract(name, decision, terms),
      "cases.csv": toCsv(cases),
      "development.csv": toCsv(development),
      "holdout.csv": toCsv(holdout),
      "scorer.ts": SAMPLE_SCORER,
    }).map(([file, content]) => [`${name}/${file}`, content]);
  });
  return { ...Object.fromEntries(entries), "support-triage/production.csv": shadowTraffic() };
}
