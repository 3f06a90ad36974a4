import { ParityError, quote } from "../../core/error.ts";
import {
  type Counting,
  type Counts,
  parseCallTokens,
  usageReader,
  withServiceTier,
} from "../../models/usage.ts";
import { SERVICE_TIER, unpricedEntries, usageRole } from "../../models/usage_fields.ts";
import { isMissing, plainNumber } from "../../table/cells.ts";
import { Numbers } from "../../table/columns.ts";
import type { Frame } from "../../table/frame.ts";

/** Reads each row's usage from whichever token columns the frame has. */
export function rowUsageReader(
  frame: Frame,
): (row: number, usual?: Counting) => { counts: Counts; shown: Counting } {
  const names = [...frame.columns.keys()].filter((name) => usageRole(name))
    .sort((a, b) => a.length - b.length);
  const columns = names.map((name) => counted(frame, name));
  const read = usageReader(names);
  const tiers = [...frame.columns].filter(([name]) => SERVICE_TIER.test(name));
  const calls = frame.columns.get("call_tokens");
  return (row, usual) => {
    const usage = read((field) => columns[field][row], usual);
    for (const [, tier] of tiers) usage.counts = withServiceTier(usage.counts, tier.at(row));
    if (calls?.at(row)) usage.counts.calls = parseCallTokens(`${calls.at(row)}`);
    return usage;
  };
}

/**
 * Per row: 1 if it counts any token or is marked as cached, so that a call was made or replayed.
 */
export function rowsWithTokens(frame: Frame): Uint8Array {
  const found = new Uint8Array(frame.length);
  for (const [name, column] of frame.columns) {
    if (!usageRole(name) && !CACHE_FLAG.test(name)) continue;
    const isSet = (value: unknown): boolean =>
      Number(value) > 0 || /^(true|yes|hit)$/i.test(`${value}`);
    for (let row = 0; row < frame.length; row++) found[row] ||= Number(isSet(column.at(row)));
  }
  return found;
}

/** The columns by which harnesses and gateways mark a replayed call. */
export const CACHE_FLAG = /(^|\.)(is_?|from_?)?cached?(_?hit)?$/;

function counted(frame: Frame, name: string): Float64Array {
  const column = frame.columns.get(name)!;
  if (column instanceof Numbers) return column.values;
  const mayBeText = usageRole(name) === "unknown";
  const values = column.values.map((value) => {
    if (value === null) return NaN;
    return mayBeText && /^\[\s*\{/.test(`${value}`)
      ? listCount(name, `${value}`)
      : plainNumber(`${value}`);
  });
  return Float64Array.from(column.codes, (code, row) => {
    if (code === 0 || values[code] >= 0 || mayBeText || isMissing(`${column.at(row)}`)) {
      return values[code];
    }
    throw new ParityError(
      "invalid_cell",
      `${frame.where(row)}: ${name} is ${quote(column.at(row))}. Write a count of tokens, or ` +
        "leave the cell blank if it is unknown.",
      { name },
    );
  });
}

/** A list that is not JSON, as Python prints one, cannot be priced either. */
function listCount(name: string, cell: string): number {
  try {
    return unpricedEntries(name, JSON.parse(cell));
  } catch {
    return 1;
  }
}
