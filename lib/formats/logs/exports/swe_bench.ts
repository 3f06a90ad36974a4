import { z } from "zod";
import { ParityError } from "../../../core/error.ts";
import { count, integer } from "../../../core/format.ts";
import type { LogFacts, LogReader, Target } from "../../target.ts";
import { type LogRow, warnAboutLog, writeRows } from "../log_rows.ts";
import { AMOUNT, listOfShape, maybe, shaped } from "../shapes.ts";
import { declaredStatus, warnAboutErrors } from "../statuses.ts";

const IDS = listOfShape(z.string());

const REPORT = z.object({
  total_instances: AMOUNT,
  submitted_ids: IDS,
  resolved_ids: IDS,
  unresolved_ids: IDS,
  empty_patch_ids: IDS,
  error_ids: IDS,
  incomplete_ids: IDS,
  infra_failure_ids: IDS,
  failure_reasons: maybe(z.record(z.string(), z.string())),
});

export default {
  isDocument: (report) => "resolved_ids" in report && "unresolved_ids" in report,
  open: (target) => ({
    add() {},
    end: (report) =>
      writeReport(shaped(report, REPORT, { where: target.path, harness: "SWE-bench" }), target),
  }),
} satisfies LogReader as LogReader;

/** The report names no system, and has no costs or patches. */
function writeReport(report: z.output<typeof REPORT>, target: Target): LogFacts {
  const outcomeOf = new Map<string, "resolved" | "unresolved" | "empty" | "error">([
    ...report.unresolved_ids.map((id) => [id, "unresolved"] as const),
    ...report.empty_patch_ids.map((id) => [id, "empty"] as const),
    ...[...report.error_ids, ...report.infra_failure_ids].map((id) => [id, "error"] as const),
    ...report.resolved_ids.map((id) => [id, "resolved"] as const),
  ]);
  // Once the lists account for the whole data set, any other prediction is for a task outside it.
  const total = report.total_instances ?? 0;
  if (outcomeOf.size + report.incomplete_ids.length !== total) {
    for (const id of report.submitted_ids) outcomeOf.set(id, outcomeOf.get(id) ?? "error");
  }
  if (outcomeOf.size === 0) {
    throw new ParityError("no_rows", `${target.path} lists no task that was run.`, {
      path: target.path,
    });
  }
  const declared = declaredStatus("error", target);
  const statusOf = {
    resolved: "ok",
    unresolved: "ok",
    empty: "empty",
    error: declared ?? "ungraded",
  };
  const rows = [...outcomeOf.keys()].sort().map((id): LogRow => {
    const outcome = outcomeOf.get(id)!;
    return {
      case_id: id,
      score: outcome === "error" && !declared ? null : Number(outcome === "resolved"),
      status: statusOf[outcome],
      grader_reason: report.failure_reasons?.[id],
    };
  });
  writeRows(rows, target);
  const errors = [...outcomeOf.values()].filter((outcome) => outcome === "error");
  if (!declared) warnAboutErrors(errors, "SWE-bench", target);
  if (rows.length < total) {
    warnAboutLog(
      target,
      "unfinished_run",
      `it holds ${integer(rows.length)} of the data set's ${count(total, "task")}, and means ` +
        "are over those.",
    );
  }
  return { takes: [], scoredBy: "SWE-bench's tests" };
}
