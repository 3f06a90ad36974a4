import { ParityError } from "../../lib/core/error.ts";
import { writeWhole } from "../../lib/io/files.ts";
import { route, type RouteRow } from "../../lib/choose/route/route.ts";
import { wordRoute } from "../../lib/views/route/words.ts";
import { CHOICE_OUTPUT_FLAGS, deliver } from "../cli/choose_output.ts";
import { defineCommand } from "../cli/command.ts";
import { CANDIDATE_FLAGS, readCandidates } from "../cli/field_flags.ts";
import { list, number, numbers, text, toggle } from "../cli/flags.ts";
import { requireReplaceable } from "../cli/write_report.ts";

export default defineCommand({
  usage: "route FILE...",
  about: "Finds the best mix of systems for each objective, from what is known before a call is " +
    "answered. It fits on some cases and is measured on the others, beside the best " +
    "single system and a random mix of equal cost. With --apply it prints a saved policy's " +
    "trials as CSV instead, ready for the gate.",
  examples: [
    "parity route trials.csv --incumbent large --saving 0.3,0.6 --margin 0.05",
    "parity route trials.csv --incumbent large --margin 0.05 --policy policy.json",
    "parity route holdout.csv --apply policy.json > routed.csv",
  ],
  arguments: [0, Infinity],
  flags: {
    saving: numbers(
      "SHARE",
      "Objective: the best quality for this much less per call, such as 0.5",
    ),
    budget: numbers("DOLLARS", "Objective: the best quality for at most this much per call"),
    on: list("COLUMN", "The case columns that the router sees (default request_type, or bank)"),
    testShare: number("SHARE", "The cases that the fit never sees (default 0.5)"),
    seed: number("N", "Decides that split (default 0)"),
    policy: text("FILE", "Save the policy as JSON; several objectives give FILE-OBJECTIVE.json"),
    apply: text("POLICY", "Print the trials of this policy's mix, as a system of its own"),
    name: text("NAME", "With --apply: that system's name (default routed)"),
    evidence: toggle("With --apply: include private text"),
    ...CANDIDATE_FLAGS,
    margin: numbers("N", "Objective: the lowest cost within this margin (default 5% of the range)"),
    ...CHOICE_OUTPUT_FLAGS,
  },
  async run(files, flags) {
    const { apply, saving, budget, margin, policy, out, on } = flags;
    if (apply !== undefined && (saving ?? budget ?? margin ?? policy ?? out ?? on) !== undefined) {
      throw new ParityError(
        "conflicting_options",
        "--apply uses a saved policy and fits none. Fit and apply in two commands.",
      );
    }
    const trials = await readCandidates(files, flags);
    if (apply !== undefined) {
      const { printRouted } = await import("../cli/print_routed.ts");
      return await printRouted(trials, apply, flags);
    }
    const result = route(trials, { ...flags, candidates: flags.candidate });
    if (policy !== undefined) await savePolicies(policy, result.rows);
    await deliver(result, wordRoute, flags, files);
  },
});

async function savePolicies(path: string, rows: readonly RouteRow[]): Promise<void> {
  const { policyJson } = await import("../../lib/formats/policy_file.ts");
  const paths = rows.map(({ objective, target }) =>
    rows.length === 1 ? path : `${path.replace(/\.json$/i, "")}-${objective}-${target}.json`
  );
  for (const path of paths) {
    await requireReplaceable(
      path,
      (text) => /^\{\s*"format": "parity-route"/.test(text),
      "a policy",
    );
  }
  for (const [i, path] of paths.entries()) {
    await writeWhole(path, policyJson(rows[i].policy));
    console.error(`Wrote ${path}`);
  }
}
