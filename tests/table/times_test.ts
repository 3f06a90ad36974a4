import { equal } from "node:assert/strict";
import { parseTime } from "../../lib/table/times.ts";

Deno.test("a time is the same instant however its zone is written, and UTC with none", () => {
  const spellings = ["T09:30:00Z", " 09:30", "T09:30:00.000 UTC", "T15:00+0530", "T04:30-05"];
  for (const time of spellings) equal(parseTime(`2027-01-31${time}`), Date.UTC(2027, 0, 31, 9, 30));
  equal(parseTime("2027-01-31"), Date.UTC(2027, 0, 31));
  equal(parseTime("12.5"), 12.5);
  equal(parseTime("01/02/2027"), NaN);
});
