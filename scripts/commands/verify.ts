import { verify } from "../../lib/study/verify/verify.ts";
import type { Outcome } from "../../lib/gate/rules/apply_rules.ts";
import { wordVerification } from "../../lib/views/study/verification.ts";
import { defineCommand } from "../cli/command.ts";
import { text } from "../cli/flags.ts";
import { print } from "../cli/output.ts";

export default defineCommand({
  usage: "verify RECEIPT",
  about: "Checks a receipt's hashes, ledger, signatures and expiry, and recomputes its verdict " +
    "from its own data. Give it the receipt, its page or that page's JSON. It needs none of the " +
    "private cases. Exits with 1 if it does not verify.",
  examples: ["parity verify my-study/receipts/ID.json", "parity verify ID.html"],
  arguments: [1, 1],
  flags: {
    require: text(
      "OUTCOME",
      "Also exit with 1 unless the receipt has this outcome, such as promote",
    ),
    study: text("DIR", "The study's folder, if the receipt has been moved out of it"),
    incumbentModel: text("ID", "The model that the incumbent runs today"),
    candidateModel: text(
      "ID",
      "The model that the candidate runs today; another expires the receipt",
    ),
    out: text("DIR", "Also write the receipt, its signatures and a fresh page into this folder"),
  },
  async run([receipt], flags) {
    const models = { incumbent: flags.incumbentModel, candidate: flags.candidateModel };
    const result = await verify(receipt, {
      study: flags.study,
      models,
      require: flags.require as Outcome | undefined,
    });
    print(result, wordVerification, { ...flags, details: true }); // no check is left out
    if (flags.out !== undefined && result.outcome !== null) {
      const { unpackReceipt } = await import("../../lib/study/verify/unpack.ts");
      console.error(`Wrote ${await unpackReceipt(receipt, flags.out)}`);
    }
    return result.meetsRequirement ?? result.verified ? 0 : 1;
  },
});
