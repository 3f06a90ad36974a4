import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign as signBytes,
} from "node:crypto";
import { dirname, join, resolve } from "node:path";
import { ParityError } from "../../core/error.ts";
import { checkOptions } from "../../core/options.ts";
import { readText, statIfExists, withFile, writeWhole } from "../../io/files.ts";
import type { Role } from "../../gate/contract/draft_contract.ts";
import type { ClockOptions } from "../freeze/freeze.ts";
import { writeReceiptViews } from "../gate/receipt_views.ts";
import { contractSigners, publicKeyText, signaturePath } from "./signatures.ts";
import { readReceiptFile } from "../stored.ts";
import { CONTRACT_FILE } from "../study.ts";
import { verify } from "./verify.ts";

/**
 * Writes a new Ed25519 private key, which only its owner can read, and returns the public key.
 *
 * ```ts
 * import { newKey } from "@parity-kit/parity";
 *
 * console.log(await newKey(`${await Deno.makeTempDir()}/owner.pem`));
 * ```
 */
export async function newKey(path: string): Promise<string> {
  await requireOutsideStudy(path);
  if (await statIfExists(path)) {
    throw new ParityError(
      "file_exists",
      `${path} exists, and is left as it is. Choose another name.`,
      { path },
    );
  }
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  await withFile(path, async () => {
    await Deno.mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await Deno.writeTextFile(path, `${privateKey.export({ type: "pkcs8", format: "pem" })}`, {
      createNew: true,
      mode: 0o600,
    });
  });
  return publicKeyText(publicKey);
}

/**
 * Signs a receipt, or the one in a page, in the role whose public key matches, and refreshes its
 * page. It first checks all but the signatures.
 *
 * ```ts
 * import { freeze, gate, initStudy, newKey, sign, split } from "@parity-kit/parity";
 *
 * const study = await Deno.makeTempDir();
 * await initStudy(study); // A synthetic sample.
 * await split(study);
 * const keys = await Deno.makeTempDir();
 * const signer = async (name: string) => ({ name, public_key: await newKey(`${keys}/${name}`) });
 * const roles = { decision_owner: await signer("owner"), independent_reviewer: await signer("qa") };
 * const signoff = `\nsignoff: ${JSON.stringify(roles)}\n`;
 * await Deno.writeTextFile(`${study}/contract.yaml`, signoff, { append: true });
 * await freeze(study);
 * const { receipt } = await gate(study, `${study}/holdout.csv`);
 * if (!receipt) throw new Error("The gate needs another stage.");
 * console.log((await sign(receipt, { key: `${keys}/owner` })).waitingFor);
 * ```
 */
export async function sign(
  path: string,
  options: { key: string } & ClockOptions,
): Promise<{ role: Role; name: string; signature: string; waitingFor: string[] }> {
  checkOptions("sign", options, ["key", "now"]);
  await requireOutsideStudy(options.key);
  const privateKey = await readPrivateKey(options.key);
  const file = await readReceiptFile(path);
  const { rows } = await verify(path, { now: options.now });
  const fault = rows.find(({ check, result }) =>
    check !== "signatures" && result !== "ok" && result !== "not_checked"
  );
  if (fault) {
    throw new ParityError(
      "not_verified",
      `The receipt does not verify, so it was not signed. ${fault.detail}`,
    );
  }

  const signers = contractSigners(file.receipt.preregistration.contract);
  const signer = signers.find(({ key }) =>
    publicKeyText(key) === publicKeyText(createPublicKey(privateKey))
  );
  if (!signer) {
    throw new ParityError(
      "invalid_key",
      signers.length === 0
        ? "The contract named no signers when it was frozen, so this receipt stays unsigned."
        : `${options.key} is not the key of ` +
          `${signers.map(({ name }) => name).join(" or ")}, whom the contract names.`,
    );
  }
  const { role, name } = signer;
  await writeWhole(
    signaturePath(path, role),
    signBytes(null, file.bytes, privateKey),
  );
  const signatures = await writeReceiptViews(path, file);
  const waitingFor = signatures.filter((other) => other.state !== "valid")
    .map((other) => other.name);
  return { role, name, signature: signaturePath(path, role), waitingFor };
}

async function readPrivateKey(path: string): Promise<KeyObject> {
  const text = await readText(path);
  try {
    const key = createPrivateKey(text);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch { /* reported below */ }
  throw new ParityError(
    "invalid_key",
    `${path} is not an Ed25519 private key in PEM form, without a passphrase.`,
    { path },
  );
}

/** A study's folder is committed and shared, so no private key belongs anywhere under it. */
async function requireOutsideStudy(keyPath: string): Promise<void> {
  let path = await Deno.realPath(keyPath).catch(() => resolve(keyPath));
  while (dirname(path) !== path) {
    path = dirname(path);
    if (!await statIfExists(join(path, CONTRACT_FILE))) continue;
    throw new ParityError(
      "invalid_key",
      `${keyPath} is inside a study's folder, which gets shared. Keep private keys ` +
        "elsewhere, such as ~/.config/parity.",
      { keyPath },
    );
  }
}
