/** One step of a trial: a message, the assistant's calls to tools, or a tool's result. */
export interface Turn {
  role: "system" | "user" | "assistant" | "tool";
  /** Its text; empty for an assistant that only calls tools. */
  content: string;
  /** `arguments` is JSON text. */
  tool_calls?: { name: string; arguments: string }[];
  /** The tool that gave this result. */
  name?: string;
}

/** The turns of a `transcript` cell; `null` for one that is not a list of messages. */
export function parseTranscript(cell: string): Turn[] | null {
  try {
    const turns: Turn[] = JSON.parse(cell);
    return turns.every(({ role, content }) => role && typeof content === "string") ? turns : null;
  } catch {
    return null;
  }
}

/** The tools that a `tools_called` cell names, as a list with commas or in JSON. */
export function parseToolsCalled(cell: string): string[] {
  return cell.split(/[\s,;"'[\]]+/).filter(Boolean);
}
