import type { AnalysisResult } from "../../lib/analysis/analyse.ts";
import { flagName } from "../../lib/core/notice.ts";
import { nextStep } from "../../lib/views/runner/next_step.ts";

/** What `parity report` says when it is given nothing. */
export const WITHOUT_FILES: string = [
  "Usage: parity report FILE...",
  "",
  "With a file of results for each system, the one in use first:",
  "  parity report old.csv new.csv",
  "With both in one file that has case_id, system and score:",
  "  parity report results.csv --incumbent NAME",
  "With production traces and no results yet:",
  "  parity init my-study --from traces.jsonl",
  "To try it on a synthetic sample:",
  "  parity init sample",
  "  parity report sample/development.csv",
].join("\n");

/**
 * What a newcomer types after a comparison's report. One who gave any flag but the systems' names
 * gets nothing, since a command that left that flag out would answer another question.
 */
export function afterReport(
  [lead]: readonly AnalysisResult[],
  files: readonly string[],
  flags: { incumbent?: string; candidate?: string },
): string[] {
  const given = Object.entries(flags);
  const isPlain = given.every(([name]) => name === "incumbent" || name === "candidate");
  // A pipe cannot be read again.
  const isPiped = files.some((file) => /(^|=)\/(dev|proc)\//.test(file));
  if (lead.kind !== "compare" || !isPlain || isPiped) return [];
  const inputs = [...files, ...given.flatMap(([name, value]) => [flagName(name), value])];
  const byResult = {
    non_inferior: nextStep("init", "my-study", "--from", ...inputs),
    inconclusive: nextStep("size", ...inputs),
    inferior: nextStep("report", ...inputs, "--evidence", "--out", "private-report.html"),
  };
  return [nextStep("compare", ...inputs, "--details"), byResult[lead.overall.result]];
}
