import { dirname } from "node:path";
import { ParityError } from "../core/error.ts";
import { namedReceipt } from "../results/receipt.ts";
import type { ReportData } from "../results/report.ts";
import { receiptPage, receiptReport } from "../study/gate/receipt_views.ts";
import { readReceiptFile, receiptIn } from "../study/stored.ts";
import { checkSignatures, signaturesBeside } from "../study/verify/signatures.ts";
import type { ServedReceipt } from "./receipt_files.ts";

/**
 * A receipt's report, made again from the receipt with the signatures that lie beside its page
 * today. An earlier release's page carries no receipt, but may have it beside it. `undefined` if it
 * has none that this release can read; a page that carries an edited one is refused.
 */
export async function currentReceipt(
  path: string,
  saved: ReportData,
): Promise<{ data: ReportData; receipt: ServedReceipt; page(): string } | undefined> {
  const id = namedReceipt(saved);
  const source = saved.receipt ? path : receiptIn(dirname(path), `${id}`.replace(/\W/g, ""));
  if (!(await Deno.lstat(source).catch(() => undefined))?.isFile) return undefined;
  const file = await readReceiptFile(source).catch((error) => {
    const isLater = error instanceof ParityError && error.code === "later_release";
    if (saved.receipt && !isLater) throw error;
  });
  if (!file || (!saved.receipt && file.receipt.id !== id)) return undefined;
  const signatures = checkSignatures(file, await signaturesBeside(path));
  const data = receiptReport(file, signatures, saved.results);
  const receipt = { id: file.receipt.id, bytes: file.bytes, signatures };
  return { data, receipt, page: () => receiptPage(data) };
}
