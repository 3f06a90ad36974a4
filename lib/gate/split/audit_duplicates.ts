import { DisjointSets } from "../../core/disjoint_sets.ts";
import { bucket, type Codes, pickCodes } from "../../table/codes.ts";
import { labelColumn } from "../../table/frame.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { normalizedTexts } from "../../trials/check/copies.ts";
import { PARTITIONS } from "../../trials/schema/trial_schema.ts";
import { fingerprint } from "../fingerprints.ts";
import { continuations } from "./continuations.ts";
import { nearDuplicates } from "./near_duplicates.ts";

/** A case whose input is the same as, or much like, that of a case in an earlier partition. */
export interface Duplicate {
  case_id: string;
  partition: string;
  otherCase: string;
  otherPartition: string;
  exact: boolean;
  /** The share of word pairs that the two have in common. */
  similarity: number;
  /** Of the input, salted, so that the audit shows no text. */
  fingerprint: string;
}

/** A case table's inputs. Code 0 is blank. */
export interface Inputs {
  /** Per row: the same for inputs that are the same but for letter case and spacing. */
  same: Codes & { values: string[] };
  /** Per row: the same for inputs that are linked by being much alike, or of one conversation. */
  alike: Codes;
  /** Of two codes of `same`. */
  similarity(a: number, b: number): number;
}

/** The inputs of a case table, if it has any. */
export function indexInputs(cases: CaseFrame): Inputs | undefined {
  const input = labelColumn(cases, "input");
  const texts = input && normalizedTexts(input);
  if (!texts) return undefined;
  const same = { ...pickCodes(texts, input.codes), count: texts.count, values: texts.values };
  const { sets, similarity } = nearDuplicates(texts.values);
  for (const [earlier, later] of continuations(input.values)) {
    sets.join(texts.codes[earlier], texts.codes[later]);
  }
  return {
    same,
    alike: { codes: same.codes.map((code) => sets.find(code)), count: same.count },
    similarity,
  };
}

/**
 * Inputs that cross partitions. `partitionOf` gives each row's place in `PARTITIONS`, from 1, or 0.
 */
export function auditDuplicates(
  cases: CaseFrame,
  { inputs, partitionOf, salt }: { inputs: Inputs; partitionOf: Int32Array; salt: number },
): Duplicate[] {
  const { same, alike } = inputs;
  const { items: rows } = bucket({
    codes: partitionOf.map((code, row) => same.codes[row] === 0 ? -1 : code - 1),
    count: PARTITIONS.length,
  });
  const firstSame = new Int32Array(same.count).fill(-1);
  const firstAlike = firstSame.slice();
  const byCase = new Map<string, Duplicate>();
  for (const row of rows) {
    if (firstSame[same.codes[row]] < 0) firstSame[same.codes[row]] = row;
    if (firstAlike[alike.codes[row]] < 0) firstAlike[alike.codes[row]] = row;
    const other = [firstSame[same.codes[row]], firstAlike[alike.codes[row]]].find((first) =>
      partitionOf[first] !== partitionOf[row]
    );
    const id = `${cases.cases.at(row)}`;
    if (other === undefined || byCase.get(id)?.exact) continue;
    byCase.set(id, {
      case_id: id,
      partition: PARTITIONS[partitionOf[row] - 1],
      otherCase: `${cases.cases.at(other)}`,
      otherPartition: PARTITIONS[partitionOf[other] - 1],
      exact: same.codes[row] === same.codes[other],
      similarity: inputs.similarity(same.codes[row], same.codes[other]),
      fingerprint: fingerprint(same.values[same.codes[row]], salt).toString(16).padStart(14, "0"),
    });
  }
  return [...byCase.values()];
}

/** The family of each case that has none of its own, and whose input is much like another's. */
export function joinedFamilies(
  cases: CaseFrame,
  inputs: Inputs | undefined,
): Record<string, string> {
  if (!inputs) return {};
  const family = labelColumn(cases, "family");
  const ids = cases.cases;
  const sets = new DisjointSets(ids.count);
  const firstCase = new Int32Array(inputs.alike.count);
  inputs.alike.codes.forEach((code, row) => {
    if (code !== 0 && !family?.codes[row]) {
      sets.join(firstCase[code] ||= ids.codes[row], ids.codes[row]);
    }
  });
  const joined = new Map<string, string>();
  for (let id = 1; id < ids.count; id++) {
    const first = `${ids.values[sets.find(id)]}`;
    if (sets.find(id) !== id) joined.set(first, first).set(`${ids.values[id]}`, first);
  }
  return Object.fromEntries(joined);
}
