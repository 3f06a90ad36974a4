import { freeze } from "../../lib/freeze.ts";
import { wordFreeze } from "../../lib/views/study/custody.ts";
import { defineCommand } from "../cli/command.ts";
import { print } from "../cli/output.ts";

export default defineCommand({
  usage: "freeze STUDY",
  about: "Preregisters a study before its holdout is run: checks the design and its size, hashes " +
    "everything that moves a result into preregistration.json, and records that in the ledger. " +
    "If the contract names a run file, it also refuses whatever would stop the holdout's run.",
  examples: ["parity freeze my-study"],
  arguments: [1, 1],
  flags: {},
  async run([study], flags) {
    print(await freeze(study), wordFreeze, flags);
  },
});
