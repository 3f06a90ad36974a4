import { quote } from "../../core/error.ts";
import { series } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { byText } from "../../core/order.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelsOf } from "../../table/frame.ts";

/**
 * Makes one group of names that differ only in letter case or spaces, such as `Yelp` and `yelp`,
 * and returns a warning for each.
 */
export function mergeSpellings(frame: Frame, name: string): Notice[] {
  const column = labelsOf(frame, name);
  if (!column) return [];
  const { values, codes } = column;
  const merged = values.map((_, code) => code);
  const folded = (code: number): string =>
    `${values[code]}`.normalize().toLowerCase().replace(/\s+/g, " ");
  const alike = [...Map.groupBy(merged.slice(1), folded).values()].filter((of) => of.length > 1);
  for (const spellings of alike) {
    spellings.sort((a, b) => byText(`${values[a]}`, `${values[b]}`));
    for (const code of spellings) merged[code] = spellings[0];
  }
  frame.columns.set(name, new Labels(name, codes.map((code) => merged[code]), values));
  return alike.map((of) =>
    notice(
      "merged_spellings",
      `${series(of.map((code) => quote(values[code])))} count as one ${name}.`,
      { name },
    )
  );
}
