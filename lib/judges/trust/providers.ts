import { option } from "../../core/notice.ts";
import { modelMaker } from "../../models/identity.ts";
import { labelColumn } from "../../table/frame.ts";
import type { Judging } from "../verdicts/judging.ts";
import { requireName } from "../verdicts/schema.ts";

/** A judge's or a system's provider, and how it is known. */
export interface ProviderRow {
  name: string;
  provider: string | null;
  source: "option" | "column" | "name" | null;
}

/**
 * The provider of each judge and system: as the user says, else by its name, else from a column.
 */
export function findProviders(
  { frame, judges, pairs, pairOfRow, signs }: Judging,
  given: Readonly<Record<string, string>> = {},
): Map<string, ProviderRow> {
  const names = [...new Set([...judges, ...pairs.flatMap((p) => [p.incumbent, p.candidate])])];
  const rows = new Map(names.map((name): [string, ProviderRow] => {
    const provider = modelMaker(name);
    return [name, { name, provider, source: provider === null ? null : "name" }];
  }));
  const set = (name: string, provider: unknown, source: ProviderRow["source"]): void =>
    void rows.set(name, { name, provider: `${provider}`.toLowerCase(), source });

  const side = (row: number, sign: number): string =>
    pairs[pairOfRow.codes[row]][signs[row] === sign ? "candidate" : "incumbent"];
  const owners: Record<string, (row: number) => string> = {
    judge_provider: (row) => `${labelColumn(frame, "judge")!.at(row)}`,
    provider_a: (row) => side(row, -1),
    provider_b: (row) => side(row, 1),
  };
  for (const [name, ownerOf] of Object.entries(owners)) {
    const column = labelColumn(frame, name);
    column?.codes.forEach((code, row) => {
      if (code !== 0 && rows.get(ownerOf(row))!.source !== "column") {
        // Such a column often names the host, and a name that gives away the maker is surer.
        if (modelMaker(ownerOf(row)) === null) set(ownerOf(row), column.values[code], "column");
      }
    });
  }
  for (const [name, provider] of Object.entries(given)) {
    set(requireName(names, name, option("provider"), "name"), provider, "option");
  }
  return rows;
}
