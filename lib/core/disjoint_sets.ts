/** Items numbered from 0, in sets that can be joined (union-find). */
export class DisjointSets {
  /** How many times two different sets have been joined. */
  joins = 0;
  #parent: Int32Array;

  constructor(items: number) {
    this.#parent = new Int32Array(items).map((_, item) => item);
  }

  /** The lowest item of this item's set. */
  find(item: number): number {
    const parent = this.#parent;
    while (parent[item] !== item) item = parent[item] = parent[parent[item]];
    return item;
  }

  join(a: number, b: number): void {
    if (a === b) return;
    const first = this.find(a);
    const second = this.find(b);
    if (first === second) return;
    this.#parent[Math.max(first, second)] = Math.min(first, second);
    this.joins++;
  }
}
