import { gzipSync } from "node:zlib";
import { type CostResult, pairedCosts } from "../../analysis/cost/accepted_task_cost.ts";
import { rowCounts } from "../../analysis/settings.ts";
import { warned, warningsFor } from "../../core/notice.ts";
import { costRules } from "../../gate/contract/contract.ts";
import { METHOD } from "../../gate/decide.ts";
import type { Receipt } from "../../gate/records.ts";
import { readText, statIfExists, writeWhole } from "../../io/files.ts";
import {
  type CheckedSignature,
  custodyResult,
  type GateResult,
  gateResult,
  namedReceipt,
  receiptCases,
  type ReceiptCost,
} from "../../results/receipt.ts";
import { embeddedReport, type ReportData } from "../../results/report.ts";
import { costPerRow } from "../../trials/cost/row_costs.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { wordGate } from "../../views/gate/words.ts";
import { reportData, reportHtml } from "../../views/html/report.ts";
import { markdownText } from "../../views/terminal/markdown.ts";
import { spellWording } from "../../views/wording.ts";
import { besideReceipt, type ReceiptFile } from "../stored.ts";
import { replay } from "../verify/replay.ts";
import { checkSignatures, signaturePath, signaturesBeside } from "../verify/signatures.ts";

/**
 * The JSON of a receipt's page, which carries the receipt and its signatures. The same arguments
 * give the same JSON, which is how `verify` checks a page. Cost in its parts needs the trials, so
 * it is taken from `results`: those of an earlier page, or of the gate.
 */
export function receiptReport(
  { receipt, bytes, report }: ReceiptFile,
  signatures: CheckedSignature[],
  results: ReportData["results"] = report?.results ?? [],
): ReportData {
  const cost = results.find((result): result is CostResult => result.kind === "cost");
  const sections = [
    standingDecision(receipt, signatures),
    ...cost && hasCost(receipt) ? [forTheRecord(cost)] : [],
    custodyResult(receipt, signatures),
    ...receiptCases(receipt),
  ];
  const given = signatures.filter(({ state }) => state !== "missing");
  return {
    // As JSON holds them, so that a page is drawn alike from the gate's memory and from its file.
    ...reportData(JSON.parse(JSON.stringify(sections)), { created: new Date(receipt.facts.date) }),
    receipt: {
      gzip: report?.receipt?.gzip ?? gzipSync(bytes, { level: 3 }).toString("base64"),
      signatures: Object.fromEntries(given.map(({ role, signature }) => [role, signature ?? ""])),
    },
  };
}

/** The page of a receipt's report. */
export function receiptPage(data: ReportData): string {
  return reportHtml(data, "terminal");
}

/**
 * Writes a receipt's page and Markdown summary beside it, with every signature at hand, and returns
 * those. One that only a page carried gets its own file. Another report of that name is left alone.
 */
export async function writeReceiptViews(
  path: string,
  file: ReceiptFile,
  pairs?: Pairs,
): Promise<CheckedSignature[]> {
  const { receipt } = file;
  const pagePath = besideReceipt(path, "html");
  const page = await textIfAny(pagePath);
  const found = page === undefined ? undefined : embeddedReport(page);
  const earlier = found && namedReceipt(found) === receipt.id ? found : undefined;
  const beside = await signaturesBeside(path);
  const signatures = checkSignatures(file, beside, earlier?.receipt?.signatures);
  for (const { role, signature } of signatures) {
    if (signature === null || signature === beside[role]) continue;
    await writeWhole(signaturePath(path, role), Uint8Array.fromBase64(signature));
  }

  // The receipt's own id names its files, so whatever has that name is the receipt's to replace.
  const isOwnName = pagePath.endsWith(`${receipt.id.slice(0, 12)}.html`);
  const results = pairs ? costSection(receipt, pairs) : (earlier ?? file.report)?.results;
  const data = receiptReport(file, signatures, results);
  if (page === undefined || earlier || isOwnName) await writeWhole(pagePath, receiptPage(data));
  const summaryPath = besideReceipt(path, "md");
  if (isOwnName || (await textIfAny(summaryPath))?.includes(receipt.id)) {
    await writeWhole(summaryPath, receiptMarkdown(receipt, data.results[0] as GateResult));
  }
  return signatures;
}

/** A decision of an earlier method is made again, since today's rules may not give it. */
function standingDecision(receipt: Receipt, signatures: CheckedSignature[]): GateResult {
  const check = (receipt.method ?? 1) < METHOD ? replay(receipt).check : undefined;
  const superseded = check?.result === "superseded" ? check.detail : undefined;
  return { ...gateResult(receipt, signatures), superseded };
}

function receiptMarkdown({ id, claim }: Receipt, decision: GateResult): string {
  const notes = [
    `The claim as the receipt records it, in score units: “${claim}”`,
    `Receipt ${id}. It certifies nothing for regulated use.`,
  ];
  const wording = spellWording(wordGate(decision), "terminal");
  return `${markdownText({ ...wording, title: decision.settings.evalId, notes })}\n`;
}

/** Its warnings stay in its own section, since the receipt does not vouch for them. */
function forTheRecord(cost: CostResult & { caveats?: string[] }): ReceiptCost {
  return { ...cost, caveats: cost.caveats ?? warningsFor(cost, "terminal"), ...warned() };
}

function hasCost({ verdict, cost }: Receipt): boolean {
  return verdict !== "invalid" && cost !== null;
}

function costSection(receipt: Receipt, pairs: Pairs): CostResult[] {
  const { scored, systems } = pairs;
  if (!hasCost(receipt)) return [];
  const { scoring, parity_gate: { alpha } } = receipt.preregistration.contract;
  const perRow = costPerRow(scored.frame, costRules(receipt.preregistration.contract));
  const { rows, ratios, warnings } = pairedCosts(pairs, perRow, {
    alpha,
    costliestBefore: receipt.facts.costliestInDevelopment,
  });
  return [{
    kind: "cost",
    settings: {
      ...systems,
      ...scored.scale,
      by: "bank",
      acceptAt: scoring.accept_at,
      alpha,
      reviewRate: scoring.review_rate,
      gradingInProduction: scoring.grading_in_production ?? false,
    },
    denominators: rowCounts(scored),
    rows,
    ratios,
    ...warned(warnings),
    lacksParity: receipt.verdict !== "pass",
  }];
}

async function textIfAny(path: string): Promise<string | undefined> {
  return await statIfExists(path) && await readText(path);
}
