import { ParityError, quote } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import { type Codes, combine, pickCodes } from "../../table/codes.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { CASE_COLUMNS } from "../schema/trial_schema.ts";
import { normalizedTexts } from "./copies.ts";

/** One value per key, or the first two rows of one key that disagree. */
export type AgreedValues = { perKey: Labels; hasBlanks: boolean } | { conflict: [number, number] };

/** Each key's value in a column. A blank agrees with anything. */
export function agreedValues(column: Labels, keys: Codes): AgreedValues {
  const codes = column.codes;
  const keyOf = keys.codes;
  const perKey = new Int32Array(keys.count);
  let hasBlanks = false;
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row];
    if (code === 0) hasBlanks = true;
    else if ((perKey[keyOf[row]] ||= code) !== code) {
      return { conflict: [codes.findIndex((c, i) => c !== 0 && keyOf[i] === keyOf[row]), row] };
    }
  }
  return { perKey: new Labels(column.name, perKey, column.values), hasBlanks };
}

/**
 * The family, bank and other case columns, indexed by the code of the case id. A value that only
 * some of a case's rows give is written into the frame for the rest, so filters keep cases whole.
 */
export function indexCaseColumns(frame: Frame): Map<string, Labels> {
  const cases = labelColumn(frame, "case_id")!;
  const columns = new Map<string, Labels>();
  for (const name of CASE_COLUMNS) {
    const column = labelColumn(frame, name);
    if (!column) continue;
    const agreed = agreedValues(column, cases);
    if ("conflict" in agreed) {
      const [first, second] = agreed.conflict;
      throw new ParityError(
        "conflicting_values",
        `${frame.where(second)}: case ${quote(cases.at(second))} has ${name} ` +
          `${quote(column.at(second))}, but ${frame.where(first)} gives it ` +
          `${quote(column.at(first))}. A case has one ${name}: correct one of them.`,
        { name },
      );
    }
    if (agreed.hasBlanks) frame.columns.set(name, agreed.perKey.pick(cases.codes));
    if (agreed.perKey.codes.some((code) => code !== 0)) columns.set(name, agreed.perKey);
  }
  return columns;
}

/** Stops an id from standing for two different questions, as in the logs of two different tasks. */
export function refuseDifferentCases(frame: Frame, names = ["case_hash", "input"]): void {
  const cases = labelColumn(frame, "case_id")!;
  for (const name of names) {
    const conflict = textConflict(frame, labelColumn(frame, name));
    if (!conflict) continue;
    const [first, second] = conflict;
    const wayOut = name === "case_hash" || name === "input"
      ? ""
      : ` If ${name} is not the input, rename it: ${option("column", `note=${name}`)}.`;
    throw new ParityError(
      "not_pairable",
      `${frame.where(first)} and ${frame.where(second)} both have the id ` +
        `${quote(cases.at(first))} but different inputs, so they are not the same case. Compare ` +
        "runs of the same task; if these are wordings of one case, add a variant column." + wayOut,
      { name },
    );
  }
}

/** Two rows of one wording of a case whose texts differ in more than letter case and spacing. */
export function textConflict(
  frame: Frame,
  column: Labels | undefined,
): [number, number] | undefined {
  if (!column) return undefined;
  const wordings = combine(labelColumn(frame, "case_id")!, labelColumn(frame, "variant"));
  if (!("conflict" in agreedValues(column, wordings))) return undefined;
  const texts = normalizedTexts(column);
  const compared = new Labels(column.name, pickCodes(texts, column.codes).codes, texts.values);
  const agreed = agreedValues(compared, wordings);
  return "conflict" in agreed ? agreed.conflict : undefined;
}
