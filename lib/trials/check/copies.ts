import { DisjointSets } from "../../core/disjoint_sets.ts";
import { count } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { type Codes, encodeTexts, pickCodes } from "../../table/codes.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";

/** Text as it is compared for copies: letter case and spacing do not count. */
export function normalized(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/ \s+|[^\S ]\s*/g, " ").trim();
}

/** Whether a text only marks where some was left out of an export, as `[REDACTED]` does. */
export function isPlaceholder(text: string): boolean {
  return text.length < 60 &&
    /^\W*([a-z]+[ _])?(redacted|removed|omitted|stripped|hidden|masked|withheld)([ _][a-z ]+[\])>*])?\W*$/i
      .test(text) &&
    /^\s*([[(<*]|\S+\s*$)/.test(text);
}

const knownTexts = new WeakMap<Labels["values"], Codes & { values: string[] }>();

/** For each value of a column, a code that is the same for texts that are copies. A blank or a placeholder is 0. */
export function normalizedTexts({ values }: Labels): Codes & { values: string[] } {
  if (!knownTexts.has(values)) {
    const texts = values.map((text) =>
      text === null || isPlaceholder(`${text}`) ? "" : normalized(`${text}`)
    );
    knownTexts.set(values, encodeTexts(texts));
  }
  return knownTexts.get(values)!;
}

/**
 * Copies of one input are one piece of evidence. Cases with no family that have the same
 * `case_hash`, or else the same input, get the first of their ids in a `copy_of` column, which
 * stands for a family. It is a column so that it outlasts an export that leaves the inputs out.
 */
export function markCopies(frame: Frame): void {
  const ids = labelColumn(frame, "case_id")!;
  const content = labelColumn(frame, "case_hash") ?? labelColumn(frame, "input");
  if (!content) return;
  const hasFamily = new Uint8Array(ids.count);
  labelColumn(frame, "family")?.codes.forEach((code, row) =>
    hasFamily[ids.codes[row]] ||= Number(code !== 0)
  );
  if (!hasFamily.includes(0, 1)) return;
  const texts = normalizedTexts(content);
  const links = [pickCodes(texts, content.codes), labelColumn(frame, "copy_of") ?? []].flat();
  const sets = new DisjointSets(ids.count);
  for (const { codes, count } of links) {
    const firstCase = new Int32Array(count);
    for (let row = 0; row < frame.length; row++) {
      const id = ids.codes[row];
      if (codes[row] !== 0 && !hasFamily[id]) sets.join(firstCase[codes[row]] ||= id, id);
    }
  }
  if (sets.joins === 0) return;
  const firstId = new Int32Array(ids.count);
  const size = new Int32Array(ids.count);
  for (let id = 1; id < ids.count; id++) {
    const root = sets.find(id);
    if (size[root]++ === 0 || `${ids.values[id]}` < `${ids.values[firstId[root]]}`) {
      firstId[root] = id;
    }
  }
  const codes = ids.codes.map((id) => size[sets.find(id)] > 1 ? firstId[sets.find(id)] : 0);
  frame.columns.set("copy_of", new Labels("copy_of", codes, ids.values));
}

/** Each case's family where it has one, and otherwise the case that it is a copy of. */
export function familyOrCopy(
  family: Labels | undefined,
  copyOf: Labels | undefined,
): Labels | undefined {
  if (!family || !copyOf) return family ?? copyOf;
  const codes = family.codes.map((code, i) =>
    code || (copyOf.codes[i] && family.count + copyOf.codes[i])
  );
  return new Labels("family", codes, family.values.concat(copyOf.values));
}

/** Says how many cases count as copies, given the `copy_of` of each case. */
export function copiesWarning(copyOf: Labels | undefined): Notice[] {
  const copies = copyOf?.codes.filter((code) => code !== 0);
  if (!copies?.length) return [];
  const inputs = new Set(copies).size;
  const text =
    `${count(copies.length, "case")} share ${count(inputs, "input")}, and cases with the ` +
    "same input count as one family. If they are independent, give each its own value in " +
    "a family column.";
  return [notice("copied_inputs", text, { cases: copies.length, inputs })];
}
