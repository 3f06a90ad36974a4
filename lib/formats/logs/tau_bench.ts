import { z } from "zod";
import { sha256 } from "../../io/hash.ts";
import { toTurns } from "../../trials/transcript.ts";
import type { Fields } from "../json/lines.ts";
import type { LogReader, RowReader, Target } from "../target.ts";
import { asText, conversationColumns, lastAnswer, type LogRow, writeRows } from "./log_rows.ts";
import { AMOUNT, ID, maybe, shaped, TEXT } from "./shapes.ts";
import { classifyFailure } from "./statuses.ts";

const RECORD = z.object({
  task_id: ID,
  trial: maybe(z.number()),
  reward: AMOUNT,
  traj: z.array(z.unknown()),
  info: maybe(z.object({
    error: TEXT,
    task: maybe(z.object({ instruction: TEXT, actions: z.unknown().optional() })),
  })),
});

export default { isRow: isTauBenchRecord, open: tauBenchReader } satisfies LogReader as LogReader;

/** Whether this is one episode of tau-bench. */
export function isTauBenchRecord(record: Fields): boolean {
  return "task_id" in record && "reward" in record && "traj" in record;
}

/** The records name no model, tokens or times. `info.user_cost` is the simulated user's. */
function tauBenchReader(target: Target): RowReader {
  const rows: LogRow[] = [];
  return {
    add(value) {
      const where = `${target.path}, row ${rows.length + 1}`;
      const record = shaped(value, RECORD, { where, harness: "tau-bench" });
      const { task, error } = record.info ?? {};
      const turns = toTurns(record.traj);
      const unscored = error ? classifyFailure(error) : "ungraded";
      const score = error ? undefined : record.reward;
      rows.push({
        case_id: `${record.task_id}`,
        trial: (record.trial ?? 0) + 1,
        score: score ?? null,
        status: score === undefined ? unscored : "ok",
        // An id is only a place in a list of tasks, which differs between domains and versions.
        case_hash: task?.instruction && sha256(task.instruction).slice(0, 16),
        input: task?.instruction,
        expected: asText(task?.actions),
        output: lastAnswer(turns),
        ...conversationColumns(turns, target),
      });
    },
    end() {
      writeRows(rows, target);
      return { takes: [], scoredBy: "tau-bench's reward" };
    },
  };
}
