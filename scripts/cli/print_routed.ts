import { readPolicy } from "../../lib/formats/policy_file.ts";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { routedTrials } from "../../lib/choose/route/routed_trials.ts";
import { privateColumns } from "../../lib/trials/schema/privacy.ts";
import { type Table, tableFacts } from "../../lib/table/table.ts";
import { printJson, stream, warn } from "./output.ts";

/** Prints the trials of a policy's mix alone, to be given beside the file that they came from. */
export async function printRouted(
  trials: Table,
  policyFile: string,
  { name, evidence, json }: { name?: string; evidence?: boolean; json?: boolean },
): Promise<void> {
  const routed = routedTrials(trials, await readPolicy(policyFile), { name, alone: true });
  tableFacts(routed).warnings.forEach(warn);
  const hidden = evidence ? [] : privateColumns(routed).filter((column) => column !== "routed_to");
  const shown = routed.select(routed.columnNames().filter((column) => !hidden.includes(column)));
  if (json) printJson(shown.objects());
  else stream([toCsv(shown, { evidence: true })]);
}
