import { listOf, ParityError, quote } from "../../core/error.ts";
import { orNull } from "../../core/result.ts";
import type { Bounds } from "../../stats/bounds/bounds.ts";
import { sum } from "../../stats/descriptive.ts";
import type { FamilyValues } from "../../stats/family_mean.ts";
import { bucket, bucketItems, type Buckets, combine, firstItems } from "../../table/codes.ts";
import { Labels } from "../../table/columns.ts";
import { isFreeText } from "../../table/free_text.ts";
import { columnName } from "../../table/header.ts";
import { refuseLookalikesIn } from "../../table/lookalikes.ts";
import { ruleFor } from "../../table/schema.ts";
import { agreedValues } from "../../trials/check/case_columns.ts";
import { byGroupName, familyMeans, type Group, groupCases } from "../../trials/scoring/groups.ts";
import type { Judging } from "./judging.ts";
import { VERDICT_SCHEMA } from "./schema.ts";

/** The cases of one pair of systems in one bank: one row of a result. */
export interface PairGroup extends Group {
  pair: number;
}

/** How items nest. A case here is one case of one pair of systems, and weighs the same as any. */
export interface VerdictLayout {
  by: string;
  itemsByCase: Buckets;
  /** The chosen pairs, bank by bank. */
  rows: PairGroup[];
  /** Every pair together: by bank, and all at once. */
  banks: Group[];
  all: Group;
}

/** A mean over cases with its bounds, each one-sided at alpha and clustered by family. */
export interface Estimate {
  cases: number;
  value: number | null;
  lower: number | null;
  upper: number | null;
  /** Why there is no value. */
  reason: string | null;
}

/** Lays the items out with one group per value of `by`. Without a bank column, all is core. */
export function layOutVerdicts(judging: Judging, by = "bank"): VerdictLayout {
  const { rowOfItem, pairOfItem, pairs, caseColumns } = judging;
  by = columnName(by);
  const labels = groupLabels(judging, by);
  const names = labels.values.map((value) => `${value ?? `(no ${by})`}`);
  const ids = judging.cases.pick(rowOfItem);
  const rowOfResult = combine({ codes: pairOfItem, count: pairs.length }, labels);
  const caseOfItem = combine(ids, rowOfResult);
  const itemOfCase = firstItems(caseOfItem);

  const family = caseColumns.get("family");
  const familyCount = family?.count ?? 0;
  const families = {
    codes: itemOfCase.map((item) =>
      family?.codes[ids.codes[item]] || familyCount + ids.codes[item]
    ),
    count: familyCount + ids.count,
  };
  const perCase = (perItem: Int32Array): Int32Array => itemOfCase.map((item) => perItem[item]);
  const itemOfRow = Array.from(firstItems(rowOfResult));
  const rows = groupCases(perCase(rowOfResult.codes), itemOfRow.map(String), families).map(
    (group) => {
      const item = Number(group.name);
      return { ...group, name: names[labels.codes[item]], pair: pairOfItem[item] };
    },
  );
  return {
    by,
    itemsByCase: bucket(caseOfItem),
    rows: rows.filter(({ pair }) => pairs[pair].isChosen)
      .sort((a, b) => a.pair - b.pair || byGroupName(a.name, b.name)),
    banks: groupCases(perCase(labels.codes), names, families),
    all: groupCases(new Int32Array(caseOfItem.count), ["all"], families)[0],
  };
}

/** Each case's mean of a value of its items. NaN is left out, and a case of only NaN is NaN. */
export function caseMeans(
  { itemsByCase: { items, starts } }: VerdictLayout,
  valueOf: (item: number) => number,
): Float64Array {
  const means = new Float64Array(starts.length - 1);
  for (let c = 0; c < means.length; c++) {
    let total = 0;
    let count = 0;
    for (let at = starts[c]; at < starts[c + 1]; at++) {
      const value = valueOf(items[at]);
      if (Number.isNaN(value)) continue;
      total += value;
      count++;
    }
    means[c] = total / count;
  }
  return means;
}

/** The items of a group's cases. */
export function itemsIn({ itemsByCase }: VerdictLayout, { cases }: Group): number[] {
  const items: number[] = [];
  for (const c of cases) for (const item of bucketItems(itemsByCase, c)) items.push(item);
  return items;
}

/** The mean of a per-case value over a group. `reason` says why no case might have one. */
export function estimateMean(
  perCase: Float64Array,
  group: Group,
  method: { bounds(values: FamilyValues, alpha: number): Bounds; alpha: number; reason: string },
): Estimate {
  const families = familyMeans(perCase, group);
  const { mean, safeLower: lower, safeUpper: upper } = method.bounds(families, method.alpha);
  const cases = sum(families.weights);
  const reason = cases === 0 ? method.reason : null;
  return { cases, value: orNull(mean), lower: orNull(lower), upper: orNull(upper), reason };
}

/** Each item's group. */
function groupLabels({ frame, items, caseColumns }: Judging, by: string): Labels {
  if (by === "none" || (by === "bank" && !caseColumns.has(by))) {
    return new Labels(by, new Int32Array(items.count), [by === "bank" ? "core" : "all"]);
  }
  const column = frame.columns.get(by);
  const rule = ruleFor(VERDICT_SCHEMA, by);
  if (
    !(column instanceof Labels) || (rule?.type === "label" && rule.isPrivate) ||
    column.values.some((label) => isFreeText(label))
  ) {
    throw new ParityError(
      "unknown_name",
      `There is no column of labels named ${quote(by)} to group by. Choose none, or a column ` +
        `that describes the cases. The table has: ${listOf([...frame.columns.keys()], 30)}.`,
      { by },
    );
  }
  const agreed = agreedValues(column, items);
  if ("conflict" in agreed) {
    const [first, second] = agreed.conflict.map(frame.where);
    throw new ParityError(
      "conflicting_values",
      `Rows cannot follow ${by}: ${first} and ${second} judge the same answers but differ in it. ` +
        "Choose a column that describes the cases; each judge has rows of its own already.",
      { by, first, second },
    );
  }
  if (by !== "case_id") refuseLookalikesIn(frame, column);
  return agreed.perKey;
}
