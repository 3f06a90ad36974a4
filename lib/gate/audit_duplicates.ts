import type { CaseFrame } from "../trials/case_frame.ts";
import { labelsOf } from "../trials/frame.ts";
import { PARTITIONS } from "../trials/trial_schema.ts";
import { fingerprint, normalized } from "./fingerprints.ts";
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

/** Inputs that cross partitions. `partitionOf` gives each row's place in `PARTITIONS`, from 1, or 0. */
export function auditDuplicates(
  cases: CaseFrame,
  partitionOf: ArrayLike<number>,
  salt: number,
): Duplicate[] {
  const input = labelsOf(cases, "input");
  if (!input) return [];
  const rows = [...input.codes.keys()].filter((row) =>
    input.codes[row] !== 0 && partitionOf[row] !== 0
  )
    .sort((a, b) => partitionOf[a] - partitionOf[b]);
  const texts = rows.map((row) => normalized(`${input.at(row)}`));
  const near = nearDuplicates(texts, rows.map((row) => partitionOf[row]));

  const byCase = new Map<string, Duplicate>();
  const note = (i: number, j: number, similarity: number): void => {
    const [row, other] = [rows[Math.max(i, j)], rows[Math.min(i, j)]];
    const id = `${cases.cases.at(row)}`;
    if (partitionOf[row] === partitionOf[other] || byCase.get(id)?.exact) return;
    byCase.set(id, {
      case_id: id,
      partition: PARTITIONS[partitionOf[row] - 1],
      otherCase: `${cases.cases.at(other)}`,
      otherPartition: PARTITIONS[partitionOf[other] - 1],
      exact: texts[i] === texts[j],
      similarity,
      fingerprint: fingerprint(texts[Math.max(i, j)], salt).toString(16).padStart(14, "0"),
    });
  };
  const firstWith = new Map<string, number>();
  texts.forEach((text, i) =>
    firstWith.has(text) ? note(i, firstWith.get(text)!, 1) : firstWith.set(text, i)
  );
  for (const [i, { other, similarity }] of near) note(i, other, similarity);
  return [...byCase.values()];
}
