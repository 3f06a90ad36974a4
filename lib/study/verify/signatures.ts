import { Buffer } from "node:buffer";
import { createPublicKey, type KeyObject, verify } from "node:crypto";
import { ParityError } from "../../core/error.ts";
import { statIfExists } from "../../io/files.ts";
import { type Contract, ROLES } from "../../gate/contract/contract.ts";
import type { Role } from "../../gate/contract/draft_contract.ts";
import type { Receipt, Signature } from "../../gate/records.ts";
import { besideReceipt } from "../stored.ts";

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

/** The state of each signature that the receipt's contract calls for. */
export async function checkSignatures(path: string, receipt: Receipt): Promise<Signature[]> {
  const signatures: Signature[] = [];
  for (const { role, name, key } of contractSigners(receipt.preregistration.contract)) {
    const file = signaturePath(path, role);
    const state = !await statIfExists(file)
      ? "missing"
      : holds(await Deno.readFile(path), key, await Deno.readFile(file))
      ? "valid"
      : "invalid";
    signatures.push({ role, name, state });
  }
  return signatures;
}

function holds(bytes: Uint8Array, key: KeyObject, signature: Uint8Array): boolean {
  return signature.length === 64 && verify(null, bytes, key, signature);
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
