/**
 * The one rule for what several rows add up to, in `compare`, `rank`, `route`, the gate and
 * History.
 */

/** What the rows add up to, and the rows that make it so. */
export interface Overall<Result extends string> {
  result: Result | "inferior" | "inconclusive";
  rows: string[];
}

/** The rows that must pass. As at the gate that is the core bank; without one, all. */
export function decidingRows(names: readonly string[], by: string | null): string[] {
  return by === "bank" && names.includes("core") ? ["core"] : [...names];
}

/** Whether a row that does not decide still rules out a system that is inferior on it. */
export function canVeto(name: string): boolean {
  return name !== "frontier";
}

/**
 * Inferior if any row that decides or can veto is. Otherwise inconclusive if a deciding row is,
 * or is absent, or if untrusted trials may hide a veto. Otherwise the deciding rows pass, and a
 * pass that is only as judged is the weaker.
 */
export function overallResult<Result extends string>(
  rows: readonly { name: string; result: Result | null; mayHideLoss?: boolean }[],
  deciding: readonly string[],
): Overall<Result> {
  const watched = rows.filter(({ name }) => canVeto(name) || deciding.includes(name));
  const inferior = watched.filter(({ result }) => result === "inferior");
  if (inferior.length > 0) return { result: "inferior", rows: inferior.map(({ name }) => name) };
  const results = new Map(rows.map(({ name, result }) => [name, result]));
  const open = deciding.filter((name) => (results.get(name) ?? "inconclusive") === "inconclusive");
  if (open.length > 0 || deciding.length === 0) return { result: "inconclusive", rows: open };
  const hiding = watched.filter(({ mayHideLoss }) => mayHideLoss).map(({ name }) => name);
  if (hiding.length > 0) return { result: "inconclusive", rows: hiding };
  const weakest = deciding.find((name) => results.get(name) !== "non_inferior") ?? deciding[0];
  return { result: results.get(weakest)!, rows: [...deciding] };
}
