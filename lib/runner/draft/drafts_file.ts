import { resolve } from "node:path";
import { ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { readFrame } from "../../formats/read_file.ts";
import { readText, statIfExists } from "../../io/files.ts";
import { sha256 } from "../../io/hash.ts";
import { oneOf } from "../../table/cells.ts";
import { textRows } from "../../table/frame.ts";
import type { TableSchema } from "../../table/schema.ts";
import { type Case, ORIGINAL } from "../plan/cases.ts";
import { COLUMN_NAME } from "../plan/check_schema.ts";
import type { RunSpec } from "../plan/run_file.ts";
import type { Sources } from "../plan/sources.ts";

export const DRAFT_KINDS = ["criterion", "case", "variant"] as const;

/** One row of the drafts file. People may add columns, which are kept. */
export type Draft = Record<string, string | undefined> & {
  kind: typeof DRAFT_KINDS[number];
  /** The name of the check, the id of the case or the name of the wording. */
  name: string;
  text: string;
};

export const DRAFT_COLUMNS = [
  "approved_by",
  "kind",
  "name",
  "text",
  "expected",
  "source",
  "source_text",
  "family",
  "written_by",
  "format_version",
] as const;

const DRAFT_SCHEMA: TableSchema = {
  noun: "draft",
  required: ["kind", "name", "text", "approved_by"],
  columns: {
    kind: { type: "label", read: oneOf(DRAFT_KINDS) },
    format_version: { type: "label", read: oneOf(["1"]) },
  },
};

/** What someone may type under `approved_by` to say the opposite. */
const NOT_AN_APPROVAL =
  /^(\P{L}*$|[nx]$|(no|not|nope|false|n\/a|none|null|reject\w*|decline\w*|wrong|todo|tbd|pending|skip\w*|maybe)(?!\p{L}))/iu;

/** Whether a person has put their name to the draft. */
export function isApproved({ approved_by: name = "" }: Draft): boolean {
  return !NOT_AN_APPROVAL.test(name);
}

/** The drafts in a file; none if there is no file yet. */
export async function readDrafts(path: string): Promise<Draft[]> {
  // A file from which every row was deleted has only its header.
  if (!await statIfExists(path) || !/[\r\n]/.test((await readText(path)).trim())) return [];
  const { frame } = await readFrame([path], DRAFT_SCHEMA);
  const seen = new Set<string>();
  return textRows(frame).map((row, i) => {
    const blank = ["kind", "name", "text", ...row.kind === "criterion" ? [] : ["source"]]
      .find((column) => row[column] === undefined);
    const key = JSON.stringify([row.kind, row.name, row.kind === "variant" && row.source]);
    const problem = blank
      ? `${blank} is blank. Fill it in, or remove the row.`
      : seen.has(key)
      ? `there is another ${row.kind} named ${quote(row.name)}. Rename one.`
      : row.kind === "criterion" && !COLUMN_NAME.safeParse(row.name).success &&
        `a criterion's name is in lower case, of letters, digits and _, unlike ${quote(row.name)}.`;
    if (problem) throw new ParityError("invalid_cell", `${frame.where(i)}: ${problem}`);
    seen.add(key);
    return row as Draft;
  });
}

/**
 * Adds the approved drafts to a run file's checks and cases. A draft takes its family and partition
 * from its source as that is now, whatever the file says, and never replaces what the user wrote.
 */
export async function withApproved(
  spec: RunSpec,
  cases: readonly Case[],
  sources: Sources,
): Promise<{ spec: RunSpec; cases: Case[]; warnings: Notice[] }> {
  const file = spec.draft?.file;
  const drafts = file === undefined ? [] : await readDrafts(resolve(sources.folder, file));
  const approved = drafts.filter(isApproved);
  if (approved.length > 0) sources.path(file!);
  const wordings = Map.groupBy(cases, ({ id }) => id);
  const checks = { ...spec.checks };
  const added: Case[] = [];
  const warnings: Notice[] = [];
  for (const draft of approved) {
    const { kind, name, text } = draft;
    const own = wordings.get(draft.source!);
    const isTaken = kind === "criterion"
      ? Object.hasOwn(spec.checks, name)
      : kind === "case"
      ? wordings.has(name)
      : own?.some(({ variant }) => variant === name);
    if (isTaken || (kind !== "criterion" && !own)) {
      const reason = isTaken ? "you have one of that name" : "its source is not among the cases";
      warnings.push(
        notice(
          "draft_not_used",
          `The drafted ${kind} ${quote(name)} is not used, since ${reason}.`,
          { kind, name },
        ),
      );
    } else if (kind !== "criterion") added.push(derived(own![0], draft));
    else checks[name] = { type: "rubric", rubric: text, version: sha256(text).slice(0, 8) };
  }
  const waiting = drafts.filter((draft) => draft.approved_by === undefined).length;
  if (waiting > 0) {
    warnings.push(
      notice(
        "drafts_waiting",
        `${count(waiting, "draft")} in ${file} will count only once a person approves.`,
        { waiting, file },
      ),
    );
  }
  // A source that is a family of its own must now say so, or its drafts would count apart from it.
  const joined = new Set(added.map(({ family }) => family));
  const all = [...cases, ...added].map((item) =>
    joined.has(item.family) ? { ...item, fields: { ...item.fields, family: item.family } } : item
  );
  return { spec: { ...spec, checks }, cases: all, warnings };
}

function derived(source: Case, { kind, name, text: input, expected, written_by }: Draft): Case {
  const provenance = written_by ?? "model";
  if (kind === "variant") {
    const fields = { ...source.fields, variant: name, input, written_by: provenance };
    return { ...source, variant: name, input, fields, logged: undefined, isDraft: true };
  }
  // A new case has an answer key of its own, so only where it belongs is inherited.
  const { family, fixtures } = source;
  const { bank, partition, request_type } = source.fields;
  const given = { bank, partition, request_type, expected, case_id: name, family, input };
  const fields = Object.fromEntries(
    Object.entries({ ...given, written_by: provenance }).filter(([, value]) => value !== undefined),
  ) as Case["fields"];
  return { id: name, variant: ORIGINAL, family, input, fields, fixtures, isDraft: true };
}
