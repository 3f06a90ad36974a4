import { basename, resolve } from "node:path";
import { series } from "../../../core/format.ts";
import { notice, option, warned } from "../../../core/notice.ts";
import { requireNumber } from "../../../core/options.ts";
import { loadPrices } from "../../../formats/prices.ts";
import type { Conversation } from "../../../formats/traces/conversation.ts";
import { EDGE_REASONS, type InitResult, type SampleRow } from "../../../results/init.ts";
import { requireMargin } from "../../../trials/scoring/scale.ts";
import { toCases, type TraceCase } from "./case_rows.ts";
import { NO_TRACES, withConversation } from "./census.ts";
import { holdoutOutlook } from "./holdout_outlook.ts";
import { withToolsOffered } from "./offered_tools.ts";
import { redactConversations } from "../redact/redact.ts";
import { conversationSampler } from "./sample.ts";
import { whyLeftOut } from "./steps.ts";
import { studyFiles } from "./study_files.ts";

const DAY_MS = 86_400_000;

/** How traces become a study. */
export interface TraceSettings {
  /** The conversations to take at random, for core. Default: 500. */
  sample?: number;
  /** Of the sample and the split. Default: 1. */
  seed?: number;
  /** From today, how long a case may be kept. Default: 90. */
  retainDays?: number;
  /** Keep emails, phone and card numbers and secrets as they are. */
  noRedact?: boolean;
  /** In score units. Default: 0.05. */
  margin?: number;
}

/** Visits each conversation of some traces. */
export type TraceSource = (
  visit: (conversation: Conversation) => void,
) => Promise<Pick<InitResult, "formats" | "skipped">>;

/** Counts and samples traces in one pass, and makes the files of a study. It writes nothing. */
export async function studyFromTraces(
  folder: string,
  read: TraceSource,
  options: TraceSettings = {},
): Promise<{ result: Omit<InitResult, "files">; files: Record<string, string> }> {
  const settings = checkedSettings(options);
  const sampler = conversationSampler({ size: settings.sample, seed: settings.seed });
  const leftOut = new Map<string, number>();
  let counts = NO_TRACES;
  let replayable = 0;
  const { formats, skipped } = await read((conversation) => {
    counts = withConversation(counts, conversation);
    const reason = whyLeftOut(conversation);
    if (reason !== undefined) return void leftOut.set(reason, (leftOut.get(reason) ?? 0) + 1);
    replayable++;
    sampler.add(conversation);
  });

  const sample = sampler.finish();
  const asLogged = sample.map(({ conversation }) => conversation);
  const redaction = options.noRedact === true ? undefined : redactConversations(asLogged);
  const { conversations, inferred } = withToolsOffered(redaction?.conversations ?? asLogged);
  const ready = sample.map(({ reason }, i) => ({ reason, conversation: conversations[i] }));
  const cases = ready.length === 0 ? [] : toCases(ready, settings.seed);
  const { files, warnings } = cases.length === 0 ? { files: {}, warnings: [] } : studyFiles(
    cases,
    { ...settings, evalId: basename(resolve(folder)), prices: await loadPrices() },
  );
  if (inferred.length > 0) {
    const text = `The traces do not define ${series(inferred)}. The candidate is offered the ` +
      "logged arguments with no description, so define each tool under tools in run.yaml.";
    warnings.push(notice("inferred_tools", text, { tools: inferred }));
  }
  const families = new Set(cases.map(({ family }) => family)).size;
  return {
    files,
    result: {
      kind: "init",
      study: folder,
      formats,
      ...counts,
      leftOut: [...leftOut].map(([reason, count]) => ({ reason, count })),
      skipped,
      settings,
      denominators: { replayable, cases: cases.length, families },
      rows: sampleRows(cases),
      replaced: redaction?.replaced ?? null,
      holdout: cases.length === 0 ? null : holdoutOutlook(cases, settings.margin),
      ...warned(warnings),
    },
  };
}

function checkedSettings(options: TraceSettings): InitResult["settings"] {
  const { sample = 500, seed = 1, retainDays = 90 } = options;
  requireNumber(option("retainDays"), retainDays, { least: 1, most: 36_500, whole: true });
  return {
    sample: requireNumber(option("sample"), sample, { least: 1, whole: true }),
    seed: requireNumber(option("seed"), seed, { whole: true }),
    margin: requireMargin(options.margin, { range: [0, 1], lowerIsBetter: false }),
    retainUntil: new Date(Date.now() + retainDays * DAY_MS).toISOString().slice(0, 10),
  };
}

function sampleRows(cases: readonly TraceCase[]): SampleRow[] {
  return (["random", ...EDGE_REASONS] as const).flatMap((reason) => {
    const own = cases.filter((one) => one.reason === reason);
    const holdout = own.filter(({ partition }) => partition === "holdout").length;
    if (own.length === 0) return [];
    return { bank: own[0].bank, reason, development: own.length - holdout, holdout };
  });
}
