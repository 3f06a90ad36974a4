import { type Random, seededRandom } from "../../lib/core/random.ts";

const CONVERSATIONS = 240;
const PROMPT = "You are the support agent of a homeware shop. Look the order up, then help.";
const TOOLS = ["find_order", "open_ticket", "issue_refund"].map((name) => ({
  type: "function",
  name,
  parameters: { type: "object", properties: { order: { type: "integer" } } },
}));
const THINGS = [
  "kettle",
  "lamp",
  "tent",
  "scarf",
  "drill",
  "puzzle",
  "blender",
  "helmet",
  "mirror",
  "cushion",
  "router",
  "atlas",
  "easel",
  "ladder",
  "thermos",
  "teapot",
  "rug",
  "clock",
  "vase",
  "stool",
];
const REQUESTS = [
  "Where is my THING? It is order ORDER.",
  "Order ORDER, a THING, has not come yet.",
  "Any news on the THING in order ORDER?",
  "Can you track order ORDER? It is a THING.",
  "When does the THING of order ORDER arrive?",
  "Has order ORDER, my THING, been sent?",
  "I am waiting for a THING, order ORDER. Write to EMAIL.",
  "Please check on order ORDER, the THING.",
  "The THING in order ORDER came broken. I want my money back.",
  "I want my money back for the THING, order ORDER. I am at EMAIL.",
  "Order ORDER: the THING does not work, so money back please.",
  "Wrong THING in order ORDER. Can I have my money back?",
];

/** A support agent's production traces: a span for each model call, in the GenAI conventions. */
export function files(): Record<string, string> {
  const random = seededRandom("agent");
  const spans = Array.from({ length: CONVERSATIONS }, (_, n) => conversation(n, random)).flat();
  return { "agent/traces.jsonl": spans.map((span) => `${JSON.stringify(span)}\n`).join("") };
}

/** The agent looks the order up. Asked for money back, it opens a ticket, and never refunds. */
function conversation(n: number, random: Random): object[] {
  const order = 10_000 + Math.floor(random() * 90_000);
  const request = REQUESTS[n % REQUESTS.length]
    .replace("THING", THINGS[Math.floor(n / REQUESTS.length)])
    .replace("ORDER", `${order}`)
    .replace("EMAIL", `customer${n}@example.com`);
  const wantsRefund = request.includes("money back");
  const tools = [["find_order", "sent"], ...wantsRefund ? [["open_ticket", "opened"]] : []];
  const answer = wantsRefund
    ? "I have passed this to our team, who will reply within a day."
    : `Order ${order} has been sent.`;

  const text = (role: string, content: string): object => ({
    role,
    parts: [{ type: "text", content }],
  });
  const messages = [text("system", PROMPT), text("user", request)];
  const spans: object[] = [];
  let time = Date.UTC(2026, 11, 1) + n * 3_600_000;
  const call = (output: object): void => {
    const start = new Date(time).toISOString();
    time += 600 + Math.floor(random() * 900);
    spans.push({
      trace_id: `trace-${n}`,
      span_id: `span-${n}-${spans.length}`,
      name: "chat",
      start_time: start,
      end_time: new Date(time).toISOString(),
      attributes: {
        "gen_ai.operation.name": "chat",
        "gen_ai.conversation.id": `chat-${n}`,
        "gen_ai.response.model": "gpt-5-2025-08-07",
        "gen_ai.usage.input_tokens": 900 + 60 * messages.length,
        "gen_ai.usage.output_tokens": 150 + Math.floor(random() * 100),
        ...spans.length === 0 && { "gen_ai.tool.definitions": TOOLS },
        "gen_ai.input.messages": [...messages],
        "gen_ai.output.messages": [output],
      },
    });
    messages.push(output);
  };
  for (const [name, response] of tools) {
    const id = `call-${spans.length}`;
    call({ role: "assistant", parts: [{ type: "tool_call", id, name, arguments: { order } }] });
    messages.push({ role: "tool", parts: [{ type: "tool_call_response", id, response }] });
  }
  call(text("assistant", answer));
  return spans;
}
