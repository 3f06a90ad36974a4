/** Rows of one source that follow each other line by line. */
interface Stretch {
  source: { name: string };
  /** The table's row at which it starts. */
  start: number;
  /** That row's number in its source, from 1, and its line, if the source has lines. */
  row: number;
  line: number | undefined;
}

/** Remembers where each row of a table came from, in little space. */
export class Origins {
  #stretches: Stretch[] = [];
  #rowsOf = new Map<object, number>();
  #length = 0;

  /** Notes the next `count` rows. */
  add(source: { name: string }, count: number, lines?: ArrayLike<number>): void {
    const before = this.#rowsOf.get(source) ?? 0;
    let expectedLine = NaN;
    for (let i = 0; i < (lines ? count : 1); i++) {
      const line = lines?.[i];
      if (line !== expectedLine) {
        this.#stretches.push({ source, start: this.#length + i, row: before + i + 1, line });
      }
      expectedLine = (line ?? 0) + 1;
    }
    this.#rowsOf.set(source, before + count);
    this.#length += count;
  }

  /** `trials.csv, row 2 (line 3)`: rows count data only, lines count as an editor does. */
  where(index: number): string {
    const stretch = this.#stretches.findLast(({ start }) => start <= index)!;
    const offset = index - stretch.start;
    const hasOwnLine = stretch.line !== undefined && stretch.line !== stretch.row;
    const line = hasOwnLine ? ` (line ${stretch.line! + offset})` : "";
    return `${stretch.source.name}, row ${stretch.row + offset}${line}`;
  }
}
