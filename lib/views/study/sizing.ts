import { decimal, integer, percent, plain } from "../../core/format.ts";
import type { SizedRow, Sizing } from "../../gate/rehearse/holdout_size.ts";
import type { Scale } from "../../trials/scoring/scale.ts";
import { score } from "../scores.ts";
import { type TableView, tableView } from "../wording.ts";

const SOURCES: Record<Sizing["source"], string> = {
  development: "development results of these systems",
  proxy: "development results of stand-in systems",
  sd: "the contract's SD",
};

/** The calculated size of each parity row, beside what the holdout has. */
export function sizingTable({ rows, source, power }: Sizing, scale: Scale): TableView[] {
  return tableView(`Size for ${percent(power)} power, from ${SOURCES[source]}`, rows, {
    Row: (row: SizedRow) => row.name,
    Margin: (row) => plain(row.margin),
    "Planned SD": (row) => score(row.sd, scale),
    Textbook: (row) => integer(row.textbookPairs),
    Needs: (row) => integer(row.needed),
    "Has (effective)": (row) => decimal(row.effectiveFamilies, 1),
    Lacks: (row) => integer(row.lacking),
  });
}
