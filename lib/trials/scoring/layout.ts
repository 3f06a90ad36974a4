import { listOf, ParityError, quote } from "../../core/error.ts";
import { type Codes, combine, encode, firstItems, pickCodes } from "../../table/codes.ts";
import { type Column, Labels } from "../../table/columns.ts";
import { labelColumn } from "../../table/frame.ts";
import { isPrivateGroup } from "../../table/free_text.ts";
import { columnName } from "../../table/header.ts";
import { refuseLookalikesIn } from "../../table/lookalikes.ts";
import { agreedValues } from "../check/case_columns.ts";
import type { TrialFrame } from "../check/trial_frame.ts";
import { isDeclaredPrivate } from "../schema/privacy.ts";
import { mixedMetrics } from "../schema/usual_columns.ts";

/**
 * How rows nest: trials in variants, variants in cases, cases in families and in the rows of a
 * result. Grouping by a column that varies within a case makes each part a case of its own.
 */
export interface Layout {
  /** The column that the rows of a result follow, or `none`. */
  by: string;
  /** Per row of the table. */
  variants: Codes;
  /** Per variant. */
  cases: Codes;
  /** Each case has one wording, under the same number, so a per-variant array is per case too. */
  isFlat: boolean;
  /** Per case: the code of its id in the table, its family and its group. */
  ids: Int32Array;
  families: Codes;
  groups: Int32Array;
  groupNames: string[];
}

/** Lays the trials out with one group per value of `by`. Without a bank column, all is core. */
export function layOutTrials(frame: TrialFrame, by = "bank"): Layout {
  by = columnName(by);
  if (frame.metricColumn && by !== frame.metricColumn.name) throw mixedMetrics(frame.metricColumn);
  const column = groupColumn(frame, by);
  const agreed = column && agreedValues(column, frame.cases);
  const perCase = frame.caseColumns.get(by) ??
    (agreed && "perKey" in agreed ? agreed.perKey : undefined);
  const isSplit = column !== undefined && perCase === undefined;

  const caseOfRow = isSplit ? combine(frame.cases, column) : frame.cases;
  const variants = isSplit ? combine(caseOfRow, labelColumn(frame, "variant")) : frame.variants;
  const isFlat = variants === frame.cases;
  const rowOfCase = isSplit ? firstItems(caseOfRow) : undefined;
  const ids = rowOfCase ? pickCodes(frame.cases, rowOfCase).codes : new Int32Array(caseOfRow.count);
  if (!rowOfCase) { for (let c = 0; c < ids.length; c++) ids[c] = c; }
  const labels = rowOfCase ? column!.pick(rowOfCase) : perCase;
  return {
    by,
    variants,
    cases: isFlat ? { codes: ids, count: ids.length } : pickCodes(caseOfRow, firstItems(variants)),
    isFlat,
    ids,
    families: familyCodes(frame, ids),
    groups: labels?.codes ?? new Int32Array(ids.length),
    groupNames: labels?.values.map((value) => `${value ?? `(no ${by})`}`) ??
      [by === "bank" ? "core" : "all"],
  };
}

/** The column to group by, unless it is a case column, which the frame has indexed already. */
function groupColumn(frame: TrialFrame, by: string): Labels | undefined {
  if (by === "none" || by === "bank" || frame.caseColumns.has(by)) return undefined;
  const column = frame.columns.get(by);
  if (!column) {
    throw new ParityError(
      "unknown_name",
      `There is no column ${quote(by)} to group by. Choose none, or a column of the table.` +
        ` Those read are: ${listOf([...frame.columns.keys()], 30)}.`,
      { by },
    );
  }
  const labels = asLabels(column);
  if (
    isDeclaredPrivate(by) || by === "system" ||
    labels.values.some((label) => isPrivateGroup(by, label))
  ) {
    const why = by === "system" ? "each row compares systems" : "it holds private text";
    throw new ParityError(
      "unusable_column",
      `Rows cannot follow ${by}: ${why}. Choose another column.`,
      { by },
    );
  }
  if (by !== "case_id") refuseLookalikesIn(frame, labels);
  return labels;
}

function asLabels(column: Column): Labels {
  if (column instanceof Labels) return column;
  const { codes, values } = encode([null, ...column]);
  return new Labels(column.name, codes.subarray(1), values);
}

/** A case with no family is a family of its own. */
function familyCodes(frame: TrialFrame, ids: Int32Array): Codes {
  const family = frame.families;
  if (!family) return { codes: ids, count: frame.cases.count };
  const codes = new Int32Array(ids.length);
  for (let c = 0; c < ids.length; c++) codes[c] = family.codes[ids[c]] || family.count + ids[c];
  return { codes, count: family.count + frame.cases.count };
}
