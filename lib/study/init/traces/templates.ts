import { USUAL_STAGES } from "../../../analysis/size/effort.ts";
import { yamlValue } from "../../../io/yaml.ts";

export const PROMPT_FILE = "prompt.md";
/** Tools whose names say that they change something. */
const ACTING_TOOL = /refund|cancel|delete|remove|pay|charge|book|update|send|create|write/i;
const MOST_EXAMPLES = 3;

/** What a run file for logged conversations starts with. */
export interface RunValues {
  /** `undefined` if the traces do not name it. */
  model: string | undefined;
  /** `varies`: the file has the commonest of several. */
  prompt: "none" | "shared" | "varies";
  /** All that the cases offer. */
  tools: readonly string[];
}

/** A commented run file, in which only the candidate's model is left to fill in. */
export function runFileText({ model, prompt, tools }: RunValues): string {
  const promptLines = {
    none: "",
    shared: `\n    prompt_file: ${PROMPT_FILE} # the logged system prompt; edit it to try another`,
    varies:
      "\n    # The logged system prompts differ, so each case keeps its own. To give all the " +
      `commonest:\n    # prompt_file: ${PROMPT_FILE}`,
  };
  const examples = tools
    .toSorted((a, b) => Number(ACTING_TOOL.test(b)) - Number(ACTING_TOOL.test(a)))
    .slice(0, MOST_EXAMPLES).map((tool) => {
      const check = yamlValue({ type: "tool_forbidden", tool, blocking: "forbidden_calls" });
      return `  # never_${tool.replace(/\W/g, "_")}: ${check}\n`;
    });
  const checks = tools.length === 0
    ? `\
  # Passes where a system says just what production did. For free text, use a rubric in its place.
  same_answer: { type: exact, ignore_case: true }
`
    : `\
  # Passes where a system makes the calls that production did, with the same ids and amounts.
  # It does not read free text, in an argument or in the answer.
  same_tools: { type: logged_tools }
  # To forbid a tool, or with args: { … } some calls of it:
${examples.join("")}`;
  return `cases: cases.csv

systems:
  incumbent: # what production answered; replaying it is free
    recorded: logged.csv
    model: ${model === undefined ? "unknown # the traces do not name it" : yamlValue(model)}
  candidate:
    model: CHOOSE_A_MODEL # such as openai/gpt-5-mini${promptLines[prompt]}

checks:
${checks}\
  # To have a model grade the words:
  # helpful: { type: rubric, version: 1, rubric: The answer is correct and settles the request., graders: [PROVIDER/MODEL] }
`;
}

/** What a contract for logged conversations starts with. */
export interface TraceContractValues {
  evalId: string;
  margin: number;
  hasCost: boolean;
  /** With tools, the default check does not read the answers' words. */
  hasTools: boolean;
  /** The share of the incumbent's answers that other models gave, if any did. */
  fallback: number | undefined;
}

/** A short contract, which takes the rest from the run file. */
export function traceContractText(values: TraceContractValues): string {
  const fallback = values.fallback === undefined ? "" : `
systems:
  incumbent: { fallback: ${values.fallback} } # the share of its logged answers from other models
`;
  const benefits = values.hasCost
    ? "[lower_accepted_task_cost]"
    : "[] # lower_accepted_task_cost needs every cost in logged.csv";
  const unclaimed = values.hasTools
    ? "excluded_claims: [what the answers say] # remove this once a check reads their words\n"
    : "";
  return `# yaml-language-server: $schema=contract.schema.json
# Everything that moves the result is here or in the run file, and is frozen before the holdout is run.
version: 1
eval_id: ${yamlValue(values.evalId)}
decision: Replace the system in production with the candidate
run: run.yaml # gives the systems, cases, graders and frozen files
${unclaimed}${fallback}
evidence_custody:
  holdout_custodian: The study's author # who keeps the holdout from the builders

parity_gate:
  margin: ${values.margin} # how much worse is acceptable: a business decision
  incumbent_floor: 0.9 # below this on core, parity means nothing
  stages: ${USUAL_STAGES} # the gate may decide after each part of the holdout

benefit_gate: # without a benefit, the best outcome is shadow
  require_one_of: ${benefits}
  minimum_meaningful_delta: { lower_accepted_task_cost: 0.2 } # a 20% saving
`;
}
