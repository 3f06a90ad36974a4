import type { SourceScanResult, SourceScanRow } from "../../choose/prices/source_scan.ts";
import { count, dollars, integer, series, UNKNOWN } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { costChange } from "../scores.ts";
import { type CellView, sentences, type TableView, tableView, type Wording } from "../wording.ts";
import { expiryFinding, volumeText } from "./prices_used.ts";

/** The models that a codebase names, in words. */
export function wordSourceScan(result: SourceScanResult): Wording {
  const { rows, denominators, settings: { source } } = result;
  const unpinned = rows.filter(({ isPinned }) => isPinned === false);
  const unpriced = rows.filter(({ reason }) => reason === "no_price");
  const replaceable = rows.filter(({ cheaper }) => cheaper !== null);
  const names = (some: SourceScanRow[]): string => series(some.map(({ model }) => model), 3);
  const searched = count(denominators.files, "file");
  const limits = "A name that is built at run time, or kept in an ignored file such as .env, is " +
    "not found, and a name that is found may be out of use.";
  return {
    title: "Models in the source",
    subject: `Models named in ${source}`,
    headline: rows.length === 0
      ? `Found no model's name in ${searched}.`
      : `Found ${count(rows.length, "model")} in ${searched}: ${integer(unpinned.length)} ` +
        `unpinned, ${integer(unpriced.length)} with no price, and ${integer(replaceable.length)} ` +
        "with a cheaper model, quality unverified.",
    tone: unpinned.length + unpriced.length + replaceable.length > 0 ? "open" : "plain",
    findings: sentences(
      rows.length === 0 && limits,
      unpinned.length > 0 &&
        `Unpinned: ${names(unpinned)}. A provider may point an undated name at another model, so ` +
          "name a dated snapshot where there is one.",
      unpriced.length > 0 &&
        `No price: ${names(unpriced)}. Give prices with ${option("priceFile", "FILE")}.`,
      replaceable.length > 0 &&
        `Would cost less: ${series(replaceable.map(switchText), 2)}. No model was run.`,
      rows.some(({ cost }) => cost !== null) &&
        `Costs are for ${volumeText(denominators)} each, not for your traffic.`,
      ...expiryFinding(rows.filter(({ expired, cheaper }) => expired || cheaper?.expired)),
    ),
    tables: sourceTables(rows, replaceable),
    notes: rows.length === 0 ? [] : [
      limits,
      "`parity prices --model NAME` lists all that would cost less than one model. Another model " +
      "may count tokens differently or think for longer, and a listed one may have been retired.",
    ],
    method: [
      "Code and settings are searched for values that are a model's id. Comments, prose, data, " +
      "binaries, lock files, vendored code and what git ignores are left out. Every model is " +
      "priced at the same volume.",
    ],
  };
}

function switchText({ model, cheaper }: SourceScanRow): string {
  return `${cheaper!.model} for ${model} (${savingText(cheaper!.saving)})`;
}

function savingText(saving: number | null): string {
  return costChange(saving === null ? null : 1 - saving);
}

function costCell({ cost, reason }: SourceScanRow): CellView {
  if (reason === "no_price") return { text: "no price", tone: "open" };
  return reason === "not_chat" ? "not for chat" : dollars(cost);
}

function sourceTables(rows: SourceScanRow[], replaceable: SourceScanRow[]): TableView[] {
  const places = rows.flatMap(({ model, places }) => places.map((place) => ({ model, ...place })));
  return [
    ...tableView("Models, the most named first", rows, {
      Model: (row) => row.model,
      Pinned: ({ isPinned }) => isPinned === null ? UNKNOWN : isPinned ? "yes" : "no",
      Cost: costCell,
      Places: (row) => integer(row.places.length),
      "First at": ({ places: [{ file, line }] }) => `${file}:${line}`,
    }),
    ...tableView("What would cost less, quality unverified", replaceable, {
      Model: (row) => row.model,
      "Cheaper models": (row) => integer(row.cheaperModels),
      "Such as": ({ cheaper }) => cheaper!.model,
      Provider: ({ cheaper }) => cheaper!.provider,
      Change: ({ cheaper }) => savingText(cheaper!.saving),
    }),
    ...tableView("Every place", places.length > rows.length ? places : [], {
      Model: (place) => place.model,
      At: ({ file, line }) => `${file}:${line}`,
    }, { isDetail: true }),
  ];
}
