import { rehearse } from "../../lib/study/rehearse.ts";
import { wordRehearsal } from "../../lib/views/study/planning.ts";
import { defineCommand } from "../cli/command.ts";
import { number } from "../cli/flags.ts";
import { print } from "../cli/output.ts";

export default defineCommand({
  usage: "rehearse STUDY",
  about: "Simulates the whole contract from the development results: how often would an equal " +
    "candidate be promoted, how often one that is worse by the margin, and which rule stops it? " +
    "Finds hopeless designs before they burn a holdout.",
  examples: ["parity rehearse my-study"],
  arguments: [1, 1],
  flags: {
    runs: number("N", "Simulated holdouts per scenario (default 1000; fewer past 500 cases)"),
    seed: number("N", "Default 1"),
  },
  async run([study], flags) {
    print(await rehearse(study, flags), wordRehearsal, flags);
  },
});
