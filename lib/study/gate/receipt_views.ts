import { type CostResult, pairedCosts } from "../../analysis/cost/accepted_task_cost.ts";
import { rowCounts } from "../../analysis/settings.ts";
import { warned } from "../../core/notice.ts";
import { costRules } from "../../gate/contract/contract.ts";
import type { Receipt } from "../../gate/records.ts";
import { readText, statIfExists, writeWhole } from "../../io/files.ts";
import { custodyResult, gateResult, receiptCases } from "../../results/receipt.ts";
import { type AnyResult, embeddedReport } from "../../results/report.ts";
import { costPerRow } from "../../trials/cost/row_costs.ts";
import type { Pairs } from "../../trials/pairing/pairs.ts";
import { wordGate } from "../../views/gate/words.ts";
import { reportData } from "../../views/html/report.ts";
import { markdownText } from "../../views/terminal/markdown.ts";
import { spellWording } from "../../views/wording.ts";
import { besideReceipt } from "../stored.ts";
import { checkSignatures } from "../verify/signatures.ts";

/**
 * Writes a receipt's report and Markdown summary beside it. Cost in its parts needs the trials;
 * without them, as when signing, the earlier report's section is kept.
 */
export async function writeReceiptViews(
  path: string,
  receipt: Receipt,
  pairs?: Pairs,
): Promise<void> {
  const { reportHtml } = await import("../../views/html/report.ts");
  const page = besideReceipt(path, "html");
  const result = gateResult(receipt);
  const results = [
    result,
    ...pairs ? costSection(receipt, pairs) : await earlierCostSection(page),
    custodyResult(receipt, await checkSignatures(path, receipt)),
    ...receiptCases(receipt),
  ];
  await writeWhole(
    page,
    reportHtml(reportData(results, { created: new Date(receipt.facts.date) }), "terminal"),
  );
  const wording = spellWording(wordGate(result), "terminal");
  const notes = [
    `Receipt ${receipt.id}. It expires after ${receipt.expires}, and certifies nothing ` +
    "for regulated use.",
  ];
  await writeWhole(
    besideReceipt(path, "md"),
    `${markdownText({ ...wording, title: result.settings.evalId, notes })}\n`,
  );
}

function costSection(receipt: Receipt, pairs: Pairs): CostResult[] {
  const { scored, systems } = pairs;
  if (receipt.verdict === "invalid" || !receipt.cost) return [];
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

async function earlierCostSection(page: string): Promise<AnyResult[]> {
  const earlier = await statIfExists(page) && embeddedReport(await readText(page));
  return earlier?.data.results.filter(({ kind }) => kind === "cost") ?? [];
}
