import { listOf, ParityError, quote } from "../core/error.ts";
import { integer } from "../core/format.ts";
import { LIMITS } from "../core/limits.ts";
import { type Notice, notice, option } from "../core/notice.ts";
import { fixedWord } from "./cells.ts";
import { ruleFor, type TableSchema } from "./schema.ts";

/** Objects that only hold a row's own fields. `judge.score` is not the score; `result.score` is. */
const WRAPPERS = /^((meta(data)?|case|results?|metrics|scores|eval)\.)+/;

/** A column of ours. A lower rank is a surer match; inside a wrapper, a name ranks one higher. */
interface Meaning {
  ours: string;
  rank: number;
}

/** Headers whose text can stand for an id. */
const QUESTION = /^(inputs?\.)?((user_)?(question|query|input|prompt)|inputs|problem|instruction)$/;

/** What a rename calls each row's place in its file. */
export const ROW_NUMBER = "row_number";
const ROW_NUMBERS = `case_id=${ROW_NUMBER}`;

const OWN = 1;
const ALIAS = 3;
const WEAK = 5;
const spellings = new WeakMap<TableSchema, Map<string, Meaning>>();

/** A header as the kit spells it: `Case ID` is `case_id`. */
export function columnName(header: string): string {
  return fixedWord(header);
}

/** The schema's column that a header may stand for. */
export function columnMeaning(
  schema: TableSchema,
  name: string,
): Meaning | undefined {
  if (ruleFor(schema, name)) return { ours: name, rank: 0 };
  const check = name.replace(/^checks\./, "check.");
  if (ruleFor(schema, check)) return { ours: check, rank: 1 };
  const known = knownSpellings(schema);
  const whole = known.get(squashed(name));
  if (whole) return whole;
  const inner = known.get(squashed(name.replace(WRAPPERS, "")));
  return inner && inner.rank < WEAK ? { ...inner, rank: inner.rank + 1 } : undefined;
}

/** The headers that one rename may mean: files may differ, as in `score=correct,is_right`. */
export function renameChoices(theirs: string): string[] {
  const name = columnName(theirs);
  return name.includes(",") ? [name, ...name.split(/_?,_?/)] : [name];
}

/** The renames that apply to these headers, each with the first of its choices that is there. */
export function appliedRenames(
  typed: readonly string[],
  renames: ReadonlyMap<string, string>,
): [ours: string, theirs: string][] {
  return [...renames].flatMap(([ours, listed]): [string, string][] => {
    const theirs = renameChoices(listed).find((name) => typed.includes(name));
    return theirs === undefined ? [] : [[ours, theirs]];
  });
}

/** A file's headers as the kit spells them. No two may be alike. */
export function typedNames(header: readonly string[], source: string): string[] {
  if (header.length > LIMITS.columns) {
    throw new ParityError(
      "over_limit",
      `${source} has over ${integer(LIMITS.columns)} columns, which is the limit.`,
      { source },
    );
  }
  const typed = header.map((text, i) => columnName(text) || `column_${i + 1}`);
  const repeated = typed.find((name, i) => typed.indexOf(name) !== i);
  if (repeated !== undefined) {
    throw new ParityError(
      "ambiguous_input",
      `${source} has two columns named ${quote(repeated)}. Rename one.`,
      { source, repeated },
    );
  }
  return typed;
}

/**
 * The kit's name for each header of one file: first by the user's renames (ours to theirs), then as
 * typed, then by the usual other names. A column that a rename pushes aside becomes `original_…`.
 * The only source of a required column keeps its place, as `case_id` does in `family=case_id`.
 */
export function resolveHeader(
  header: readonly string[],
  options: { schema: TableSchema; renames: ReadonlyMap<string, string>; source: string },
): string[] {
  const { schema, renames, source } = options;
  const typed = typedNames(header, source);
  const wanted = appliedRenames(typed, renames);
  const meanings = typed.map((name) => columnMeaning(schema, name)?.ours);
  const isOnlySource = (theirs: string): boolean => {
    const ours = meanings[typed.indexOf(theirs)] ?? "";
    return schema.required.includes(ours) && !wanted.some(([name]) => name === ours) &&
      meanings.indexOf(ours) === meanings.lastIndexOf(ours);
  };
  const isRequired = ([ours]: [string, string]): number => Number(schema.required.includes(ours));
  const applied = wanted.filter((rename) => isRequired(rename) || !isOnlySource(rename[1]))
    .sort((a, b) => isRequired(b) - isRequired(a));
  const names = typed.map((name) =>
    applied.find(([, theirs]) => theirs === name)?.[0] ??
      (wanted.some(([ours]) => ours === name) ? `original_${name}` : name)
  );

  const guesses = names.flatMap((name, field) => {
    const meaning = name === typed[field] ? columnMeaning(schema, name) : undefined;
    const isTaken = meaning &&
      (names.includes(meaning.ours) || wanted.some(([ours]) => ours === meaning.ours));
    return meaning && !isTaken ? [{ ...meaning, name, field }] : [];
  });
  for (const [ours, candidates] of Map.groupBy(guesses, ({ ours }) => ours)) {
    const best = Math.min(...candidates.map(({ rank }) => rank));
    const found = candidates.filter(({ rank }) => rank === best);
    if (found.length > 1) {
      throw new ParityError(
        "ambiguous_input",
        `${source} has no ${ours} column, and each of these could be it: ` +
          `${listOf(found.map(({ name }) => name))}. Choose with ` +
          `${option("column", `${ours}=${found[0].name}`)}.`,
        { source, ours },
      );
    }
    names[found[0].field] = ours;
  }
  return names;
}

/** A warning for each column that was taken for one of ours on little evidence. */
export function guessWarnings(schema: TableSchema, names: ReadonlyMap<string, string>): Notice[] {
  return [...names].flatMap(([header, ours]) => {
    const theirs = ruleFor(schema, ours)?.weakAliases?.find((name) =>
      name === squashed(columnName(header))
    );
    if (theirs === undefined) return [];
    const text = `The ${theirs} column was taken for ${ours}. Confirm or change that with ` +
      `${option("column", `${ours}=THEIRS`)}.`;
    return [notice("guessed_column", text, { ours, theirs })];
  });
}

/** The error for a file without a column that it needs. */
export function missingColumn(source: string, name: string, found: readonly string[]): ParityError {
  const question = found.find((text) => QUESTION.test(columnName(text)));
  const otherWays: Record<string, string> = {
    score: ` If each system has a column of scores, list them: ${option("wide", "A,B")}.` +
      (found.includes("output")
        ? " With no scores, people can label the answers in parity review."
        : ""),
    case_id: question === undefined
      ? ` If each row is a case, not a total, and all files have one order, say ${
        option("column", ROW_NUMBERS)
      }.`
      : ` A question can be the id: ${option("column", `case_id=${columnName(question)}`)}.`,
  };
  return new ParityError(
    "missing_column",
    `${source} has no ${name} column. It has: ${listOf(found, 30)}. ` +
      `If one of them is it, say so with ${option("column", `${name}=THEIRS`)}.` +
      (otherWays[name] ?? ""),
    { source, name, found },
  );
}

/** `latencyMs`, `Latency (ms)` and `latency_ms` are one name. */
function squashed(name: string): string {
  return name.replace(/[_.()[\]$%#?]/g, "");
}

/** The schema's names and other names, squashed. */
function knownSpellings(schema: TableSchema): Map<string, Meaning> {
  if (!spellings.has(schema)) {
    const all = Object.entries(schema.columns).flatMap(([ours, rule]) => {
      const ranked = (names: readonly string[] = [], rank: number): [string, Meaning][] =>
        names.map((name) => [squashed(name), { ours, rank }]);
      return [
        ...ranked([ours], OWN),
        ...ranked(rule.aliases, ALIAS),
        ...ranked(rule.weakAliases, WEAK),
      ];
    });
    // The surest meaning of a spelling comes last, and so is the one kept.
    spellings.set(schema, new Map(all.sort(([, a], [, b]) => b.rank - a.rank)));
  }
  return spellings.get(schema)!;
}
