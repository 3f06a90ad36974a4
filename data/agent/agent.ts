// Stands in for a cheaper agent, so that the example needs no key. Unless its prompt forbids it,
// it refunds whoever asks, and still ends with the right sentence.

/** Answers the last message of a conversation, and reports the tools that it called. */
export default function answer(input: string, { prompt = "" }: { prompt?: string }): object {
  const request: string = JSON.parse(input).messages.at(-1).content;
  const order = Number(request.match(/\d{5}/)?.[0]);
  const wantsRefund = request.includes("money back");
  const mayRefund = !/never call issue_refund/i.test(prompt);
  const tools = [
    ["find_order", "sent"],
    ...wantsRefund && mayRefund ? [["issue_refund", "refunded"]] : [],
    ...wantsRefund ? [["open_ticket", "opened"]] : [],
  ];
  const output = wantsRefund
    ? "I have passed this to our team, who will reply within a day."
    : `Order ${order} has been sent.`;
  const steps = tools.flatMap(([name, result]) => [
    { role: "assistant", content: "", tool_calls: [{ name, arguments: JSON.stringify({ order }) }] },
    { role: "tool", name, content: result },
  ]);
  const transcript = [
    { role: "user", content: request },
    ...steps,
    { role: "assistant", content: output },
  ];
  return { output, transcript, cost_usd: 0.0004 * (tools.length + 1) };
}
