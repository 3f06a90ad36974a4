import type { CaseFrame } from "../trials/case_frame.ts";
import { bucket, type Codes, encode, pickCodes } from "../trials/codes.ts";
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

/** Each row's input as it is compared, so that rows with the same one share a code. Code 0 is blank. */
export type Inputs = Codes & { values: string[] };

/** The inputs of a case table, if it has any. */
export function inputsOf(cases: CaseFrame): Inputs | undefined {
  const input = labelsOf(cases, "input");
  const texts = input && encode(input.values.map((text) => normalized(`${text ?? ""}`)));
  return texts && { ...texts, ...pickCodes(texts, input.codes) };
}

/** Inputs that cross partitions. `partitionOf` gives each row's place in `PARTITIONS`, from 1, or 0. */
export function auditDuplicates(
  cases: CaseFrame,
  { inputs, partitionOf, salt }: { inputs: Inputs; partitionOf: Int32Array; salt: number },
): Duplicate[] {
  const partitions = {
    codes: partitionOf.map((code, row) => inputs.codes[row] === 0 ? -1 : code - 1),
    count: PARTITIONS.length,
  };
  const { items: rows } = bucket(partitions);
  const byCase = new Map<string, Duplicate>();
  const note = (row: number, other: number, similarity: number): void => {
    const id = `${cases.cases.at(row)}`;
    if (partitionOf[row] === partitionOf[other] || byCase.get(id)?.exact) return;
    byCase.set(id, {
      case_id: id,
      partition: PARTITIONS[partitionOf[row] - 1],
      otherCase: `${cases.cases.at(other)}`,
      otherPartition: PARTITIONS[partitionOf[other] - 1],
      exact: inputs.codes[row] === inputs.codes[other],
      similarity,
      fingerprint: fingerprint(inputs.values[inputs.codes[row]], salt).toString(16).padStart(
        14,
        "0",
      ),
    });
  };

  const firstWith = new Int32Array(inputs.count).fill(-1);
  for (const row of rows) {
    if (firstWith[inputs.codes[row]] < 0) firstWith[inputs.codes[row]] = row;
    else note(row, firstWith[inputs.codes[row]], 1);
  }
  const near = nearDuplicates(
    Array.from(rows, (row) => inputs.values[inputs.codes[row]]),
    pickCodes(partitions, rows),
  );
  for (const [t, { other, similarity }] of near) note(rows[t], rows[other], similarity);
  return [...byCase.values()];
}
