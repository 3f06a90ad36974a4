import { deepEqual, equal, ok } from "node:assert/strict";
import { redactConversations } from "../../../lib/study/init/redact/redact.ts";
import { conversation } from "./conversations.ts";

const redacted = (asks) =>
  redactConversations([conversation(0, { asks })]).conversations[0].messages[1].content;

Deno.test("emails, phones, cards and secrets are replaced, and the words around them stay", () => {
  for (
    const [text, expected] of [
      ["Write to Jo.O'Neil+shop@mail.co.uk.", "Write to email-1@example.com."],
      ["{'email': 'zoë@café.fr'}", "{'email': 'email-1@example.com'}"],
      [
        "/u?to=jo%40mail.com and\\njo@mail.com",
        "/u?to=email-1@example.com and\\nemail-1@example.com",
      ],
      ["请联系jo@mail.com谢谢", "请联系email-1@example.com谢谢"],
      ["I am on +44 20 7946 0958, or 020 7946 0958.", "I am on [phone-1], or [phone-1]."],
      ["(555) 123-4567 or 555.123.4567 or +1 555 123 4567", "[phone-1] or [phone-1] or [phone-1]"],
      ["Call me on 4155552671 2 times", "Call me on [phone-1] 2 times"],
      ["Send the confirmation to 415-555-2671", "Send the confirmation to [phone-1]"],
      ["About my order. 415-555-2671", "About my order. [phone-1]"],
      ["My phone number is 555-0100.", "My phone number is [phone-1]."],
      ["06 12 34 56 78 and 07911 123456", "[phone-1] and [phone-2]"],
      ["4111 1111 1111 1111 12/29, 4111-1111-1111-1111", "[card-1] 12/29, [card-1]"],
      ["Use 378282246310005 or 3782 822463 10005", "Use [card-1] or [card-1]"],
      ["My card is 4111111111111112", "My card is [card-1]"],
      [`Try sk-${"a1".repeat(12)} or sk_live_${"b2".repeat(12)}.`, "Try [secret-1] or [secret-2]."],
      ["postgres://admin:pw@db.shop.com/x", "postgres://[secret-1]@db.shop.com/x"],
      ["My password is hunter22. Yes, hunter22!", "My password is [secret-1]. Yes, [secret-1]!"],
      ["-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY----- ok", "[secret-1] ok"],
    ]
  ) equal(redacted(text), expected);
});

Deno.test("order numbers, dates and prices stay", () => {
  for (
    const text of [
      "Order 4155552671, order #415-555-2671 and ORD-2024-000123 are late; so is 112-1234567-1234567.",
      "Order number 4111111111111111, parcel 1234567890123456, 1Z999AA10123456784",
      "Call me on 2026-05-01 or call 01.05.2026 10:30, at 2026-05-01T10:00:00+01:00 or 1777629600000",
      "$1,299.00, 1 299 000.50, +4912345.67, a phone 12999.00 and 3 @ 4.50",
      "550e8400-e29b-41d4-a716-446655440000 at 192.168.100.1000, lodash@4.17.21",
      '[{"type": "text", "text": "1002345678"}, "call_12345678", "order no. 415-555-2671"]',
      "My password is wrong, and the token is expired.",
      '{"id": 12345678901234567890,  "total": 10.50, "order_id": 4111111111111111}',
    ]
  ) equal(redacted(text), text);
});

Deno.test("a value has one stand-in in every part of a conversation, and JSON stays JSON", () => {
  const { conversations: [first, second], replaced } = redactConversations([
    conversation(0, {
      id: "ann@shop.com",
      labels: { user: "Ann@Shop.com" },
      prompt: "The customer is ann@shop.com.",
      asks: "It is 4155552671, and I log in with tr0ub4dor",
      args: { phone: { number: "+14155552671" }, password: "tr0ub4dor" },
      result: JSON.stringify({
        "ann@shop.com": { card: 4111111111111111, body: JSON.stringify({ to: "x\nann@shop.com" }) },
      }),
    }),
    conversation(1, { asks: "bob@shop.com, not ann@shop.com" }),
  ]);
  const ann = "email-1@example.com";
  const [system, user, call, result] = first.messages;
  deepEqual([first.id, first.labels.user, system.content], [ann, ann, `The customer is ${ann}.`]);
  equal(user.content, "It is [phone-1], and I log in with [secret-1]");
  deepEqual(JSON.parse(call.tool_calls[0].function.arguments), {
    phone: { number: "[phone-1]" },
    password: "[secret-1]",
  });
  deepEqual(JSON.parse(result.content), {
    [ann]: { card: "[card-1]", body: JSON.stringify({ to: `x\n${ann}` }) },
  });
  equal(second.messages[1].content, `email-2@example.com, not ${ann}`);
  deepEqual(replaced, { email: 2, phone: 1, card: 1, secret: 1 });
});

Deno.test("a stand-in does not depend on its value", () => {
  equal(redacted("a@b.com 415-555-2671"), redacted("other@else.org 212-555-0199"));
});

Deno.test("a tool's schema keeps a parameter that is named like a secret", () => {
  const parameters = { properties: { password: { type: "string" } }, required: ["password"] };
  const tools = [{ type: "function", function: { name: "log_in", parameters } }];
  deepEqual(redactConversations([conversation(0, { tools })]).conversations[0].tools, tools);
});

Deno.test("a megabyte without spaces is searched to its end", () => {
  for (const unit of ["a", "1", "1-", "a.", "token:", '"']) {
    ok(redacted(`${unit.repeat(2 ** 20 / unit.length)} jo@mail.com`).endsWith("@example.com"));
  }
});
