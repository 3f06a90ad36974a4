import type { Notice } from "../core/notice.ts";
import type { RunFacts } from "./run_facts.ts";

/** What a report holds as JSON: embedded in its page, exported from it, and served beside it. */
export interface ReportData {
  format: "parity-report";
  version: typeof REPORT_VERSION;
  /** ISO 8601. */
  created: string;
  /** When its data were made, where that is known. History goes by this, or else by `created`. */
  ranAt?: string;
  answer: Answer;
  results: readonly AnyResult[];
  /** For History, in a report on trials: what they were measured with, and their failed checks. */
  run?: RunFacts;
  /** In a receipt's report: all that `verify` needs. */
  receipt?: CarriedReceipt;
}

/** Signatures in base64, by role. One that is known to be invalid is empty. */
export type SignatureTexts = Partial<Record<string, string>>;

/** A receipt inside its report. */
export interface CarriedReceipt {
  /** The bytes of its file, which are what is signed: gzipped, in base64. */
  gzip: string;
  signatures: SignatureTexts;
}

/** The version of the report's JSON. A preregistration freezes it. */
export const REPORT_VERSION = 1;

/** What opens the element in which a page holds its JSON. */
export const JSON_START = '<script type="application/json" id="parity-report">';

/** The JSON in a report's page, or `undefined` for any other page. */
export function embeddedReport(page: string): ReportData | undefined {
  const start = page.indexOf(JSON_START);
  const json = page.slice(start + JSON_START.length, page.indexOf("</script>", start));
  try {
    const data: ReportData = JSON.parse(start < 0 ? "" : json);
    return data.format === "parity-report" && Array.isArray(data.results) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** Whether something is good news, bad news or still open. It picks a colour and a symbol. */
export type Tone = "good" | "bad" | "open" | "plain";

/** One of the few numbers on a report's first screen. */
export interface KeyFigure {
  label: string;
  value: string;
  detail: string;
  tone: Tone;
}

/** A report's first screen, for a reader who knows no statistics. */
export interface Answer {
  title: string;
  /** What kind of evidence this is. */
  label: string;
  headline: string;
  tone: Tone;
  summary: string;
  /** What else bears on the decision, a sentence each. */
  findings?: string[];
  /** What to do now. */
  next?: string;
  /** The last day on which a receipt holds. */
  expires?: string;
  figures: KeyFigure[];
}

/** Any result that the kit can show. */
export interface AnyResult {
  kind: string;
  rows: readonly object[];
  warnings: readonly string[];
  notices?: readonly Notice[];
  /** When its data were made, in ISO 8601, if it knows. */
  ranAt?: string;
}
