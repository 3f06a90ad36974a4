import { listOf, ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import type { Target } from "../target.ts";
import { type Fields, isObject } from "./lines.ts";

/**
 * The rows of a JSON object that is no harness's log: `columns` and `data`, or a table by columns,
 * as pandas and R save one; a list under some key, such as `{"data": [...]}`; rows under
 * their keys; or else the object as one row.
 */
export function rowsInside(document: Fields, target: Target): unknown[] {
  const { path, builder, options } = target;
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

  const lists = listsIn(document);
  const named = lists.has(options.sheet!) ? [options.sheet!] : options.sheet?.split(/\s*,\s*/);
  if (named?.some((name) => lists.has(name))) return namedLists(lists, named, target);
  const hasAll = (row: Fields): boolean =>
    required.every((name) => builder.finds(name, pathsIn(row)));
  if (required.every((name) => keyOf(document, name))) return [document];
  const complete = [...lists].filter(([, [first]]) => hasAll(first));
  // With an id of its own the object may be a row, and then a list in it is no table.
  const partial = [...lists].filter(([name]) =>
    idKey === undefined && Object.hasOwn(document, name)
  );
  const found = complete.length > 0 ? complete : partial;
  if (found.length <= 1) return found[0]?.[1] ?? keyedRows(document, target) ?? [document];
  const names = found.map(([name]) => name);
  throw new ParityError(
    "ambiguous_input",
    `${path} holds several lists that could be its rows: ${listOf(names)}. ` +
      (builder.schema.noun === "trial"
        ? `Choose one with ${option("sheet", names[0])} or, if each is a system's, list them: ` +
          `${option("sheet", names.slice(0, 2).join(","))}.`
        : "Save the one that you mean as a file of its own."),
    { path, hasNoTable: complete.length === 0 },
  );
}

/** The lists of objects in a document, by their paths, such as `run.results`. */
function listsIn(fields: Fields, prefix = ""): Map<string, Fields[]> {
  return new Map(
    Object.entries(fields).flatMap(([key, value]): [string, Fields[]][] =>
      isObject(value)
        ? [...listsIn(value, `${prefix}${key}.`)]
        : Array.isArray(value) && isObject(value[0])
        ? [[prefix + key, value]]
        : []
    ),
  );
}

/** The paths of an object's fields, nested ones included. */
function pathsIn(fields: Fields): string[] {
  return Object.entries(fields).flatMap((
    [key, value],
  ) => [key, ...isObject(value) ? pathsIn(value).map((path) => `${key}.${path}`) : []]);
}

/** The rows of the lists that the user names. Of several, each is the system of its rows. */
function namedLists(
  lists: Map<string, Fields[]>,
  names: readonly string[],
  { path, builder }: Target,
): unknown[] {
  return names.flatMap((name) => {
    const rows = lists.get(name);
    if (!rows) {
      throw new ParityError(
        "unknown_name",
        `${path} has no list ${quote(name)}. It has: ${listOf([...lists.keys()])}.`,
        { path },
      );
    }
    const isNamed = names.length === 1 || builder.finds("system", Object.keys(rows[0]));
    return isNamed ? rows : rows.map((row) => isObject(row) ? { ...row, system: name } : row);
  });
}

/** An object of rows, as pandas' `index` layout is. Each row's key becomes its `row_key`. */
function keyedRows(document: Fields, { builder }: Target): Fields[] | undefined {
  const rows = Object.values(document);
  const isTable = rows.length > 1 && rows.every(isObject) &&
    builder.schema.required.slice(-1).some((name) => builder.finds(name, pathsIn(rows[0])));
  if (!isTable) return undefined;
  const hasIds = builder.finds("case_id", pathsIn(rows[0]));
  return Object.keys(document).map((key, i) => hasIds ? rows[i] : { row_key: key, ...rows[i] });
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
