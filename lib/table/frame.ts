import { type Column, Labels, Numbers } from "./columns.ts";

/** Checked, typed columns of equal length: what hot loops read. */
export interface Frame {
  length: number;
  columns: Map<string, Column>;
  /** Where a row came from, for messages: `trials.csv, row 2 (line 3)`. */
  where(row: number): string;
}

/** A column of labels, if the frame has it. */
export function labelColumn(frame: Frame, name: string): Labels | undefined {
  const column = frame.columns.get(name);
  return column instanceof Labels ? column : undefined;
}

/** The values of a numeric column, if the frame has it. Blank is NaN. */
export function numberColumn(frame: Frame, name: string): Float64Array | undefined {
  const column = frame.columns.get(name);
  return column instanceof Numbers ? column.values : undefined;
}

/** These rows, in this order. */
export function pickRows(frame: Frame, rows: ArrayLike<number>): Frame {
  return {
    length: rows.length,
    columns: new Map([...frame.columns].map(([name, column]) => [name, column.pick(rows)])),
    where: (row) => frame.where(rows[row]),
  };
}

/** Each row's cells that are not blank, as text. */
export function textRows({ length, columns }: Frame): Record<string, string>[] {
  return Array.from(
    { length },
    (_, row) =>
      Object.fromEntries([...columns].flatMap(([name, column]) => {
        const value = column.at(row);
        return value === null ? [] : [[name, String(value)]];
      })),
  );
}

/** A cell as text; `null` if it is blank, or the column absent. */
export function textAt(frame: Frame, name: string, row: number): string | null {
  return labelColumn(frame, name)?.at(row)?.toString() ?? null;
}
