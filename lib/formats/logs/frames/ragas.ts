import { DecimalMarks } from "../../../table/decimal_marks.ts";
import { RAGAS_METRIC } from "../../../trials/schema/usual_columns.ts";
import type { LogFacts, LogReader, Target } from "../../target.ts";
import { conversationColumns, lastAnswer, type LogRow } from "../log_rows.ts";
import { firstOf, noteIn, textIn, turnsIn, wholeFrame, writeFrame } from "./data_frame.ts";

/** Numbers that teams save beside the metrics. */
const NO_METRIC = /latency|time|duration|seconds|token|cost|usage|(^|_)(id|ms|k)$/;

const REASON = /_reason$/;

export default {
  open: (target) => wholeFrame((rows, header) => writeRagas(rows, header, target)),
} satisfies LogReader as LogReader;

/** Reads `evaluate(…).to_pandas()`: the sample's fields, then a column per metric. */
function writeRagas(rows: LogRow[], header: string[], target: Target): LogFacts {
  const question = firstOf(header, "user_input", "question", "input", "query");
  const answer = firstOf(header, "response", "answer");
  const reference = firstOf(header, "reference", "ground_truth", "ground_truths");
  const fields = [question, answer, reference];
  const isOwnMetric = (name: string): boolean =>
    !fields.includes(name) && !target.builder.meaningOf(name) && !NO_METRIC.test(name) &&
    holdsNumbers(rows, name);
  const metrics = header.filter((name) =>
    RAGAS_METRIC.test(name) && !REASON.test(name) || isOwnMetric(name)
  );
  return writeFrame(rows, {
    header,
    used: [...fields, ...metrics.flatMap((name) => [name, `${name}_reason`])],
    toTrial(row) {
      const turns = turnsIn(textIn(row, question));
      return {
        grades: metrics.map((name) => ({
          name,
          score: row[name],
          reason: noteIn(row, `${name}_reason`),
        })),
        row: {
          input: turns?.find(({ role }) => role === "user")?.content ?? textIn(row, question),
          expected: textIn(row, reference),
          output: textIn(row, answer) ?? lastAnswer(turns),
          ...conversationColumns(turns, target),
        },
      };
    },
  }, target);
}

/** Whether most of a column's values are numbers. */
function holdsNumbers(rows: readonly LogRow[], name: string): boolean {
  const texts = rows.flatMap((row) => noteIn(row, name) ?? []);
  const numbers = texts.filter((text) =>
    !Number.isNaN(new DecimalMarks().read(text.replace("%", "")))
  );
  return texts.length > 0 && 2 * numbers.length >= texts.length;
}
