import { Buffer } from "node:buffer";
import { createPublicKey, type KeyObject, verify } from "node:crypto";
import { ParityError } from "../../core/error.ts";
import { type Contract, ROLES } from "../../gate/contract/contract.ts";
import type { Role } from "../../gate/contract/draft_contract.ts";
import { statIfExists } from "../../io/files.ts";
import type { CheckedSignature } from "../../results/receipt.ts";
import type { SignatureTexts } from "../../results/report.ts";
import { besideReceipt, type ReceiptFile } from "../stored.ts";

const SIGNATURE_BYTES = 64;

/**
 * Where a role's signature is kept: 64 raw bytes over the receipt file's bytes, as OpenSSL takes
 * it.
 */
export function signaturePath(receiptPath: string, role: Role): string {
  return besideReceipt(receiptPath, `${role}.sig`);
}

/** A public key as a contract holds it: the base64 line of its PEM file. */
export function publicKeyText(key: KeyObject): string {
  return key.export({ type: "spki", format: "der" }).toString("base64");
}

/** The signers that the contract names, each with its key. */
export function contractSigners(
  { signoff }: Contract,
): { role: Role; name: string; key: KeyObject }[] {
  return ROLES.flatMap((role) => {
    const signer = signoff[role];
    return signer ? [{ role, name: signer.name, key: parseKey(signer.public_key!, role) }] : [];
  });
}

/** The reviewer is no check on the owner unless they are someone else. */
export function requireDistinctSigners(contract: Contract): void {
  const [owner, reviewer] = contractSigners(contract);
  if (
    !owner ||
    (owner.name !== reviewer.name && publicKeyText(owner.key) !== publicKeyText(reviewer.key))
  ) return;
  throw new ParityError(
    "invalid_settings",
    "signoff: the independent reviewer needs a different name and key from the decision owner's.",
  );
}

/** The signature files beside a receipt or its page. */
export async function signaturesBeside(path: string): Promise<SignatureTexts> {
  const found: SignatureTexts = {};
  for (const role of ROLES) {
    const file = signaturePath(path, role);
    const size = (await statIfExists(file))?.size;
    if (size === undefined) continue;
    found[role] = size === SIGNATURE_BYTES ? (await Deno.readFile(file)).toBase64() : "";
  }
  return found;
}

/**
 * The state of each signature that the receipt's contract calls for, among those that its report
 * carries and those found elsewhere. One that holds is enough.
 */
export function checkSignatures(
  { receipt, bytes, report }: ReceiptFile,
  ...elsewhere: (SignatureTexts | undefined)[]
): CheckedSignature[] {
  const sources = [report?.receipt?.signatures, ...elsewhere];
  return contractSigners(receipt.preregistration.contract).map(({ role, name, key }) => {
    const given = [...new Set(sources.flatMap((source) => source?.[role] ?? []))];
    const signature = given.find((text) => holds(bytes, key, text)) ?? null;
    const state = signature ? "valid" : given.length > 0 ? "invalid" : "missing";
    return { role, name, state, publicKey: publicKeyText(key), signature };
  });
}

function holds(bytes: Uint8Array, key: KeyObject, text: string): boolean {
  return /^[A-Za-z\d+/]{86}==$/.test(text) && verify(null, bytes, key, Buffer.from(text, "base64"));
}

function parseKey(text: string, role: Role): KeyObject {
  if (/PRIVATE KEY|^MC4CAQAw/.test(text)) {
    throw new ParityError(
      "invalid_settings",
      `signoff.${role}.public_key is a private key. Remove it, make a new pair, and give ` +
        "the public one.",
      { role },
    );
  }
  try {
    const der = Buffer.from(text.replace(/-----[A-Z ]+-----|\s/g, ""), "base64");
    const key = createPublicKey({ key: der, format: "der", type: "spki" });
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch { /* reported below */ }
  throw new ParityError(
    "invalid_settings",
    `signoff.${role}.public_key is not an Ed25519 public key. Make one with parity sign ` +
      "--new-key FILE.",
    { role },
  );
}
