import { loadPlan, loadSystems } from "../../../lib/runner/plan/plan.ts";
import { openSession } from "../../../lib/runner/calls/session.ts";

export const user = (content) => ({ role: "user", content });
export const assistant = (content) => ({ role: "assistant", content });
export const calling = (name, args, id = name) => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
});
export const result = (id, content) => ({ role: "tool", tool_call_id: id, content });
export const offered = (...names) =>
  names.map((name) => ({ type: "function", function: { name, parameters: { type: "object" } } }));
export const jsonl = (records) => records.map((record) => JSON.stringify(record)).join("\n");

export const MODEL = "vllm/llama-test";
export const ANY = { any: { type: "pattern", value: "." } };

/** Two turns of the user, and four messages of the assistant. */
export const SUPPORT_TALK = [
  { role: "system", content: "Help." },
  user("Where is A1?"),
  calling("find", { id: "A1" }, "1"),
  result("1", "packed"),
  assistant("It is packed."),
  user("And now?"),
  calling("find", { id: "A1" }, "2"),
  result("2", "shipped"),
  assistant("It has shipped."),
];

/** The last attempt of each system at the run file's first case, as checks get it. */
export async function answers(file) {
  const plan = await loadPlan(file);
  const systems = await loadSystems(plan);
  await using session = await openSession(
    plan,
    { command: "run", callees: systems, snapshot: {} },
    {},
  );
  const found = {};
  for (const system of systems) {
    found[system.name] = (await system.answer(session.caller, plan.allCases[0], 1)).at(-1);
  }
  return found;
}

export const spoken = (turns) =>
  turns.map(({ role, content, tool_calls }) => `${role}: ${tool_calls?.[0].name ?? content}`);
