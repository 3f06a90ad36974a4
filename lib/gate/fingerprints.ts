import { hashText } from "../core/random.ts";
import type { CaseFrame } from "../trials/case_frame.ts";
import { labelsOf } from "../trials/frame.ts";

/** Text as it is compared for duplicates: letter case and spacing do not count. */
export function normalized(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/\s\s+|[^\S ]/g, " ").trim();
}

/** A salted 53-bit hash. It recognises text without holding it, but is no cryptographic commitment. */
export function fingerprint(text: string, salt: number): number {
  return hashText(text, salt) * 2 ** 21 + (hashText(text, ~salt ^ text.length) >>> 11);
}

/**
 * Calls `visit` with the fingerprints by which each of these cases is known again: its id, its
 * family, and the text of each wording. Renaming changes the first two, but not the last.
 */
function eachFingerprint(
  cases: CaseFrame,
  { rows, salt }: { rows: Int32Array; salt: number },
  visit: (print: number, firstRow: number) => void,
): void {
  const isWanted = new Uint8Array(cases.length);
  for (const row of rows) isWanted[row] = 1;
  const [family, input, hash] = ["family", "input", "case_hash"].map((name) =>
    labelsOf(cases, name)
  );
  for (let row = 0; row < cases.length; row++) {
    const firstRow = cases.rowOfCase[cases.cases.codes[row]];
    if (!isWanted[firstRow]) continue;
    visit(fingerprint(`case ${cases.cases.at(row)}`, salt), firstRow);
    if (family?.at(row)) {
      visit(fingerprint(`family ${normalized(`${family.at(row)}`)}`, salt), firstRow);
    }
    if (input?.at(row)) {
      visit(fingerprint(`input ${normalized(`${input.at(row)}`)}`, salt), firstRow);
    }
    if (hash?.at(row)) visit(fingerprint(`hash ${hash.at(row)}`, salt), firstRow);
  }
}

/** The fingerprints of these cases as text: sorted little-endian doubles, in base64. */
export function packFingerprints(cases: CaseFrame, rows: Int32Array, salt: number): string {
  const prints = new Set<number>();
  eachFingerprint(cases, { rows, salt }, (print) => prints.add(print));
  return new Uint8Array(Float64Array.from(prints).sort().buffer).toBase64();
}

/** Those of the rows whose case has any of the packed fingerprints. */
export function rowsMatching(
  cases: CaseFrame,
  { rows, salt }: { rows: Int32Array; salt: number },
  packs: readonly string[],
): Set<number> {
  const matching = new Set<number>();
  if (packs.length === 0) return matching;
  const known = new Set(
    packs.flatMap((pack) => [...new Float64Array(Uint8Array.fromBase64(pack).buffer)]),
  );
  eachFingerprint(cases, { rows, salt }, (print, row) => known.has(print) && matching.add(row));
  return matching;
}
