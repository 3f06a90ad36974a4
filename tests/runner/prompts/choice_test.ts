import { equal, ok } from "node:assert/strict";
import { choosePrompt } from "../../../lib/choose/screen/choose_prompt.ts";
import { seededRandom } from "../../../lib/core/random.ts";
import { findMemorised } from "../../../lib/runner/draft/memorised.ts";
import { trialsFrom } from "../../../lib/trials/trials_from.ts";

Deno.test("the best of ten prompts that change nothing leads often, and is seldom called a gain", () => {
  const random = seededRandom(1);
  const proposals = Array.from({ length: 10 }, (_, i) => `p${i}`);
  const winners = Array.from({ length: 200 }, () => {
    const rows = ["unchanged", ...proposals].flatMap((system) =>
      Array.from(
        { length: 60 },
        (_, c) => ({ case_id: `c${c}`, system, score: Number(random() < 0.7) }),
      )
    );
    return choosePrompt(trialsFrom(rows), { unchanged: "unchanged", proposals, tried: 10 })
      .rows.filter(({ outcome }) => outcome === "winner");
  }).flat();
  // By symmetry the unchanged prompt is the best of the eleven about once in eleven times.
  ok(winners.length > 160);
  ok(winners.filter(({ isGainShown }) => isGainShown).length <= 0.05 * 200);
});

Deno.test("a quotation is found in any layout or script, and labels and small talk are none", () => {
  const item = (id, input, fields) => ({ id, family: id, input, fields });
  const chat = JSON.stringify([
    { role: "user", content: "yes please" },
    { role: "user", content: "Refund my broken kettle today" },
  ]);
  const shown = [
    item("a", "Hello. My parcel has not come and I need it by Friday. Thanks", {
      expected: "shipping",
    }),
    item("b", chat, { order: "48213" }),
    item("c", "我的包裹还没有到请帮我查一下", {}),
  ];
  const given = {
    prompt: "Sort the ticket.",
    shown,
    development: [...shown, item("d", "Late again", { expected: "shipping" })],
    checks: { order: { type: "number", value: "{{order}}" } },
  };
  const quoted = (proposal, more) => findMemorised(proposal, { ...given, ...more })?.case;
  equal(quoted("If 'my PARCEL has not\ncome, and I need', hurry."), "a");
  equal(quoted("On refund my broken kettle today, decline."), "b");
  equal(quoted("The order is #48213."), "b");
  equal(quoted("如果用户说包裹还没有到请帮我就转人工"), "c");
  equal(quoted("Late parcels go to shipping. Take yes please as consent."), undefined);
  equal(
    quoted("Orders look like 48213. Be brief.", { prompt: "Orders look like 48213." }),
    undefined,
  );
});
