import { quote } from "../core/error.ts";
import { suggest } from "../core/suggest.ts";
import { type Contract, isSameName } from "./contract.ts";
import type { CaseFacts } from "./evidence.ts";

/** Warnings for names in the contract that match no holdout case and look like a slip for one that does. */
export function unmatchedNames(contract: Contract, holdout: CaseFacts): string[] {
  const check = (key: "task_banks" | "request_types", column: (string | null)[]): string[] => {
    const labels = [...new Set(column)].filter((label) => label !== null);
    const names = Object.keys(contract[key]);
    const unnamed = labels.filter((label) => !names.some((name) => isSameName(name, label)));
    return names.filter((name) =>
      !labels.some((label) => isSameName(name, label)) && suggest(name, unnamed)
    )
      .map((name) =>
        `${key} has ${quote(name)}, which no holdout case has.${suggest(name, unnamed)}`
      );
  };
  return [...check("task_banks", holdout.bank), ...check("request_types", holdout.request_type)];
}
