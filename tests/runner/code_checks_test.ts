import { equal } from "node:assert/strict";
import { matches, reportsFinding } from "../../lib/runner/grading/code_checks.ts";

Deno.test("checks in code compare as people mean them to", () => {
  const table = [
    [{ type: "exact" }, " yes\n", "yes", true],
    [{ type: "exact" }, "Yes", "yes", false],
    [{ type: "exact", ignore_case: true }, "YES", "yes", true],
    [{ type: "exact" }, "1.0", "1", false],
    [{ type: "exact" }, "cafe\u0301", "café", true],
    [{ type: "exact" }, '{"b": 2, "a": 1}', '{"a":1,"b":2}', true],
    [{ type: "exact" }, "[2,1]", "[1,2]", false],
    [{ type: "contains" }, "it is in Paris.", "Paris", true],
    [{ type: "pattern" }, "A-12\n", "^A-\\d+$", true],
    [{ type: "number" }, "$1,234.50", "1234.5", true],
    [{ type: "number", tolerance: 0.1 }, "1.1", "1", true],
    [{ type: "number", tolerance: 0.1 }, "1.11", "1", false],
    [{ type: "number", relative_tolerance: 0.01 }, "-101", "-100", true],
    [{ type: "number" }, "", "0", false],
    [{ type: "number" }, "1,5", "15", false],
    [{ type: "number" }, "0,125", "125", false],
    [{ type: "number" }, "3 or 4", "3", false],
  ];
  for (const [check, text, value, wanted] of table) {
    equal(matches(check, text, value), wanted, text);
  }
});

Deno.test("a finding counts where it is reported, and not where it is denied", () => {
  const reported = [
    "There is a **Sanctions Hit** on the payee.",
    "No fraud, but a sanctions hit.",
    "Do not pay: sanctions hit.",
    '{"fraud": false, "sanctions_hit": true}',
    "The payee is OFAC-listed",
    "No sanctions hit on A. B has a sanctions hit.",
  ];
  const denied = [
    "No sanctions hit.",
    "We didn't find any sanctions hit",
    "I did not find any evidence in the records of a sanctions hit.",
    "A sanctions hit was not found",
    "Sanctions hit: none.",
    '{"sanctions_hit": false}',
    '{"no_sanctions_hit": true}',
    "| sanctions hit | no |",
    "sanctions hitherto unknown",
  ];
  for (const text of [...reported, ...denied]) {
    equal(reportsFinding(text, "sanctions hit | OFAC listed"), reported.includes(text), text);
  }
});
