import type { Turn } from "./transcript.ts";

/**
 * Turns as plain text, for a grader or a reviewer. Each message, call and result starts a line, and
 * its further lines are indented, so that no text can pass for a call. The system prompt is left
 * out, since it would give the system away.
 */
export function turnsText(turns: readonly Turn[]): string {
  return turns.flatMap(({ role, name = "a tool", content, tool_calls = [] }) => {
    if (role === "system") return [];
    if (role === "tool") return [`result of ${name}: ${content}`];
    return [
      ...content === "" && tool_calls.length > 0 ? [] : [`${role}: ${content}`],
      ...tool_calls.map((call) => `assistant calls ${call.name}: ${call.arguments}`),
    ];
  }).map((entry) => entry.replace(/\r\n|[\n\r\u2028\u2029]/g, "\n  ")).join("\n");
}

/** The turns of a transcript that follow those which the system was `given`, if it repeats them. */
export function turnsAfter(transcript: readonly Turn[], given: readonly Turn[]): Turn[] {
  const [said, history] = [transcript, given]
    .map((turns) => turns.filter(({ role }) => role !== "system"));
  const outline = (turns: readonly Turn[]): string =>
    JSON.stringify(turns.map(({ role, tool_calls = [] }) => [role, tool_calls.map((c) => c.name)]));
  const repeatsHistory = outline(said.slice(0, history.length)) === outline(history);
  const rest = said.slice(repeatsHistory ? history.length : 0);
  const first = rest.findIndex(({ role }) => role !== "user");
  return first < 0 ? [] : rest.slice(first);
}
