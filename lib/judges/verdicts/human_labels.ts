import { ParityError, quote } from "../../core/error.ts";
import type { Codes } from "../../table/codes.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { panelVerdict } from "../panel/panel.ts";
import { VERDICT_HELP, verdictWord } from "./schema.ts";
import { isVote, type Judged, parseVotes, UNGRADED, UNSTABLE } from "./votes.ts";

/**
 * Each item's human label: the `human` column or, where that is blank, the majority of the columns
 * named `human_…`. It is `UNGRADED` with no label, and `UNSTABLE` where people had no majority.
 */
export function readHumanLabels(
  frame: Frame,
  items: Codes,
  reading: { judged: Judged; signs: Int8Array },
): Int8Array {
  const perItem = (column: Labels): Int8Array => {
    const votes = parseVotes(frame, column, reading);
    const labels = new Int8Array(items.count).fill(UNGRADED);
    for (let row = 0; row < votes.length; row++) {
      if (!isVote(votes[row])) continue;
      const item = items.codes[row];
      if (isVote(labels[item]) && labels[item] !== votes[row]) {
        const first = votes.findIndex((vote, i) => isVote(vote) && items.codes[i] === item);
        throw new ParityError(
          "conflicting_values",
          `${frame.where(row)}: ${column.name} is ${quote(column.at(row))}, but ` +
            `${frame.where(first)} gives the same answers another label. Correct one, or give ` +
            "each person a column: human_1, human_2 and so on.",
        );
      }
      labels[item] = votes[row];
    }
    return labels;
  };

  const human = labelColumn(frame, "human");
  const labels = human ? perItem(human) : new Int8Array(items.count).fill(UNGRADED);
  const people = personColumns(frame).map(perItem);
  for (let item = 0; people.length > 0 && item < labels.length; item++) {
    if (isVote(labels[item])) continue;
    const given = people.map((person) => person[item]).filter(isVote);
    if (given.length > 0) labels[item] = panelVerdict(given) ?? UNSTABLE;
  }
  return labels;
}

/** The `human_…` columns that mostly hold verdicts, unlike `human_notes`. */
function personColumns(frame: Frame): Labels[] {
  return [...frame.columns].flatMap(([name, column]) => {
    if (!name.startsWith("human_") || !(column instanceof Labels)) return [];
    const words = column.values.map((value) => value === null ? null : verdictWord(`${value}`));
    let balance = 0;
    for (const code of column.codes) if (code !== 0) balance += words[code] === undefined ? -1 : 1;
    if (balance <= 0) return [];
    const bad = column.codes.findIndex((code) => words[code] === undefined);
    if (bad >= 0) {
      throw new ParityError(
        "invalid_cell",
        `${frame.where(bad)}: ${name} is ${quote(column.at(bad))}. ${VERDICT_HELP}`,
        { name },
      );
    }
    return new Labels(name, column.codes, words.map((word) => word ?? null));
  });
}
