import { basename } from "node:path";
import { isTauBenchRecord } from "../../logs/tau_bench.ts";
import { readMessages } from "../messages.ts";
import type { TraceReader } from "../span.ts";
import { fields } from "../values.ts";

/** The simulated user ends an episode with this, and the agent never sees that message. */
const STOP = "###STOP###";

/** tau-bench's episodes. The reward is a grader's, and so is no rating. */
export const tauBench: TraceReader = {
  format: "tau-bench",
  isRecord: isTauBenchRecord,
  read(record, { file, number }) {
    const input = readMessages(record.traj)
      ?.filter(({ role, content }) => role !== "user" || !content.includes(STOP));
    if (!input) return "an episode has no messages";
    return [{
      traceId: `${file}:${number}`,
      id: "episode",
      name: `${basename(file, ".json")}:${record.task_id}:${record.trial ?? 0}`,
      kind: "conversation",
      input,
      hasFailed: Boolean(fields(record.info).error) ||
        input.some(({ role, content }) => role === "tool" && content.startsWith("Error")),
    }];
  },
};
