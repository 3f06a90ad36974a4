import type { Label, Labels } from "../table/columns.ts";
import { labelColumn } from "../table/frame.ts";
import { typedLabels } from "../table/free_text.ts";
import type { CaseFrame } from "../trials/check/case_frame.ts";
import type { Evidence } from "./evidence/evidence.ts";

/**
 * A salted 53-bit hash, by which a ledger knows a case again without holding its text. It is no
 * cryptographic commitment.
 *
 * Every stored ledger depends on each constant in this file: with one changed, a spent holdout
 * would look fresh. So it shares no code with the rest of the kit, and a test pins its values.
 */
export function fingerprint(text: string, salt: number): number {
  return hash32(text, salt) * 2 ** 21 + (hash32(text, ~salt ^ text.length) >>> 11);
}

/** MurmurHash3's final mix, for the ledger's hashes alone. */
export function ledgerMix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

/** FNV-1a. */
function hash32(text: string, salt: number): number {
  let hash = 0x811c9dc5 ^ salt;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return ledgerMix(hash);
}

function folded(label: Label): string {
  return `${label}`.normalize("NFKC").toLowerCase().replace(/\s\s+|[^\S ]/g, " ").trim();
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
  // A ledger may know an id or a family as it was typed, where the table now has its hash.
  const spellings = (name: string): Labels[] =>
    [labelColumn(cases, name), typedLabels(labelColumn(cases, name))].filter((column) =>
      column !== undefined
    );
  const known: [kind: string, columns: Labels[], spell: (label: Label) => string][] = [
    ["case", spellings("case_id"), String],
    ["family", spellings("family"), folded],
    ["input", spellings("input"), folded],
    ["hash", spellings("case_hash"), String],
  ];
  for (let row = 0; row < cases.length; row++) {
    const firstRow = cases.rowOfCase[cases.cases.codes[row]];
    if (!isWanted[firstRow]) continue;
    for (const [kind, columns, spell] of known) {
      for (const column of columns) {
        if (column.at(row)) visit(fingerprint(`${kind} ${spell(column.at(row))}`, salt), firstRow);
      }
    }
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

/** With fewer different per-case results than this, two honest runs could match by chance. */
const VARIED_ENOUGH = 20;

/**
 * A hash of the per-case scores and costs that ignores ids and order, so renaming does not change
 * it.
 */
export function resultsHash({ scores }: Evidence): number | null {
  if (!scores) return null;
  const columns = [scores.incumbent, scores.candidate].flatMap(({ score, cost }) =>
    cost ? [score, cost] : [score]
  );
  const varied = new Set<number>();
  let low = 0;
  let high = 0;
  for (let c = 0; c < columns[0].length; c++) {
    let hash = 1;
    for (const column of columns) {
      hash = ledgerMix(Math.imul(hash, 31) + Math.round((column[c] ?? -1) * 1e7 + 0.123));
    }
    if (varied.size < VARIED_ENOUGH) varied.add(hash);
    low = (low + hash) >>> 0;
    high = (high + ledgerMix(hash)) >>> 0;
  }
  return varied.size < VARIED_ENOUGH ? null : low * 2 ** 21 + (high >>> 11);
}
