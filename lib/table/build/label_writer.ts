import { listOf } from "../../core/error.ts";
import { integer } from "../../core/format.ts";
import { LIMITS } from "../../core/limits.ts";
import { BadCell, type CellContext, isMissing, plainNumber } from "../cells.ts";
import { type Label, Labels } from "../columns.ts";
import { type Batch, type ColumnWriter, type LabelRule, roomFor } from "../schema.ts";
import { TextCodes } from "./text_codes.ts";

const BEYOND_LATIN_1 = /[\u0100-\uffff]/;

/** The values of a column in which some spelling is not its own value. */
interface Dictionary {
  values: Label[];
  codeOfValue: Map<Label, number>;
  /** By the spelling's number. */
  codeOfSpelling: number[];
}

/** Fills a column of labels. Without a rule, values are kept as typed. */
export class LabelWriter implements ColumnWriter {
  #name: string;
  #rule: LabelRule | undefined;
  #codes = new Int32Array(0);
  #spellings = new TextCodes();
  /** Until there is one, as with most ids, the spellings are the values and need no second copy. */
  #dictionary: Dictionary | undefined;

  constructor(name: string, rule: LabelRule | undefined) {
    this.#name = name;
    this.#rule = rule;
    if (rule?.values) this.#dictionary = newDictionary(rule.values, [0]);
  }

  write(batch: Batch, field: number): void {
    const { rows, start, context } = batch;
    const codes = this.#reserve(start + rows.length).subarray(start, start + rows.length);
    const { texts } = this.#spellings;
    let number = texts.length;
    this.#spellings.encode(rows, field, codes);
    try {
      for (; number < texts.length; number++) this.#learn(number, context);
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      throw batch.refuse(
        codes.indexOf(number),
        field,
        error.message + this.#alsoRefused(number, context),
      );
    }
    const codeOf = this.#dictionary?.codeOfSpelling;
    if (codeOf) { for (let i = 0; i < codes.length; i++) codes[i] = codeOf[codes[i]]; }
  }

  finish(length: number): Labels {
    const typed: Label[] = this.#dictionary?.values ?? this.#spellings.texts;
    typed[0] = null;
    const isNumeric = this.#rule === undefined &&
      typed.every((value) => value === null || String(plainNumber(`${value}`)) === value);
    const values = isNumeric ? typed.map((value) => value && Number(value)) : typed;
    return new Labels(this.#name, this.#reserve(length).subarray(0, length), values);
  }

  #learn(number: number, context: CellContext): void {
    if (number > LIMITS.distinctLabels) {
      throw new BadCell(`A column may hold ${integer(LIMITS.distinctLabels)} different values.`);
    }
    const { texts } = this.#spellings;
    const value = parseLabel(texts[number], this.#rule, context);
    if (!this.#dictionary && value === texts[number]) return;
    const { values, codeOfValue, codeOfSpelling } = this.#dictionary ??= newDictionary(
      texts.slice(1, number),
      Array.from({ length: number }, (_, code) => code),
    );
    if (!codeOfValue.has(value)) codeOfValue.set(value, values.push(value) - 1);
    codeOfSpelling.push(codeOfValue.get(value)!);
  }

  /** Names the other unknown words that follow a bad one, so that one fix can cover them. */
  #alsoRefused(number: number, context: CellContext): string {
    const isRefused = (spelling: string): boolean => {
      try {
        parseLabel(spelling, this.#rule, context);
        return false;
      } catch {
        return true;
      }
    };
    const others = this.#rule?.values
      ? this.#spellings.texts.slice(number + 1).filter(isRefused)
      : [];
    return others.length > 0 ? ` The same goes for: ${listOf(others, 8)}.` : "";
  }

  #reserve(length: number): Int32Array {
    if (length > this.#codes.length) {
      const codes = new Int32Array(roomFor(length));
      codes.set(this.#codes);
      this.#codes = codes;
    }
    return this.#codes;
  }
}

function newDictionary(known: readonly Label[], codeOfSpelling: number[]): Dictionary {
  const values = [null, ...known];
  return {
    values,
    codeOfValue: new Map(values.map((value, code) => [value, code])),
    codeOfSpelling,
  };
}

function parseLabel(spelling: string, rule: LabelRule | undefined, context: CellContext): Label {
  // macOS and Windows store an accent in different ways, and an id must match across them.
  const isComposable = !rule?.isPrivate && BEYOND_LATIN_1.test(spelling);
  const text = (isComposable ? spelling.normalize() : spelling).trim();
  if (text === "") return null;
  try {
    return rule?.read ? rule.read(text, context) : text;
  } catch (error) {
    if (error instanceof BadCell && isMissing(text)) return null;
    throw error;
  }
}
