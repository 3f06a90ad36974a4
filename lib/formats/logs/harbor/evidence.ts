/** What a Harbor trial's folder holds besides its result. */

import { join } from "node:path";
import { z } from "zod";
import { toTurns, type Turn } from "../../../trials/transcript.ts";
import { parseJson } from "../../json/lines.ts";
import { readTextIfExists } from "../files_beside.ts";
import { ANY, listOfShape, maybe, TEXT } from "../shapes.ts";

/** The Agent Trajectory Interchange Format. */
const TRAJECTORY = z.object({
  steps: z.array(z.object({
    source: z.string(),
    message: ANY,
    tool_calls: listOfShape(z.object({ tool_call_id: TEXT, function_name: TEXT, arguments: ANY })),
    observation: maybe(
      z.object({ results: listOfShape(z.object({ source_call_id: TEXT, content: ANY })) }),
    ),
  })),
});

/** The Common Test Report Format. */
const TEST_REPORT = z.object({
  results: z.object({
    tests: z.array(z.object({ name: z.string(), status: z.string(), message: TEXT })),
  }),
});

/** Test runners print their summary last. */
const LAST_CHARACTERS = 2000;

/** The agent's conversation; `null` if it left none that can be read. */
export async function readTrajectory(folder: string): Promise<Turn[] | null> {
  const text = await readTextIfExists(join(folder, "agent", "trajectory.json"));
  const { steps = [] } = TRAJECTORY.safeParse(parseJson(text ?? "")).data ?? {};
  return toTurns(steps.flatMap(({ source, message, tool_calls, observation }) => [
    {
      role: source === "agent" ? "assistant" : source,
      content: message,
      tool_calls: tool_calls.map((call) => (
        { id: call.tool_call_id, name: call.function_name, arguments: call.arguments }
      )),
    },
    ...(observation?.results ?? []).map(({ source_call_id, content }) => (
      { role: "tool", tool_call_id: source_call_id, content }
    )),
  ]));
}

/** The tests that failed or, with no report of them, the end of what the verifier printed. */
export async function readVerifierReason(folder: string): Promise<string | undefined> {
  const read = (name: string): Promise<string | undefined> =>
    readTextIfExists(join(folder, "verifier", name));
  const tests = TEST_REPORT.safeParse(parseJson(await read("ctrf.json") ?? "")).data?.results.tests;
  if (!tests) return (await read("test-stdout.txt"))?.trim().slice(-LAST_CHARACTERS);
  return tests.filter(({ status }) => status === "failed")
    .map(({ name, message }) => `${name} failed${message ? `: ${message}` : "."}`).join("\n");
}
