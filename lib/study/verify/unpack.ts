import { ParityError } from "../../core/error.ts";
import { statIfExists, writeWhole } from "../../io/files.ts";
import { hashFile, sha256 } from "../../io/hash.ts";
import { writeReceiptViews } from "../gate/receipt_views.ts";
import { besideReceipt, readReceiptFile, receiptIn } from "../stored.ts";
import { checkSignatures, signaturePath, signaturesBeside } from "./signatures.ts";

/**
 * Writes a receipt, its valid signatures and a fresh page into a folder, from any file that holds
 * it. Returns the path of the page.
 */
export async function unpackReceipt(path: string, folder: string): Promise<string> {
  const file = await readReceiptFile(path);
  const copy = receiptIn(folder, file.receipt.id);
  if (await statIfExists(copy) && await hashFile(copy) !== sha256(file.bytes)) {
    throw new ParityError(
      "file_exists",
      `${copy} exists with other bytes, so it is left as it is. Choose another folder.`,
      { path: copy },
    );
  }
  await writeWhole(copy, file.bytes);
  for (const { role, signature } of checkSignatures(file, await signaturesBeside(path))) {
    if (signature) await writeWhole(signaturePath(copy, role), Uint8Array.fromBase64(signature));
  }
  await writeReceiptViews(copy, file);
  return besideReceipt(copy, "html");
}
