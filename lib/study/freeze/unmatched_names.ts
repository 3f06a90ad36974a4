import { quote } from "../../core/error.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { suggest } from "../../core/suggest.ts";
import { type Contract, isSameName } from "../../gate/contract/contract.ts";
import type { CaseFacts } from "../../gate/evidence/evidence.ts";

/** Warnings for names in the contract that match no holdout case and look like a slip for one that does. */
export function unmatchedNames(contract: Contract, holdout: CaseFacts): Notice[] {
  const check = (key: "task_banks" | "request_types", column: (string | null)[]): Notice[] => {
    const labels = [...new Set(column)].filter((label) => label !== null);
    const names = Object.keys(contract[key]);
    const unnamed = labels.filter((label) => !names.some((name) => isSameName(name, label)));
    return names.filter((name) =>
      !labels.some((label) => isSameName(name, label)) && suggest(name, unnamed)
    )
      .map((name) =>
        notice(
          "unmatched_name",
          `${key} has ${quote(name)}, which no holdout case has.${suggest(name, unnamed)}`,
          { key, name },
        )
      );
  };
  return [...check("task_banks", holdout.bank), ...check("request_types", holdout.request_type)];
}
