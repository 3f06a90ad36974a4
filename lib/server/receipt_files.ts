import { basename } from "node:path";
import type { CheckedSignature } from "../results/receipt.ts";
import { besideReceipt, type ReceiptFile, receiptIn } from "../study/stored.ts";
import { signaturePath } from "../study/verify/signatures.ts";
import { signerName, whoSigned } from "../views/gate/answer.ts";
import { html } from "../views/html/markup.ts";
import { receiptUrl, reportUrl, sitePage } from "./site.ts";

/** A receipt of a served page, with its signatures as they stand. */
export interface ServedReceipt extends Pick<ReceiptFile, "bytes"> {
  id: string;
  signatures: CheckedSignature[];
}

/** A file to download, under the name that `verify` looks for. */
export interface Download {
  file: string;
  about: string;
  content: Uint8Array | string;
}

/** The receipt, the page that carries it, each valid signature and each public key. */
export function receiptFiles({ id, bytes, signatures }: ServedReceipt, page: string): Download[] {
  const file = basename(receiptIn(".", id));
  const ofSigner = (signer: CheckedSignature): Download[] => [
    ...signer.signature === null ? [] : [{
      file: signaturePath(file, signer.role),
      about: `The signature of ${signerName(signer)}`,
      content: Uint8Array.fromBase64(signer.signature),
    }],
    {
      file: besideReceipt(file, `${signer.role}.pub`),
      about: `The public key of ${signerName(signer)}, as the receipt names it`,
      content: `-----BEGIN PUBLIC KEY-----\n${signer.publicKey}\n-----END PUBLIC KEY-----\n`,
    },
  ];
  return [
    {
      file: besideReceipt(file, "html"),
      about: "The page, which carries the receipt and its signatures",
      content: page,
    },
    { file, about: "The receipt, byte for byte as it is signed", content: bytes },
    ...signatures.flatMap(ofSigner),
  ];
}

/** The list of a receipt's files, and how to check them. */
export function receiptFilesPage(name: string, receipt: ServedReceipt, files: Download[]): string {
  const items = files.map(({ file, about }) =>
    html`<li><a href="${receiptUrl(name)}?file=${file}">${file}</a><br>${about}.</li>`
  );
  const content = html`
    <ul>${items}</ul>
    <p>Download the page, and check it with <code>parity verify ${files[0].file}</code>.
      ${receipt.signatures.length > 0 &&
        "Confirm the public keys with the signers by another route."}</p>
    <p><a href="${reportUrl(name, "html")}">Back to the decision</a></p>
  `;
  return sitePage("Receipt", whoSigned(receipt.signatures), content);
}
