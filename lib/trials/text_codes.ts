import type { Cell } from "./columns.ts";

/** Slots per text, at the least. */
const SPARSENESS = 2;

/**
 * Numbers texts in order of first appearance. It does the work of a `Map`, several times faster
 * where there are very many texts in no order, as case ids are: a batch is hashed first and its
 * slots fetched together, so that the waits for memory overlap.
 */
export class TextCodes {
  readonly texts: string[] = [];
  /** Pairs of a hash and the number of its text, from 1. */
  #slots = new Int32Array(2 * 64);
  #hashes = new Int32Array(0);

  /**
   * Writes the number of each row's cell to `found`, counting from 1, and adds the texts that are
   * new. A number or a flag is taken as its text; a cell with no value gets 0.
   */
  encode(rows: readonly (readonly Cell[])[], field: number, found: Int32Array): void {
    const { texts } = this;
    this.#reserve(rows.length);
    const [slots, hashes, mask] = [this.#slots, this.#hashes, this.#slots.length - 2];

    let previous: Cell;
    let hash = 0;
    for (let i = 0; i < rows.length; i++) {
      const cell = rows[i][field];
      if (cell !== previous) hash = cell === null || cell === undefined ? 0 : hashOf(`${cell}`);
      hashes[i] = hash;
      previous = cell;
    }
    for (let i = 0; i < rows.length; i++) found[i] = slots[(hashes[i] & mask) + 1];

    for (let i = 0; i < rows.length; i++) {
      const cell = rows[i][field];
      if (cell === null || cell === undefined) {
        found[i] = 0;
        continue;
      }
      const text = `${cell}`;
      let slot = hashes[i] & mask;
      while (
        slots[slot + 1] !== 0 && (slots[slot] !== hashes[i] || texts[slots[slot + 1] - 1] !== text)
      ) slot = (slot + 2) & mask;
      if (slots[slot + 1] === 0) {
        slots[slot] = hashes[i];
        slots[slot + 1] = texts.push(detached(text));
      }
      found[i] = slots[slot + 1];
    }
  }

  #reserve(more: number): void {
    if (more > this.#hashes.length) this.#hashes = new Int32Array(2 * more);
    const old = this.#slots;
    let length = old.length;
    while (length < 2 * SPARSENESS * (this.texts.length + more)) length *= 2;
    if (length === old.length) return;
    const [slots, mask] = [new Int32Array(length), length - 2];
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.#slots = slots;
  }
}

/** FNV-1a, with the high bits folded into the low ones that choose a slot. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash ^ (hash >>> 15);
}

/** A copy that does not keep alive the chunk of file that V8 sliced the text from. */
function detached(text: string): string {
  return text.length < 13 ? text : [text.slice(0, 1), text.slice(1)].join("");
}
