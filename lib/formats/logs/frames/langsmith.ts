import type { LogFacts, LogReader, Target } from "../../target.ts";
import { conversationColumns, lastAnswer, type LogRow } from "../log_rows.ts";
import { declaredStatus, endedIn, failedCallStatus } from "../statuses.ts";
import { milliseconds, noteIn, textIn, turnsIn, wholeFrame, writeFrame } from "./data_frame.ts";

export default {
  open: (target) => wholeFrame((rows, header) => writeLangSmith(rows, header, target)),
} satisfies LogReader as LogReader;

/** Reads an experiment's `to_pandas()`, or `get_test_results()`. `id` is the run's, not the case's. */
function writeLangSmith(rows: LogRow[], header: string[], target: Target): LogFacts {
  const [inputs, outputs, references, feedback] = [
    /^inputs?\./,
    /^outputs\./,
    /^reference\./,
    /^feedback\./,
  ].map((prefix) => header.filter((name) => prefix.test(name)));
  return writeFrame(rows, {
    header,
    used: [...inputs, ...outputs, ...references, ...feedback, "id", "error", "execution_time"],
    toTrial(row) {
      // Evaluators also grade a run that raised, so its feedback is no score.
      const error = noteIn(row, "error");
      const turns = turnsIn(textIn(row, "outputs.messages"));
      return {
        ...error && endedIn(declaredStatus("error", target) ?? failedCallStatus(error)),
        grades: feedback.map((name) => ({ name: name.replace("feedback.", ""), score: row[name] })),
        row: {
          input: joined(row, inputs),
          expected: joined(row, references),
          output: lastAnswer(turns) ?? joined(row, outputs),
          grader_reason: error,
          latency_ms: milliseconds(row.execution_time),
          ...conversationColumns(turns, target),
        },
      };
    },
  }, target);
}

/** One field's text, or a line for each of several. */
function joined(row: LogRow, names: readonly string[]): string | undefined {
  const filled = names.filter((name) => textIn(row, name) !== undefined).sort();
  if (filled.length <= 1) return textIn(row, filled[0]);
  return filled.map((name) => `${name.replace(/^\w+\./, "")}: ${textIn(row, name)}`).join("\n");
}
