import type { ColumnChoice } from "../../table/build/frame_builder.ts";
import { encode } from "../../table/codes.ts";
import type { Labels } from "../../table/columns.ts";
import { type Frame, labelColumn } from "../../table/frame.ts";
import { OUTPUT_NAMES } from "../../trials/schema/usual_columns.ts";
import type { Scale } from "../../trials/scoring/scale.ts";
import {
  type CaseDetails,
  type CaseRow,
  caseTrials,
  IN_ROW,
  rowText,
  type TextName,
  TEXTS,
  trialSpans,
} from "./details.ts";
import type { ListedTrials } from "./listed_trials.ts";
import { pack, type Packed, unpack } from "./packed.ts";
import { askedText, caseOutcome, shownPair } from "./shown_pair.ts";

/** Usual names for the grader's reason. A bare `reasoning` is left alone: it may be the model's. */
const REASON_NAMES =
  /^(((llm_)?judge|grade|grader|grading|score|scorer|eval|evaluation|evaluator)[._]?(reason(s|ing)?|rationale|explanation|justification|feedback|comment)|reasons?|rationale|explanation|justification|critique)$/;

/** The further columns that a list of cases reads as evidence. */
export const EVIDENCE_COLUMNS: ColumnChoice = [
  "expected",
  OUTPUT_NAMES,
  "transcript",
  "reason.",
  REASON_NAMES,
];

/** How many of the listed cases, from the first, have their text within so many characters. */
export function casesWithin(frame: Frame, { rows, starts }: ListedTrials, most: number): number {
  const reasons = [...frame.columns.keys()].filter((name) => name.startsWith("reason."));
  const columns = [...TEXTS, ...reasons].flatMap((name) => textColumns(frame, name));
  const counted = columns.map(({ count }) => new Uint8Array(count));
  let characters = 0;
  for (let place = 0; place < starts.length - 1; place++) {
    for (const row of rows.subarray(starts[place], starts[place + 1])) {
      columns.forEach(({ codes, values }, i) => {
        if (!counted[i][codes[row]]) characters += `${values[codes[row]] ?? ""}`.length;
        counted[i][codes[row]] = 1;
      });
    }
    if (characters > most) return Math.max(1, place);
  }
  return starts.length - 1;
}

/** Adds the private text: to each case's row that of its shown pair, and the rest to `details`. */
export function addEvidence(
  { rows, details }: { rows: CaseRow[]; details: CaseDetails },
  { frame, scale }: { frame: Frame; scale: Scale },
  trials: ListedTrials,
): void {
  const packText = (name: string): Packed<string | null> | undefined => {
    const columns = textColumns(frame, name);
    const cells = Array.from(trials.rows, (row) => {
      const cell = columns.find(({ codes }) => codes[row] !== 0)?.at(row) ?? null;
      return cell === null ? null : `${cell}`;
    });
    return cells.some((cell) => cell !== null) ? pack(encode(cells)) : undefined;
  };
  for (const name of TEXTS) {
    const column = packText(name);
    if (column) details.texts[name] = column;
  }
  for (const name of [...frame.columns.keys()].filter((name) => name.startsWith("reason."))) {
    const reason = packText(name);
    if (!reason) continue;
    const checkName = name.slice("reason.".length);
    const check = details.checks.find(({ name }) => name === checkName);
    if (check) check.reason = reason;
    else details.checks.push({ name: checkName, passed: { values: [null], digits: "" }, reason });
  }

  const spans = trialSpans(details, rows.length);
  rows.forEach((row, i) => {
    const pair = shownPair(caseTrials(details, row, spans[i]), caseOutcome(row, scale), scale);
    row.input = askedText(pair, "input");
    row.expected = askedText(pair, "expected");
    row.incumbentOutput = pair.incumbent?.output ?? null;
    row.candidateOutput = pair.candidate?.output ?? null;
  });
  for (const [name, column] of Object.entries(details.texts)) {
    const cells = spans.flatMap(({ start, end }, i) =>
      Array.from({ length: end - start }, (_, t) => {
        const cell = unpack(column, start + t);
        const inRow = rowText(rows[i], name as TextName, unpack(details.arm, start + t));
        return cell !== null && cell === inRow ? IN_ROW : cell;
      })
    );
    details.texts[name as TextName] = pack(encode(cells));
  }
}

/** The columns that may hold a text, the first choice first. */
function textColumns(frame: Frame, name: string): Labels[] {
  const names = name === "reason"
    ? new Set(["grader_reason", ...[...frame.columns.keys()].filter((n) => REASON_NAMES.test(n))])
    : [name];
  return [...names].flatMap((name) => labelColumn(frame, name) ?? []);
}
