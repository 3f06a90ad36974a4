/** A support agent's conversation: the user asks, the agent looks the order up, and answers. */
export function conversation(i, more = {}) {
  const { asks = `Where is order A${i}?`, args = { id: `A${i}` }, tool = "find_order" } = more;
  const { result = `{"state": "shipped"}`, says = `Order A${i} has shipped.` } = more;
  const call = {
    model: "gpt-4o-2024-08-06",
    usage: { inputTokens: 1000, outputTokens: 100 },
    latencyMs: 400,
    hasFailed: false,
    isMain: true,
  };
  return {
    id: `session-${i}`,
    source: { file: "traces.jsonl", format: "test" },
    startedAt: "2026-05-01T10:00:00.000Z",
    latencyMs: 1000,
    messages: [
      { role: "system", content: more.prompt ?? "You help a shop's customers." },
      { role: "user", content: asks },
      {
        role: "assistant",
        content: "",
        tool_calls: [
          { id: "c1", type: "function", function: { name: tool, arguments: JSON.stringify(args) } },
        ],
      },
      { role: "tool", tool_call_id: "c1", content: result },
      { role: "assistant", content: says },
    ],
    history: 0,
    tools: ["find_order", "issue_refund"].map((name) => (
      { type: "function", function: { name, parameters: { type: "object" } } }
    )),
    settings: {},
    calls: [call, call],
    toolCalls: 1,
    hasError: false,
    ratings: [],
    labels: {},
    ...more,
  };
}

export const conversations = (length, more = () => ({})) =>
  Array.from({ length }, (_, i) => conversation(i, more(i)));
