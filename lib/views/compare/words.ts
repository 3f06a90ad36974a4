import type { CompareResult } from "../../analysis/compare/compare.ts";
import { hasFewFamilies } from "../../analysis/compare/non_inferiority.ts";
import type { CostResult } from "../../analysis/cost/accepted_task_cost.ts";
import type { PatternsResult } from "../../analysis/patterns/loss_patterns.ts";
import { option } from "../../core/notice.ts";
import { wordCost } from "../cost/words.ts";
import { wordPatterns } from "../patterns/words.ts";
import { confidence, scaleNote } from "../scores.ts";
import { answerWording, sentences, type Wording } from "../wording.ts";
import { comparisonAnswer } from "./answer.ts";
import { wordRequirement } from "./regressions.ts";
import { reliabilityNotes } from "./reliability.ts";
import { compareTables } from "./tables.ts";

/** A comparison in words. As a report's section, it follows an answer that has said the most. */
export function wordCompare(result: CompareResult): Wording {
  const { rows, settings, overall, requirement } = result;
  const { headline, tone, summary, findings = [] } = comparisonAnswer(result, []);
  const wording: Wording = {
    title: "Quality",
    headline,
    tone,
    findings: [summary, ...findings],
    tables: compareTables(result),
    notes: [
      ...sentences(
        rows.length > overall.rows.length && overall.result === "non_inferior" &&
          "The core bank decides, as at the gate. Any other bank but frontier can rule a " +
            "candidate out, by a loss beyond the margin.",
        rows.length > 3 && overall.result === "inconclusive" &&
          `Each ${settings.by} is tested on its own cases. If they are only topics, ` +
            `${option("by", "none")} pools them.`,
        rows.some(hasFewFamilies) &&
          `${option("column", "request_type=family")} reads the families as topics.`,
      ),
      ...reliabilityNotes(result.reliability),
      scaleNote(settings),
      "This is exploratory, not a gate: the margin and the cases were not fixed in advance.",
    ],
    method: [
      "Each system's trials are averaged to wordings, and wordings to cases. The " +
      "difference is the mean over cases, and families of near-duplicates are the " +
      "independent units. An answer that cannot be used scores the worst end of the " +
      "range; a failed call is left out and counted.",
      `Each bound holds with ${confidence(settings.alpha)} by itself, and is the more cautious ` +
      "of a cluster-robust t bound (CR2) and a score bound that allows for total failures not " +
      "yet seen. Its error rate is measured by simulation, not proved. The candidate is within " +
      "the margin (non-inferior) only if it stays so with failed and missing trials counted " +
      "against it. The paired t interval and the median decide nothing.",
    ],
  };
  return requirement ? withRequirement(wording, result) : wording;
}

/** A comparison with its cost and patterns, as one text for a terminal or a pull request. */
export function wordDecision(
  comparison: CompareResult,
  { cost, patterns }: { cost?: CostResult; patterns: PatternsResult },
): Wording {
  const answer = comparisonAnswer(comparison, [...cost ? [cost] : [], patterns]);
  const quality = wordCompare({ ...comparison, requirement: undefined });
  const others = [
    ...patterns.rows.length > 0 ? [wordPatterns(patterns)] : [],
    ...cost?.rows.some(({ spendAtLeast }) => spendAtLeast > 0) ? [wordCost(cost)] : [],
  ];
  const details = others.flatMap(({ tables }) =>
    tables.map((table) => ({ ...table, isDetail: true }))
  );
  const wording: Wording = {
    ...answerWording({ ...answer, next: comparison.requirement ? undefined : answer.next }),
    tables: [...quality.tables, ...details],
    notes: [...others.flatMap(({ notes }) => notes), ...quality.notes],
  };
  if (!comparison.requirement) return wording;
  const checked = withRequirement(wording, comparison);
  const isInDoubt = checked.tone === "good" && patterns.uncheckedTools?.length;
  return isInDoubt ? { ...checked, tone: "open" } : checked;
}

function withRequirement(wording: Wording, result: CompareResult): Wording {
  const { headline, tone, findings, tables } = wordRequirement(result, result.requirement!);
  return {
    ...wording,
    headline,
    tone,
    findings: [...findings, wording.headline, ...wording.findings],
    tables: [...wording.tables, ...tables],
  };
}
