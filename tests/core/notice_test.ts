import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { option, spell } from "../../lib/core/notice.ts";
import { acceptedTaskCost, compare, trialsFrom } from "../../lib/mod.ts";
import { has, pairedRows, ROOT } from "../support.ts";

Deno.test("each front end spells an option in its own way", () => {
  const text = `Say ${option("column", "case_id=ticket")} or ${option("range", "0,100")}.`;
  deepEqual(["terminal", "library", "contract"].map((frontEnd) => spell(text, frontEnd)), [
    "Say --column case_id=ticket or --range 0,100.",
    'Say `column: { case_id: "ticket" }` or `range: [0, 100]`.',
    'Say scoring.column: { case_id: "ticket" } in the contract or scoring.range: [0, 100] in the contract.',
  ]);
});

Deno.test("an error and a warning carry a code, their values and the options that would mend them", () => {
  const thrown = (() => {
    try {
      compare(trialsFrom(pairedRows([[1, 7]])));
    } catch (error) {
      return error;
    }
  })();
  deepEqual([thrown.code, thrown.values, thrown.options], ["invalid_cell", { low: 0, high: 1 }, [
    "range",
  ]]);
  const { notices, warnings } = acceptedTaskCost(
    trialsFrom(pairedRows([[0.5, 0.7]], () => ({ cost_usd: 1 }))),
  );
  equal(notices[0].code, "needs_acceptance");
  ok(warnings[0].includes("`acceptAt`") && !thrown.message.includes("--"));
});

Deno.test("the reference lists every error code", async () => {
  const source = await Deno.readTextFile(join(ROOT, "lib/core/error.ts"));
  const codes = Array.from(source.matchAll(/^ {2}\| "(\w+)"/gm), ([, code]) => `\`${code}\``);
  ok(codes.length > 30);
  has(await Deno.readTextFile(join(ROOT, "docs/library.md")), ...codes);
});
