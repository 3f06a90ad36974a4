import { ParityError } from "../../core/error.ts";
import { isFreeText, shownId } from "../../table/free_text.ts";
import { columnName, resolveHeader } from "../../table/header.ts";
import { ruleFor, type TableSchema } from "../../table/schema.ts";
import { isDeclaredPrivate } from "../../trials/schema/privacy.ts";
import { CASE_SCHEMA, TRIAL_SCHEMA } from "../../trials/schema/trial_schema.ts";
import type { Cells, RowEdit, TableEdit } from "./edit_rows.ts";
import { RETAIN_UNTIL, TEXT_DELETED } from "./retention.ts";

/** The id that results show for each case to be deleted, by every way that a file may spell it. */
export type DeletedIds = ReadonlyMap<string, string>;

/** The contract's names for columns: ours to theirs. */
type Renames = Readonly<Record<string, string>>;

/** What the kit reads of a case besides its schema's labels, and that says nothing of a person. */
const CASE_LABELS = ["severity", "written_by", RETAIN_UNTIL, TEXT_DELETED];
/** The private columns of verdict tables, review queues and copies of the cases. */
const OTHER_TEXT =
  /^(output_[ab]|answer(_[12])?|accept_if|reason|finding|fixtures|turns|goal|messages)$/;

/** In the cases file, a deleted case keeps only its id and the labels that group it. */
export function casesEdit(ids: DeletedIds, renames: Renames): TableEdit {
  const isText = (name: string): boolean =>
    ruleFor(CASE_SCHEMA, name) ? isDeclaredPrivate(name) : !CASE_LABELS.includes(name);
  return {
    added: TEXT_DELETED,
    editFor(header) {
      const edit = blanking(header, kitNames(header, CASE_SCHEMA, renames), { ids, isText });
      return edit && ((cells) => {
        const changes = edit(cells);
        return changes && onlyNew(cells, changes.set(TEXT_DELETED, "yes"));
      });
    },
  };
}

/**
 * In any other table, it loses the private columns, and free text in columns that the kit does not
 * know. A table that the contract names gets `renames`. Only there and beside an `output` do the
 * other names of `case_id` count: elsewhere, a column `id` may well be the id of something else.
 */
export function resultsEdit(ids: DeletedIds, renames?: Renames): TableEdit {
  const isText = (name: string, cell: string): boolean => {
    const [root] = name.split(".");
    if (isDeclaredPrivate(name) || isDeclaredPrivate(root) || OTHER_TEXT.test(root)) return true;
    return !ruleFor(TRIAL_SCHEMA, name) && (isFreeText(cell) || /^[[{]/.test(cell));
  };
  return {
    editFor(header) {
      const typed = header.map(columnName);
      const isResults = renames !== undefined || typed.includes("output");
      const names = isResults ? kitNames(header, TRIAL_SCHEMA, renames ?? {}) : typed;
      const edit = blanking(header, names, { ids, isText });
      return edit && ((cells) => {
        const changes = edit(cells);
        return changes && onlyNew(cells, changes);
      });
    },
  };
}

/**
 * A draft is made from its source's text, so it goes whole. `found` gets each drafted case's id.
 */
export function draftsEdit(ids: DeletedIds, found: (id: string) => void): TableEdit {
  const edit: RowEdit = (cells) => {
    if (!ids.has(cells.get("source")!)) return undefined;
    if (cells.get("kind") === "case") found(cells.get("name")!);
    return "remove";
  };
  const columns = ["approved_by", "kind", "name", "source"];
  return { editFor: (header) => columns.every((name) => header.includes(name)) ? edit : undefined };
}

function blanking(
  header: string[],
  names: string[],
  { ids, isText }: { ids: DeletedIds; isText(name: string, cell: string): boolean },
): ((cells: Cells) => Cells | undefined) | undefined {
  if (!names.includes("case_id")) return undefined;
  const idHeader = header[names.indexOf("case_id")];
  return (cells) => {
    const id = ids.get(cells.get(idHeader)!.trim());
    if (id === undefined) return undefined;
    const cleaned = (name: string, cell: string): string => {
      if (name === "case_id") return id;
      // A family that is somebody's words becomes the hash that results know it by.
      if (name === "family") return shownId(cell);
      return isText(name, cell) ? "" : cell;
    };
    return new Map(header.map((typed, i) => [typed, cleaned(names[i], cells.get(typed)!)]));
  };
}

function onlyNew(cells: Cells, changes: Cells): Cells | undefined {
  const differing = [...changes].filter(([name, cell]) => cell !== cells.get(name));
  return differing.length > 0 ? new Map(differing) : undefined;
}

/** None, for a line that cannot be a header. */
function kitNames(header: string[], schema: TableSchema, given: Renames): string[] {
  const renames = new Map(
    Object.entries(given).map(([ours, theirs]) => [columnName(ours), columnName(theirs)]),
  );
  try {
    return resolveHeader(header, { schema, renames, source: "" });
  } catch (error) {
    if (error instanceof ParityError) return [];
    throw error;
  }
}
