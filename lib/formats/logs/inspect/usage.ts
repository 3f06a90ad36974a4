import { orNull } from "../../../core/result.ts";
import { normalizeUsage, totalUsage, usageCells } from "../../../models/usage.ts";
import { sum } from "../../../stats/descriptive.ts";
import type { LogRow } from "../log_rows.ts";
import type { InspectSample, ModelUsage } from "./shapes.ts";

interface Call {
  model?: string;
  usage?: ModelUsage;
  isGrader: boolean;
  isCached?: boolean;
}

/** What a sample's events and totals say of its model calls. */
export interface Calls {
  /** Tokens and dollars, the grader's apart from the solver's. */
  columns: LogRow;
  /** The solver's answer came from Inspect's cache, so its time means nothing. */
  isCached: boolean;
  /** Scoring had begun, so an error is the scorer's. */
  reachedScorer: boolean;
  /** The events show the solver calling a model. */
  hasModelEvent: boolean;
  /** The tool of each call that the events show the solver making. */
  tools: string[];
}

/** A sample's `model_usage` adds the grader's tokens to the solver's, so the events divide them. */
export function sampleCalls(sample: InspectSample): Calls {
  const { calls: logged, reachedScorer, tools } = loggedCalls(sample);
  const calls = logged.length > 0 ? logged : callsFromTotals(sample);
  const [solver, grader] = [false, true].map((is) => calls.filter((call) => call.isGrader === is));
  const [solverUsage, graderUsage] = [solver, grader].map((of) =>
    totalUsage(
      of.map(({ usage }) => ({
        ...normalizeUsage(usage!),
        ...logged.length === 0 && { calls: [] },
      })),
    )
  );
  const cost = (usages: (ModelUsage | undefined)[]): number | undefined =>
    usages.length === 0
      ? undefined
      : orNull(sum(usages.map((usage) => usage?.total_cost ?? NaN))) ?? undefined;
  const [ofSolver, ofGrader] = [solver, grader].map((of) => cost(of.map(({ usage }) => usage)));
  const isSplit = ofSolver !== undefined && (grader.length === 0 || ofGrader !== undefined);
  const models = [...new Set(solver.map(({ model }) => model || undefined))].sort();
  return {
    columns: {
      model_used: models.join(" + ") || sample.output?.model || undefined,
      ...usageCells(solverUsage),
      grader_input_tokens: usageCells(graderUsage).input_tokens,
      grader_output_tokens: usageCells(graderUsage).output_tokens,
      cost_usd: isSplit
        ? ofSolver + (ofGrader ?? 0)
        : cost(Object.values(sample.model_usage ?? {})),
      cost_model: isSplit ? ofSolver : undefined,
      cost_grader: isSplit ? ofGrader : undefined,
    },
    isCached: solver.some(({ isCached }) => isCached),
    reachedScorer,
    hasModelEvent: logged.some(({ isGrader }) => !isGrader),
    tools,
  };
}

/** Newer logs put scoring in spans, and older ones between two steps. */
function loggedCalls(
  { events = [] }: InspectSample,
): { calls: Call[] } & Pick<Calls, "reachedScorer" | "tools"> {
  const scoringSpans = new Set<string | undefined>();
  const calls: Call[] = [];
  const tools: string[] = [];
  let scoringSteps = 0;
  let reachedScorer = false;
  for (const logged of events) {
    const { event, id, parent_id, span_id, type, action, role, cache, output } = logged;
    const isScorer = type === "scorer" || type === "scorers";
    if (event === "span_begin" && id && (isScorer || scoringSpans.has(parent_id))) {
      scoringSpans.add(id);
    } else if (event === "step" && isScorer) scoringSteps += action === "begin" ? 1 : -1;
    reachedScorer ||= isScorer;
    const isGrader = scoringSteps > 0 || scoringSpans.has(span_id) || role === "grader";
    if (event === "tool" && logged.function && !isGrader) tools.push(logged.function);
    // A call that failed, and was tried again, has no usage.
    if (event !== "model" || !output?.usage) continue;
    calls.push({ model: output.model, usage: output.usage, isGrader, isCached: cache === "read" });
  }
  return { calls, reachedScorer, tools };
}

/** With no events to go by, every token counts as the solver's. */
function callsFromTotals({ model_usage = {} }: InspectSample): Call[] {
  return Object.entries(model_usage).map(([model, usage]) => ({ model, usage, isGrader: false }));
}
