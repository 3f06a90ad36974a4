import { ParityError } from "../../lib/core/error.ts";
import { newKey, sign } from "../../lib/study/verify/sign.ts";
import { defineCommand } from "../cli/command.ts";
import { text } from "../cli/flags.ts";
import { printJson, say } from "../cli/output.ts";

export default defineCommand({
  usage: "sign [RECEIPT]",
  about: "Signs a receipt, or its page, as its decision owner or its independent reviewer, " +
    "whichever the key belongs to, after checking it. The page then carries the signature. Or " +
    "makes a key, whose public half goes in the contract.",
  examples: [
    "parity sign --new-key ~/.config/parity/owner.pem",
    "parity sign my-study/receipts/ID.json --key ~/.config/parity/owner.pem",
  ],
  arguments: [0, 1],
  flags: {
    key: text("FILE", "Your Ed25519 private key, kept outside the study"),
    newKey: text("FILE", "Write a new private key here, and print its public key"),
  },
  async run([receipt], flags) {
    if (flags.newKey && !receipt) {
      const publicKey = await newKey(flags.newKey);
      if (flags.json) return printJson({ key: flags.newKey, publicKey });
      say(
        `Wrote ${flags.newKey}; keep it to yourself. Under signoff in the contract, ` +
          "beside your name, put:",
      );
      return console.log(`\n  public_key: ${publicKey}`);
    }
    if (!receipt || !flags.key) {
      throw new ParityError(
        "missing_option",
        "Give a receipt and --key FILE, or --new-key FILE alone.",
      );
    }
    const signed = await sign(receipt, { key: flags.key });
    if (flags.json) return printJson(signed);
    say(
      `Signed by ${signed.name} as ${signed.role.replace("_", " ")}: ${signed.signature}. ` +
        (signed.waitingFor.length > 0
          ? `Still to sign: ${signed.waitingFor.join(", ")}.`
          : "Both have signed."),
    );
  },
});
