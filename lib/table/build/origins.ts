/** Where some rows stand in their source. Either list may be absent. */
export interface Places {
  /** The line on which each row starts. */
  lines?: ArrayLike<number>;
  /** Each row's number among the source's rows, from 1. Default: they follow the rows before. */
  numbers?: ArrayLike<number>;
}

/** A list that counts up by one is kept as its first number. */
type CompactList = number | Int32Array;

/** Remembers where each row of a table came from, in little space. */
export class Origins {
  #batches: {
    source: { name: string };
    start: number;
    numbers: CompactList;
    lines?: CompactList;
  }[] = [];
  #rowsOf = new Map<object, number>();
  #length = 0;

  /** Notes the next `count` rows. */
  add(source: { name: string }, count: number, { lines, numbers }: Places = {}): void {
    const before = this.#rowsOf.get(source) ?? 0;
    this.#batches.push({
      source,
      start: this.#length,
      numbers: numbers ? compactList(numbers) : before + 1,
      lines: lines && compactList(lines),
    });
    this.#rowsOf.set(source, before + count);
    this.#length += count;
  }

  /** `trials.csv, row 2 (line 3)`: rows count data only, lines count as an editor does. */
  where(index: number): string {
    const { source, start, numbers, lines } = this.#batches.findLast((b) => b.start <= index)!;
    const at = (run: CompactList): number =>
      typeof run === "number" ? run + index - start : run[index - start];
    const row = at(numbers);
    const line = at(lines ?? numbers);
    return `${source.name}, row ${row}${line === row ? "" : ` (line ${line})`}`;
  }
}

/** The list rises, so its ends show whether it has gaps. */
function compactList(list: ArrayLike<number>): CompactList {
  return list[list.length - 1] - list[0] === list.length - 1 ? list[0] : Int32Array.from(list);
}
