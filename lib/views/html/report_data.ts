import type { RunFacts } from "../../results/run_facts.ts";
import { answerOf, type AnyResult } from "../kinds.ts";
import type { Answer } from "../answer.ts";

/** What a report holds as JSON: embedded in its page, exported from it, and served beside it. */
export interface ReportData {
  format: "parity-report";
  version: typeof REPORT_VERSION;
  /** ISO 8601. */
  created: string;
  answer: Answer;
  results: readonly AnyResult[];
  /** For History, in a report on trials: what they were measured with, and their failed checks. */
  run?: RunFacts;
}

/** The version of the report's JSON. A preregistration freezes it. */
export const REPORT_VERSION = 1;

/** How a report is labelled. */
export interface ReportLabels {
  /** Default: the two systems, or the first result's title. */
  title?: string;
  /** Default: now. */
  created?: Date;
}

/** The JSON of a report on these results. */
export function reportData(
  results: readonly AnyResult[],
  labels: ReportLabels = {},
  run?: RunFacts,
): ReportData {
  const answer = answerOf(results);
  return {
    format: "parity-report",
    version: REPORT_VERSION,
    created: (labels.created ?? new Date()).toISOString(),
    answer: { ...answer, title: labels.title ?? answer.title },
    results,
    ...run && { run },
  };
}

/** What opens the element in which a page holds its JSON. */
export const JSON_START = '<script type="application/json" id="parity-report">';

/** The JSON in a report's page, as text and parsed; `undefined` for any other page. */
export function embeddedReport(page: string): { json: string; data: ReportData } | undefined {
  const start = page.indexOf(JSON_START);
  const json = page.slice(start + JSON_START.length, page.indexOf("</script>", start));
  try {
    const data: ReportData = JSON.parse(start < 0 ? "" : json);
    return data.format === "parity-report" && Array.isArray(data.results)
      ? { json, data }
      : undefined;
  } catch {
    return undefined;
  }
}
