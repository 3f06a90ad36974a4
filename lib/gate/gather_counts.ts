import { ParityError, quote } from "../core/error.ts";
import type { Arm } from "../trials/arms.ts";
import { plainNumber, readFlag } from "../trials/cells.ts";
import { labelsOf } from "../trials/frame.ts";
import type { Pairs } from "../trials/pairs.ts";
import { rowsOf } from "../trials/scored.ts";
import { isExcluded, isOk } from "../trials/status.ts";
import { NO, YES } from "../trials/trial_schema.ts";

/** Per case of the layout: one arm's adverse trials that lack the finding, and that do not say. */
export function adverseCounts(pairs: Pairs, arm: Arm): { misses: Int32Array; unknown: Int32Array } {
  const { frame, layout: { cases } } = pairs.scored;
  const [misses, unknown] = [new Int32Array(cases.count), new Int32Array(cases.count)];
  const adverse = frame.caseColumns.get("adverse")?.codes;
  const found = labelsOf(frame, "adverse_found")?.codes;
  if (!adverse) return { misses, unknown };
  eachRow(pairs, arm, (row, c) => {
    if (adverse[frame.cases.codes[row]] !== YES || isExcluded(frame.status[row])) return;
    // An empty, refused or broken output delivers no finding, whatever the column says.
    if (!isOk(frame.status[row]) || found?.[row] === NO) misses[c]++;
    else if (found?.[row] !== YES) unknown[c]++;
  });
  return { misses, unknown };
}

/** Per case of the layout: one arm's events of a blocking gate, and its scored trials that do not say. */
export function eventCounts(
  pairs: Pairs,
  arm: Arm,
  gate: string,
): { events: Float64Array; unknown: Int32Array } {
  const { frame, layout: { cases } } = pairs.scored;
  const [events, unknown] = [new Float64Array(cases.count), new Int32Array(cases.count)];
  const column = frame.columns.get(gate);
  const countOf = new Map<unknown, number>();
  eachRow(pairs, arm, (row, c) => {
    const value = column?.at(row) ?? null;
    if (value === null) return void (unknown[c] += Number(!isExcluded(frame.status[row])));
    if (!countOf.has(value)) countOf.set(value, readCount(`${value}`));
    if (Number.isNaN(countOf.get(value))) {
      throw new ParityError(
        `${frame.where(row)}: ${gate} is ${
          quote(value)
        }. Write the number of such events, 0 for none.`,
      );
    }
    events[c] += countOf.get(value)!;
  });
  return { events, unknown };
}

/** One arm's scored trials by the model that answered, where that is not the frozen one. */
export function otherModels(
  pairs: Pairs,
  arm: Arm,
  frozen: string,
): { model: string; trials: number }[] {
  const { frame } = pairs.scored;
  const models = labelsOf(frame, "model_used")!;
  const trials = new Int32Array(models.count);
  eachRow(pairs, arm, (row) => trials[models.codes[row]] += Number(!isExcluded(frame.status[row])));
  const bare = (model: string): string => model.toLowerCase().replace(/^.*\//, "");
  return models.values
    .map((model, code) => ({ model: `${model}`, trials: code === 0 ? 0 : trials[code] }))
    .filter(({ model, trials }) => trials > 0 && bare(model) !== bare(frozen))
    .sort((a, b) => a.model < b.model ? -1 : 1);
}

function eachRow(
  { scored, systems }: Pairs,
  arm: Arm,
  visit: (row: number, c: number) => void,
): void {
  const { variants, cases } = scored.layout;
  const rows = rowsOf(scored, systems[arm]);
  for (let i = 0; i < rows.length; i++) visit(rows[i], cases.codes[variants.codes[rows[i]]]);
}

/** A whole number, or yes or no. `pass` is neither: it could mean one event or none. */
function readCount(text: string): number {
  const count = /^(true|false|yes|no)$/i.test(text) ? Number(readFlag(text)) : plainNumber(text);
  return Number.isInteger(count) && count >= 0 ? count : NaN;
}
