import { deepEqual, equal } from "node:assert/strict";
import * as fc from "fast-check";
import { parseHTML } from "linkedom";
import { seededRandom } from "../../lib/core/random.ts";
import { comparedHtml, textHtml } from "../../lib/views/answers/answer_html.ts";
import { textBlocks } from "../../lib/views/answers/blocks.ts";

const texts = (markup, selector) =>
  [...parseHTML(`${markup}`).document.querySelectorAll(selector)].map((node) => node.textContent);
const marks = (before, after) => {
  const compared = comparedHtml(before, after);
  return [texts(compared.before, "del"), texts(compared.after, "ins")];
};

Deno.test("code keeps its indentation, in a fence, an unclosed fence or none", () => {
  const code = "def f(x):\n    return x";
  deepEqual(textBlocks(`Try:\n\n\`\`\`py\n${code}\n\`\`\`\nDone.`), [
    { text: "Try:", isCode: false },
    { text: `\`\`\`py\n${code}\n\`\`\``, isCode: true },
    { text: "Done.", isCode: false },
  ]);
  deepEqual(textBlocks(`\`\`\`\n${code}`), [{ text: `\`\`\`\n${code}`, isCode: true }]);
  deepEqual(textBlocks(code), [{ text: code, isCode: true }]);
  equal(textBlocks("Steps:\n  - one\n  - two")[0].isCode, false);
});

Deno.test("JSON is laid out as JSON.stringify does, with numbers and keys as they were written", () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ maxDepth: 4 })), (value) => {
      equal(textBlocks(JSON.stringify(value))[0].text, JSON.stringify(value, null, 2));
    }),
    { seed: 2027 },
  );
  equal(
    textBlocks('{"2":12345678901234567890,"1":1.0,"1":2}')[0].text,
    '{\n  "2": 12345678901234567890,\n  "1": 1.0,\n  "1": 2\n}',
  );
});

Deno.test("a list of messages is shown as turns, and other JSON as JSON", () => {
  const turns = [
    { role: "user", content: "Hi" },
    { role: "assistant", content: "", tool_calls: [{ name: "lookup", arguments: '{"id":7}' }] },
    { role: "tool", name: "lookup", content: "No" },
  ];
  deepEqual(
    texts(textHtml(JSON.stringify(turns)), "p, pre"),
    ["User", "Hi", "Assistant", "Calls lookup", '{\n  "id": 7\n}', "Tool: lookup", "No"],
  );
  for (
    const other of [
      "[]",
      "[null]",
      '[{"role":"admin","name":"Ann"}]',
    ]
  ) {
    deepEqual(texts(textHtml(other), ".turn"), []);
  }
});

Deno.test("a request is shown as its turns, and then its other fields", () => {
  const request = JSON.stringify({ messages: [{ role: "user", content: "Hi" }], done: true });
  deepEqual(texts(textHtml(request), "p, pre"), ["User", "Hi", '{\n  "done": true\n}']);
});

Deno.test("changes are marked by word, by character in Chinese, and in indentation", () => {
  deepEqual(marks("It ships on Monday.", "It ships next Friday."), [["on Monday"], [
    "next Friday",
  ]]);
  deepEqual(marks("订单周一发货", "订单周五发货"), [["一"], ["五"]]);
  deepEqual(marks("if x:\n  go()", "if x:\ngo()"), [["\n  "], ["\n"]]);
  deepEqual(marks('{"a":1,"b":2}', '{"a": 1, "b": 3}'), [["2"], ["3"]]);
  equal(comparedHtml("a b", "a  b").likeness, "spacing");
  equal(comparedHtml("a b", "a b").likeness, "same");
});

Deno.test("marking changes neither loses text nor makes markup of it", () => {
  const parts = ["a", "b", " ", "\n", "```\n", "<i>", "&amp;", "👩‍💻", "周", "  x;"];
  const text = fc.array(fc.constantFrom(...parts), { size: "medium" }).map((all) => all.join(""));
  const turns = fc.array(fc.record({ role: fc.constantFrom("user", "tool"), content: text }));
  const either = fc.oneof(text, turns.map((all) => JSON.stringify(all)));
  fc.assert(
    fc.property(either, either, (before, after) => {
      const compared = comparedHtml(before, after);
      deepEqual(texts(compared.before, "p, pre, i"), texts(textHtml(before), "p, pre"));
      deepEqual(texts(compared.after, "p, pre, i"), texts(textHtml(after), "p, pre"));
    }),
    { seed: 2027, numRuns: 200 },
  );
  fc.assert(
    fc.property(text, (whole) => {
      equal(texts(textHtml(whole), "pre").join("").replace(/\s/g, ""), whole.replace(/\s/g, ""));
    }),
    { seed: 2027 },
  );
});

Deno.test("long texts are compared by line, and unrelated ones are given up on at once", () => {
  const random = seededRandom(1);
  const lines = () =>
    Array.from(Array(4000), () => Array.from(Array(12), () => Math.floor(random() * 50)).join(" "));
  const old = lines();
  deepEqual(marks(old.join("\n"), old.with(2000, "changed").join("\n")), [[old[2000]], [
    "changed",
  ]]);

  equal(comparedHtml(old.join("\n"), lines().join("\n")).likeness, "unrelated");
  equal(comparedHtml(old.slice(0, 800).join(), lines().slice(0, 800).join()).likeness, "unrelated");
});
