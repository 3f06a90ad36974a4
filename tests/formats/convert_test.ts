import { deepEqual, equal, ok } from "node:assert/strict";
import { folder, has, parity } from "../support.ts";
import { jsonLines, read } from "./support.ts";

const ROWS = [
  { grade: -0.02, question: "=1+1", outcome: "fine", output: "Dear Ms Private" },
  { grade: null, question: "'@home", outcome: "slow", output: "" },
];
const FLAGS = [
  ...["--column", "case_id=question", "--column", "status=outcome"],
  ...["--status", "fine=ok,slow=timeout", "--range", "-1,1"],
];

async function convert(...flags) {
  await using dir = await folder({ "t.jsonl": jsonLines(ROWS) });
  return await parity(["convert", "large=t.jsonl", ...flags], { cwd: dir.root });
}

Deno.test("convert prints our columns; a formula stays text, and reads back as the same id", async () => {
  const { out, err } = await convert(...FLAGS);
  equal(
    out,
    "case_id,system,score,status,score_range\n'=1+1,large,-0.02,ok,'-1 to 1\n''@home,large,,timeout,'-1 to 1\n",
  );
  has(err, "Left out as private text: output");
  const { column } = await read(out);
  deepEqual([column("case_id"), column("score")], [["=1+1", "'@home"], [-0.02, null]]);
});

Deno.test("convert keeps private text on request, and prints JSON", async () => {
  equal((await convert(...FLAGS, "--evidence", "--json")).json()[0].output, "Dear Ms Private");
});

Deno.test("bad input exits with 2 and one message", async () => {
  const { code, out, err } = await convert();
  deepEqual([code, out], [2, ""]);
  has(err, "error: t.jsonl has no case_id column", "--column case_id=THEIRS");
  ok(!err.includes("    at "));
});
