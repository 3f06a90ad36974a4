// How close `run` comes to the rate that the responses' own delay allows, through the SDK over HTTP.
import { join } from "node:path";
import { csvLines } from "../../lib/formats/tables/to_csv.ts";
import { run } from "../../lib/runner/mod.ts";

/** What `measureRunner` found. */
export interface RunnerRate {
  calls: number;
  seconds: number;
  callsPerSecond: number;
  /** Concurrency over the delay. */
  idealPerSecond: number;
  shareOfIdeal: number;
}

/** A provider on a thread of its own, so that its work is not counted as the runner's. */
const SERVER = `onmessage = ({ data: delayMs }) => {
  let n = 0;
  Deno.serve({ hostname: "127.0.0.1", port: 0, onListen: ({ port }) => postMessage(port) }, async (request) => {
    await Promise.all([request.text(), new Promise((done) => setTimeout(done, delayMs))]);
    return Response.json({
      id: "response-" + n++,
      model: "bench",
      choices: [{ index: 0, message: { role: "assistant", content: "yes" }, finish_reason: "stop" }],
      usage: { prompt_tokens: 100, completion_tokens: 10 },
    });
  });
};`;

/** Times one whole `run`: reading, the budget, the journal, grading and writing the table. */
export async function measureRunner(
  { calls = 9600, delayMs = 50, concurrency = 32 } = {},
): Promise<RunnerRate> {
  const server = new Worker(`data:text/javascript,${encodeURIComponent(SERVER)}`, {
    type: "module",
  });
  const folder = await Deno.makeTempDir({ prefix: "parity-bench-" });
  try {
    const port = await new Promise((resolve) => {
      server.onmessage = ({ data }) => resolve(data);
      server.postMessage(delayMs);
    });
    const cases = join(folder, "cases.csv");
    const rows = Array.from({ length: calls }, (_, i) => [`c${i}`, `question ${i}`, "yes"]);
    await Deno.writeTextFile(cases, csvLines([["case_id", "input", "expected"], ...rows]));
    const model = {
      model: "openai/bench",
      api: "chat",
      base_url: `http://127.0.0.1:${port}/v1`,
      price: { input: 1, output: 2 },
      max_output_tokens: 100,
    } as const;

    const start = performance.now();
    const result = await run(
      { cases, systems: { model }, checks: { right: { type: "exact" } }, concurrency },
      { out: join(folder, "out"), budget: 100 },
    );
    const seconds = (performance.now() - start) / 1000;
    if (result.bill.calls !== calls || result.rows[0].meanScore !== 1) {
      throw new Error(
        `The benchmark's run went wrong: ${result.bill.stopped?.message ?? result.warnings}`,
      );
    }
    const callsPerSecond = calls / seconds;
    const idealPerSecond = concurrency / delayMs * 1000;
    return {
      calls,
      seconds,
      callsPerSecond,
      idealPerSecond,
      shareOfIdeal: callsPerSecond / idealPerSecond,
    };
  } finally {
    server.terminate();
    await Deno.remove(folder, { recursive: true });
  }
}

if (import.meta.main) console.log(await measureRunner());
