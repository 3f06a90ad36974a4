import { basename, dirname, resolve } from "node:path";
import { listOf, ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { notice, option } from "../../core/notice.ts";
import { suggest } from "../../core/suggest.ts";
import { ObjectWriter } from "../../table/build/object_writer.ts";
import { isSameName } from "../../table/cells.ts";
import type { Cell } from "../../table/columns.ts";
import { columnMeaning, columnName, renameChoices } from "../../table/header.ts";
import { CASE_COLUMNS } from "../../trials/schema/trial_schema.ts";
import {
  calledTools,
  toolsCalledCell,
  transcriptCell,
  type Turn,
} from "../../trials/transcript.ts";
import { isObject } from "../json/lines.ts";
import type { Target } from "../target.ts";

/** A trial in our column names. A field that is `undefined` makes no column. */
export type LogRow = Record<string, Cell>;

/** The columns that logs get beyond those of the trial table. */
const LOG_COLUMNS = ["task", "limit", "stop_reason", "working_ms"];

/** Adds a log's trials to the table. */
export function writeRows(rows: Iterable<LogRow>, { builder, path }: Target): void {
  if (!builder.schema.required.includes("score")) {
    throw new ParityError(
      "unsupported_format",
      `${path} is a harness's log of trials, not a table of ${builder.schema.noun}s.`,
      { path },
    );
  }
  const writer = new ObjectWriter(builder, { name: path });
  for (const row of rows) {
    writer.add(Object.fromEntries(Object.entries(row).filter(([, cell]) => cell !== undefined)));
  }
  writer.flush();
}

/** A column that takes work to build, and is built only for a command that reads it. */
export function optionalColumn(target: Target, name: string, build: () => Cell): LogRow {
  return readsColumn(target, name) ? { [name]: build() } : {};
}

/** The transcript of these turns, and the tools that the assistant called in them. */
export function conversationColumns(turns: readonly Turn[] | null, target: Target): LogRow {
  if (!turns) return {};
  const own = turns.filter(({ role }) => role === "assistant");
  return {
    ...optionalColumn(target, "tools_called", () => toolsCalledCell(calledTools(own))),
    ...optionalColumn(target, "transcript", () => transcriptCell(turns)),
  };
}

/** The last thing that the assistant said. */
export function lastAnswer(turns: readonly Turn[] | null): string | undefined {
  return turns?.findLast(({ role, content }) => role === "assistant" && content)?.content;
}

/** Whether the command reads this column of a log, under its own name or the user's. */
export function readsColumn({ builder }: Target, name: string): boolean {
  return builder.reads(builder.meaningOf(name) ?? name);
}

/** Whether the command reads a scorer's reasons: it may give the score, or be a check. */
export function readsReason(target: Target, scorer: string): boolean {
  return readsColumn(target, "grader_reason") ||
    readsColumn(target, `reason.${columnName(scorer)}`);
}

/** A trial's named checks, and why each passed or failed. */
export function checkCells(
  checks: readonly { name: string; passed: Cell; reason?: string }[],
): LogRow {
  return Object.fromEntries([
    ...checks.map(({ name, passed }) => [`check.${columnName(name)}`, passed]),
    ...checks.map(({ name, reason }) => [`reason.${columnName(name)}`, reason]),
  ]);
}

/** Warns about a log, by its base name. */
export function warnAboutLog({ builder, path }: Target, code: string, text: string): void {
  // Every Harbor job has a file of this name.
  const file = basename(basename(path) === "result.json" ? dirname(resolve(path)) : path);
  builder.warnings.push(notice(code, `${file}: ${text}`, { file }));
}

/** Warns if any trials are of some kind: `3 trials were ...`. */
export function warnAboutTrials(target: Target, code: string, trials: number, were: string): void {
  if (trials > 0) {
    warnAboutLog(target, code, `${count(trials, "trial was", "trials were")} ${were}`);
  }
}

/** The headers that the user's renames ask for. */
export function askedColumns({ options }: Target): string[] {
  return Object.values(options.column ?? {}).flatMap(renameChoices);
}

/**
 * A sample's metadata as columns. Only the case columns keep our meaning: any other key that we
 * might mistake, such as `status`, becomes `metadata_status`. `--column` reaches nested fields.
 */
export function metadataColumns(metadata: unknown, target: Target): LogRow {
  const { builder } = target;
  const asked = askedColumns(target);
  const row: LogRow = {};
  const visit = (fields: unknown, prefix: string): void => {
    for (const [key, value] of Object.entries(isObject(fields) ? fields : {})) {
      const name = prefix + columnName(key);
      const inner = [`${name}.`, `metadata.${name}.`];
      if (asked.some((theirs) => inner.some((start) => theirs.startsWith(start)))) {
        visit(value, `${name}.`);
      }
      const ours = columnMeaning(builder.schema, name)?.ours;
      const isOfCase = ours === "variant" || CASE_COLUMNS.some((column) => column === ours);
      const isNested = typeof value === "object" && value !== null;
      if ((isNested && !isOfCase) || name === "" || name.startsWith("_")) continue;
      const cell = isNested ? JSON.stringify(value) : value as Cell;
      const isTaken = (ours && !isOfCase) || LOG_COLUMNS.includes(name);
      if (asked.includes(`metadata.${name}`)) row[`metadata.${name}`] = cell;
      else row[isTaken ? `metadata_${name}` : name] = cell;
    }
  };
  visit(metadata, "");
  return row;
}

/** The fields of a question as private columns such as `vars.topic`, for `--column` to rename. */
export function questionColumns(fields: unknown, prefix: "doc" | "vars"): LogRow {
  return Object.fromEntries(
    Object.entries(isObject(fields) ? fields : {})
      .map(([key, value]) => [`${prefix}.${columnName(key)}`, asText(value)]),
  );
}

/** Text as it is, and any other value as JSON. */
export function asText(value: unknown): string | undefined {
  return typeof value === "string" ? value : value === null ? undefined : JSON.stringify(value);
}

/** The one option that a log offers, or the one that the user names, or a message with them all. */
export function choose(
  what: "scorer" | "filter" | "metric",
  offered: readonly string[],
  { path, options }: Target,
): string {
  const given = options[what];
  if (given === undefined && offered.length === 1) return offered[0];
  const wanted = given === undefined ? [] : [given, ...given.split(",").map((name) => name.trim())];
  const found = wanted.find((name) => offered.includes(name));
  if (found !== undefined) return found;
  const alike = offered.filter((name) => wanted.some((typed) => isSameName(name, typed)));
  if (alike.length === 1) return alike[0];
  const example = /^[\w./-]+$/.test(offered[0]) ? offered[0] : "NAME";
  throw new ParityError(
    "ambiguous_input",
    given === undefined
      ? `${path} has ${count(offered.length, what)}: ${listOf(offered)}. ` +
        `Choose one, such as ${option(what, example)}.`
      : `${path} has no ${what} ${quote(given)}.${suggest(given, offered)} ` +
        `It has: ${listOf(offered) || "none"}.`,
    { path, given },
  );
}
