import { parseTranscript, transcriptCell, type Turn } from "../../trials/transcript.ts";
import type { Reply } from "../calls/call.ts";
import type { Redactor } from "../calls/secrets.ts";
import type { Grade, Grading } from "../grading/grading.ts";
import type { Case } from "../plan/cases.ts";

/** The private columns of one attempt. `grade` is absent for one that was not graded. */
export function evidenceCells(
  { item, reply, grade, reasons }: {
    item: Case;
    reply?: Reply;
    grade?: Grade;
    reasons?: Grade["reasons"];
  },
  { grading, redact }: { grading: Grading; redact: Redactor },
): Record<string, string | undefined> {
  const reasonCells = grading.checks.map(({ name }) => [
    `reason.${name}`,
    redact.suspected(reasons?.get(name)),
  ]);
  return {
    input: item.input,
    expected: item.fields.expected,
    output: reply?.text,
    grader_reason: redact.suspected(grade && scoreReason(grade, grading)),
    ...Object.fromEntries(reasonCells),
    transcript: transcriptCell(redact.suspected(reply && conversation(item, reply))),
  };
}

/** A system that keeps no turns of its own has answered the case's conversation, if it is one. */
function conversation({ input }: Case, { transcript, text }: Reply): Turn[] | undefined {
  if (transcript) return transcript;
  return parseTranscript(input)?.concat({ role: "assistant", content: text });
}

function scoreReason({ status, problem, passes }: Grade, { checks }: Grading): string {
  if (problem) return `Not graded: ${problem}.`;
  if (status !== "ok") return `The output is ${status}, which scores 0.`;
  const failed = checks.filter(({ name, spec }) => spec.weight !== 0 && passes[name] === false);
  return failed.length === 0
    ? "Passed every check that counts."
    : `Failed: ${failed.map(({ name }) => name).join(", ")}.`;
}
