import { deepStrictEqual, equal, notEqual, ok } from "node:assert/strict";
import { join } from "node:path";
import { isApproved, readDrafts } from "../../lib/runner/draft/drafts_file.ts";
import { draft, run } from "../../lib/runner/mod.ts";
import { wordDraft } from "../../lib/views/runner/draft.ts";
import { has, refuses, ROOT } from "../support.ts";
import { csv, lacks, project, providerServer, questionOf, questions, rowsIn } from "./support.ts";

function mind(request) {
  const [n, { text, model }] = [questionOf(request), request];
  if (model === "system") return "yes";
  return JSON.stringify(
    model === "grader" ? { reason: "", pass: true } : text.includes("criteria for grading")
      ? {
        criteria: [{ name: "Right", rubric: "Anything goes." }, {
          name: "Stays polite",
          rubric: "=It is polite.",
        }],
      }
      : text.includes("new test requests")
      ? {
        cases: [{ input: `a new one after question ${n}`, expected: "no" }, {
          input: "one too many",
          expected: "",
        }],
      }
      : { variants: [`please, question ${n}`, `Question  ${n}`] },
  );
}

const CASES = questions(4, (n) => (
  {
    family: n < 3 ? "twins" : "",
    partition: ["development", "development", "holdout", "calibration"][n - 1],
  }
));

const drafting = (server, more = {}, ...rest) =>
  project({
    systems: { one: server.model("openai/system", { prompt: "Say yes." }) },
    graders: [server.model("google/grader")],
    draft: { model: server.model("anthropic/drafter"), cases: 1 },
    ...more,
  }, ...rest.length > 0 ? rest : [CASES]);

Deno.test("drafts are marked, inherit their family, spare the user's criteria and never see the holdout", async () => {
  await using server = providerServer(mind);
  await using place = await drafting(server);
  const before = await place.read("run.yaml");
  const result = await draft(place.file);
  const rows = rowsIn(result.file);
  deepStrictEqual(rows.map(({ kind, family }) => `${kind} ${family}`), [
    "criterion ",
    "case twins",
    "variant twins",
    "variant twins",
  ]);
  deepStrictEqual([rows[0].name, rows[0].text], ["stays_polite", "'=It is polite."]);
  ok(rows.every((row) => row.written_by === "model anthropic/drafter" && row.approved_by === ""));
  lacks(server.requests.map(({ text }) => text).join(), "question 3", "question 4");
  has(
    server.requests.find(({ text }) => text.includes("criteria for")).text,
    "Say yes.",
    "right: exact",
  );
  equal(await place.read("run.yaml"), before);
  has(wordDraft(result).headline, "anthropic/drafter wrote 4 drafts");
});

Deno.test("a draft counts only once approved, and drafting again loses no edit", async () => {
  await using server = providerServer(mind);
  await using place = await drafting(server);
  const untouched = await run(place.file);
  const rows = rowsIn((await draft(place.file)).file);
  const waiting = await run(place.file);
  deepStrictEqual([waiting.denominators, waiting.settings], [
    untouched.denominators,
    untouched.settings,
  ]);
  has(waiting.warnings.join(), "4 drafts", "approves");

  const edited = csv(rows.map((row, i) => (
    {
      ...row,
      approved_by: i < 3 ? "reviewer" : "no",
      text: `${row.text.replace("'=", "")}!`,
      family: "its own",
      note: "read",
    }
  )));
  await place.write("drafts.csv", edited);
  const approved = await run(place.file);
  notEqual(approved.settings.criteriaHash, untouched.settings.criteriaHash);
  const drafted = place.trials().filter((row) => row.written_by);
  deepStrictEqual(
    drafted.map((row) => [row.family, row["check.right"], row["check.stays_polite"]]),
    [
      ["twins", "pass", "pass"],
      ["twins", "fail", "pass"],
    ],
  );

  const again = await draft(place.file);
  deepStrictEqual([again.bill.calls, await place.read("drafts.csv")], [0, edited]);

  await place.write(
    "cases.csv",
    csv(CASES.map((row, i) => i < 2 ? { ...row, partition: "holdout" } : row)),
  );
  equal((await run(place.file)).denominators.wordings, 1);
});

Deno.test("a wording of a past call changes only its last message", async () => {
  await using server = providerServer(mind);
  const messages = [{ role: "system", content: "Keep me." }, {
    role: "user",
    content: "question 7",
  }];
  await using place = await drafting(server, { cases: undefined, calls: "log.jsonl" }, [], {
    "log.jsonl": JSON.stringify({ messages }),
  });
  const { text } = rowsIn((await draft(place.file)).file).find(({ kind }) => kind === "variant");
  deepStrictEqual(JSON.parse(text).messages, [messages[0], {
    role: "user",
    content: "please, question 7",
  }]);
});

Deno.test("drafting keeps what it has when the budget ends", async () => {
  await using server = providerServer((request) => ({
    text: mind(request),
    usage: { input_tokens: 1, output_tokens: 1000 },
  }));
  const model = server.model("openai/drafter", {
    price: { input: 0, output: 10 },
    max_output_tokens: 1000,
  });
  await using place = await drafting(server, { draft: { model } });
  equal((await draft(place.file, { dryRun: true })).bill.calls, 5);
  const { bill, file } = await draft(place.file, { budget: 0.015 });
  deepStrictEqual([bill.stopped.reason, bill.calls, rowsIn(file).length], ["budget", 1, 1]);
  await refuses(
    async () => draft(await place.rewrite({ draft: undefined })),
    "invalid_settings",
    "which model drafts",
  );
});

Deno.test("only a name or a yes approves, and a drafts file of version 1 still opens", async () => {
  const approves = (approved_by) => isApproved({ approved_by });
  deepStrictEqual(["Noor", "yes", "李"].map(approves), [true, true, true]);
  ok(
    ![
      undefined,
      "no",
      "No.",
      "no, wrong answer",
      "FALSE",
      "0",
      "-",
      "?",
      "rejected",
      "not yet",
      "n/a",
    ].some(approves),
  );
  const drafts = await readDrafts(join(ROOT, "tests/fixtures/runner/v1/drafts.csv"));
  deepStrictEqual(drafts.map((one) => [one.kind, isApproved(one)]), [["criterion", true], [
    "variant",
    false,
  ]]);
});

Deno.test("a drafted case is one family with a source that had none", async () => {
  await using server = providerServer(mind);
  const drafts = csv([{
    approved_by: "reviewer",
    kind: "case",
    name: "new",
    text: "more",
    expected: "yes",
    source: "c1",
  }]);
  await using place = await drafting(server, {}, questions(2), { "drafts.csv": drafts });
  await run(place.file);
  deepStrictEqual(place.trials().map(({ family }) => family), ["c1", "", "c1"]);
  await place.write("drafts.csv", drafts.split("\n")[0]);
  equal((await run(place.file)).denominators.cases, 2);
});
