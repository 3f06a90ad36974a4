import { ParityError, quote } from "../../../core/error.ts";
import { plainNumber } from "../../../table/cells.ts";
import { isObject, parseJson } from "../../json/lines.ts";
import type { LogFacts, Target } from "../../target.ts";
import { asText, warnAboutLog } from "../log_rows.ts";
import { failedCallStatus } from "../statuses.ts";
import { passedBy, type PromptColumn, type PromptfooAnswer, writeAnswers } from "./answers.ts";
import { startsPromptColumns, VERDICT_CELL } from "./recognise.ts";

/** What the cells of one provider and prompt say in one row. */
interface Cells {
  verdict: string;
  score?: string;
  output: string;
  reason: string;
  named: [name: string, score: number][];
}

/** The columns that follow a prompt's own. Their names repeat for each prompt. */
const DETAIL = /^(Status|Score|Named Scores|Metric: .*|Grader Reason|Comment)$/s;

/** Reads promptfoo's CSV: a row per test, and one column or several per provider and prompt. */
export function readPromptfooTable(records: string[][], target: Target): LogFacts {
  // Records end at a line feed, so a Windows line leaves a carriage return in its last cell.
  const [header, ...rows] = records.map((cells) =>
    cells.with(-1, cells.at(-1)!.replace(/\r$/, ""))
  );
  const starts = [...header.keys()].filter((field) =>
    startsPromptColumns(header, field) ||
    (/^[[{]/.test(header[field]) && rows.some((row) => VERDICT_CELL.test(row[field] ?? "")))
  );
  const spans = starts.map((start, index) => {
    let end = start + 1;
    while (DETAIL.test(header[end] ?? "")) end++;
    return { start, end, column: parsePromptColumn(header[start], index) };
  });
  const described = header[0] === "Description" ? 0 : -1;
  const vars = [...header.keys()].filter((field) =>
    field !== described && !spans.some(({ start, end }) => field >= start && field < end) &&
    !header[field].startsWith("_") && header[field] !== "sessionId"
  );

  const answers = rows.flatMap((row, test) =>
    spans.flatMap(({ start, end, column }): PromptfooAnswer[] => {
      const cells = parseCells(header.slice(start, end), row.slice(start, end));
      if (row.length === header.length && cells.verdict + cells.output === "") return [];
      if (row.length !== header.length || !/^(PASS|FAIL|ERROR)$/.test(cells.verdict)) {
        throw new ParityError(
          "malformed_file",
          `${target.path}, row ${test + 1}: expected PASS, FAIL or ERROR for column ` +
            `${start + 1}, as promptfoo writes it, but found ${quote(cells.verdict)}. ` +
            "Export the eval as JSON.",
          { path: target.path },
        );
      }
      return [{
        column,
        test,
        vars: Object.fromEntries(vars.map((field) => [header[field], row[field]])),
        description: row[described] || undefined,
        ...parseOutcome(cells),
      }];
    })
  );
  warnAboutLog(
    target,
    "lossy_export",
    "promptfoo's CSV has no cost, time or metadata, rounds scores, and shows a missing answer " +
      "as an error, which is left out. Its JSON has none of these faults.",
  );
  return writeAnswers(answers, target);
}

/** `[provider] prompt` or, in the oldest files, the prompt as JSON. */
function parsePromptColumn(name: string, index: number): PromptColumn {
  const fields = parseJson(name);
  if (isObject(fields)) {
    return {
      index,
      provider: asText(fields.provider),
      prompt: asText(fields.label ?? fields.display),
    };
  }
  const [, provider, prompt = name] = name.match(/^\[(.+?)\] ?(.*)$/s) ?? [];
  return { index, provider, prompt, isLabelled: true };
}

function parseCells(names: readonly string[], cells: readonly string[]): Cells {
  const at = (name: string): string => cells[names.indexOf(name)]?.trim() ?? "";
  const text = cells[0] ?? "";
  if (!names.includes("Status")) {
    const [start = "", verdict = "", score] = text.match(VERDICT_CELL) ?? [];
    const { output, reason } = splitReason(text.slice(start.length).trim(), verdict);
    return { verdict, score, output, reason: at("Grader Reason") || reason, named: [] };
  }
  const named = Object.entries(Object(parseJson(at("Named Scores"))) as object)
    .filter(([, score]) => typeof score === "number");
  return {
    verdict: at("Status"),
    score: at("Score"),
    output: text,
    reason: at("Grader Reason"),
    named,
  };
}

/** An older cell ends in its reason or, in the oldest files, a failure starts with it. */
function splitReason(text: string, verdict: string): Pick<Cells, "output" | "reason"> {
  const after = text.match(/^(?<output>.*)(^|\n)(Pass|Fail) Reason: (?<reason>.*)$/s);
  const before = verdict === "FAIL" && text.match(/^(?<reason>.*?)\r?\n---\r?\n(?<output>.*)$/s);
  const { output = text, reason = "" } = (after || before || undefined)?.groups ?? {};
  return { output: output.trim(), reason };
}

function parseOutcome(
  { verdict, score, output, reason, named }: Cells,
): Omit<PromptfooAnswer, "column" | "test" | "vars"> {
  const success = verdict === "PASS";
  const value = plainNumber(score?.replace(",", ".") ?? "");
  // A missing output is the system's own failure, but only some cells tell it from an error.
  const isEmpty = verdict === "ERROR" &&
    [output, reason].some((text) => text.trim() === "No output");
  const scores = new Map(named.map(([name, score]) => [name, { score, passed: passedBy(score) }]));
  return {
    score: Number.isNaN(value) ? Number(success) : value,
    success,
    named: scores,
    checks: scores,
    error: verdict === "ERROR" && !isEmpty ? failedCallStatus(`${output} ${reason}`) : undefined,
    failure: isEmpty ? "empty" : undefined,
    isBlank: isEmpty,
    isUnchecked: success && reason === "No assertions",
    columns: { output, grader_reason: reason || undefined },
  };
}
