import type { LogReader } from "../target.ts";

/**
 * Every harness whose JSON is read as a log. A reader is loaded for a JSON document, and for JSON
 * Lines whose start matches its `hint`, since loading one takes longer than reading a small table.
 */
const LOG_READERS: { hint?: RegExp; load(): Promise<{ default: LogReader }> }[] = [
  { load: () => import("./inspect/log.ts") },
  { hint: /"filtered_resps"/, load: () => import("./lm_eval/samples.ts") },
  { hint: /"vars"/, load: () => import("./promptfoo/results.ts") },
  { hint: /"task_id"/, load: () => import("./tau_bench.ts") },
];

/** The readers that a file with this start may need. */
export function loadLogReaders(
  head: string,
  { isLines }: { isLines: boolean },
): Promise<LogReader[]> {
  const needed = LOG_READERS.filter(({ hint }) => !isLines || hint?.test(head));
  return Promise.all(needed.map(async ({ load }) => (await load()).default));
}
