import { listOf, ParityError } from "../../core/error.ts";
import type { Target } from "../target.ts";
import { type Fields, isObject } from "./lines.ts";

/**
 * The rows of a JSON object that is no harness's log: `columns` and `data`, or a table by columns,
 * as pandas and R save one; a list under some key, such as `{"data": [...]}`; or else the object
 * as one row.
 */
export function rowsInside(document: Fields, { path, builder }: Target): unknown[] {
  if ("n-samples" in document || "lm_eval_version" in document) {
    throw new ParityError(
      "no_rows",
      `${path} holds only lm-evaluation-harness's totals, and no samples file of its run is ` +
        "beside it. Run the harness with --log_samples, and give the folder that it writes.",
      { path },
    );
  }
  const { columns, data } = document;
  if (Array.isArray(columns) && Array.isArray(data) && data.every(Array.isArray)) {
    return data.map((row, i) => {
      if (row.length === columns.length) {
        return Object.fromEntries(columns.map((name, field) => [name, row[field]]));
      }
      throw new ParityError(
        "malformed_file",
        `${path}, row ${i + 1}: it needs one value for each of the ${columns.length} columns.`,
        { path },
      );
    });
  }
  const { required } = builder.schema;
  const keyOf = (fields: Fields, name: string): string | undefined =>
    Object.keys(fields).find((key) => builder.meaningOf(key) === name);
  const idKey = keyOf(document, required[0]);
  const byColumns = idKey === undefined ? undefined : rowsOfColumns(document, document[idKey]);
  if (byColumns) return byColumns;

  // With an id of its own the object may be a row, and then a list in it is no table.
  const isTable = ([first]: unknown[]): boolean =>
    isObject(first) && (idKey === undefined || required.every((name) => keyOf(first, name)));
  const isRow = required.every((name) => keyOf(document, name));
  const lists = Object.keys(document)
    .filter((key) => !isRow && Array.isArray(document[key]) && isTable(document[key]));
  if (lists.length <= 1) return lists.length === 1 ? document[lists[0]] as unknown[] : [document];
  throw new ParityError(
    "ambiguous_input",
    `${path} holds several lists that could be its rows: ${listOf(lists)}. ` +
      "Save the one that you mean as a file of its own.",
    { path },
  );
}

/** Every field must be a list, or a map from row numbers, of the same length as the ids. */
function rowsOfColumns(document: Fields, ids: unknown): Fields[] | undefined {
  const placesOf = (column: unknown): string[] =>
    typeof column === "object" && column !== null ? Object.keys(column) : [];
  const places = placesOf(ids);
  const columns = Object.entries(document) as [string, Fields][];
  const isTable = places.length > 0 && places.every((place) => /^\d+$/.test(place)) &&
    columns.every(([, column]) => placesOf(column).length === places.length);
  if (!isTable) return undefined;
  return places.map((place) =>
    Object.fromEntries(columns.map(([name, column]) => [name, column[place]]))
  );
}
