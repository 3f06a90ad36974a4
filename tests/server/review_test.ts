import { deepEqual, equal, ok } from "node:assert/strict";
import { appendFile } from "node:fs/promises";
import {
  acceptedTaskCost,
  analyseVerdicts,
  compare,
  readTrials,
  readVerdicts,
  review,
  reviewServer,
  toCsv,
} from "../../lib/mod.ts";
import { labelAll } from "../gate/staged_study.ts";
import { folder, has, near, parity, refuses } from "../support.ts";

const NAMED = { incumbent: "model-a1", candidate: "model-b2" };

/** 60 cases: the candidate is wrong on the first 4, and words 6 more its own way. */
function answers(more = () => ({})) {
  return Array.from({ length: 60 }, (_, n) =>
    Object.values(NAMED).map((system) => {
      const isNew = system === NAMED.candidate;
      const output = !isNew || n >= 10
        ? "right"
        : n < 4
        ? "wrong <script>"
        : `right, says ${system}`;
      return {
        case_id: `c${n}`,
        system,
        input: `question ${n}`,
        output,
        cost_usd: isNew ? 1 : 4,
        ...more(n, isNew),
      };
    })).flat();
}

/** A reviewer at a server's page. */
function tab(server, reviewer = "first") {
  const url = `http://localhost/?reviewer=${reviewer}`;
  const read = async (address = url) => {
    const text = await (await server.fetch(new Request(address))).text();
    const page = text.match(/<main.*<\/main>/s)[0];
    const value = (name) => page.match(new RegExp(`name="${name}" value="([^"]+)"`))?.[1];
    return {
      page,
      item: value("item"),
      undo: value("undo"),
      left: Number(page.match(/<b>(\d+)<\/b> of/)?.[1]),
    };
  };
  const post = (fields, origin = "http://localhost") =>
    server.fetch(
      new Request(url, { method: "POST", headers: { origin }, body: new URLSearchParams(fields) }),
    );
  const send = async (fields) => read(new URL((await post(fields)).headers.get("location"), url));
  return { read, post, send };
}

async function served(rows = answers(), options = {}) {
  const dir = await folder({ "trials.csv": toCsv(rows) });
  const start = () => reviewServer(dir.path("trials.csv"), { ...NAMED, ...options });
  return { ...dir, start, server: await start(), file: dir.path("trials.csv") };
}

Deno.test("the page asks about differences and a sample, and shows no system, score or markup of an answer", async () => {
  await using made = await served(
    answers((n, isNew) => ({
      score: Number(!isNew || n >= 2),
      grader_reason: "the judge said so",
    })),
  );
  const reviewer = tab(made.server);
  const firstShown = [];
  let shown = await reviewer.read();
  for (let left = 50; left > 0; left--) {
    equal(shown.left, left);
    ok(
      !/model-a1|model-b2|incumbent|candidate|judge said|score|<script>/i.test(shown.page),
      shown.page,
    );
    const cards = shown.page.split('class="answer-card ').slice(1);
    if (cards.length === 2) firstShown.push(/wrong|says/.test(cards[0]));
    const human = cards.find((card) =>
        card.startsWith("asked-about")
      ).split("</section>")[0].includes("wrong")
      ? "reject"
      : "accept";
    shown = await reviewer.send({ item: shown.item, human });
  }
  has(shown.page, "Every label that is needed is in", "--labels");
  ok(firstShown.includes(true) && firstShown.includes(false), "the sides are shuffled");
  const { grader } = await made.server.progress();
  deepEqual([grader.items, grader.agreed], [50, 48]);

  const trials = await readTrials(made.file, { ...NAMED, labels: made.path("labels.jsonl") });
  const [row] = compare(trials).rows;
  near(row.difference, -4 / 60);
  deepEqual([row.lost, row.won], [4, 0]);
  near(acceptedTaskCost(trials).ratios[0].ratio, 1 / 4 * 60 / 56);
});

Deno.test("labels are scores only once every difference has them", async () => {
  await using made = await served(answers((n, isNew) => ({ score: Number(!isNew || n >= 6) })));
  const losses = await labelAll(made, made.file, { ...NAMED, losses: true });
  deepEqual([...new Set(losses.map(({ case_id }) => case_id))].sort(), [
    "c0",
    "c1",
    "c2",
    "c3",
    "c4",
    "c5",
  ]);
  await refuses(
    () => readTrials(made.file, { ...NAMED, labels: made.path("labels.jsonl") }),
    "needs_labels",
    "38 labels",
  );
});

Deno.test("preferences, and a larger sample, are found in the labels themselves", async () => {
  await using made = await served();
  await labelAll(made, made.file, { ...NAMED, question: "preference", sample: 45 });
  const { json, err } = await parity([
    "compare",
    made.file,
    "--incumbent",
    NAMED.incumbent,
    "--labels",
    made.path("labels.jsonl"),
    "--json",
  ]);
  near(json().rows[0].difference, -4 / 60);
  has(err, "people's preferences", "Whether 5 cases would be accepted");
});

Deno.test("a label is on disk at once, and outlasts a restart and a line that a kill cut short", async () => {
  await using made = await served();
  const { item } = await tab(made.server).read();
  await tab(made.server).post({ item, human: "accept", reason: "fine" });
  has(await made.read("labels.jsonl"), item, '"reason":"fine"');

  await appendFile(made.path("labels.jsonl"), '{"version":1,"revi');
  const again = tab(await made.start());
  const shown = await again.read();
  deepEqual([shown.left, shown.undo], [49, item]);
  equal((await again.send({ item: shown.item, human: "reject" })).left, 48);
  equal((await made.read("labels.jsonl")).trim().split("\n").map(JSON.parse).length, 2);

  await made.write("labels.jsonl", `not a label\n${await made.read("labels.jsonl")}`);
  await refuses(() => review(made.file, NAMED), "record_damaged", "line 1");
});

Deno.test("undo takes labels back one by one, and shows each answer again", async () => {
  await using made = await served();
  const reviewer = tab(made.server);
  const first = await reviewer.read();
  const second = await reviewer.send({ item: first.item, human: "accept" });
  const third = await reviewer.send({ item: second.item, human: "accept" });
  const back = await reviewer.send({ undo: third.undo });
  deepEqual([back.item, back.left], [second.item, 49]);
  const start = await reviewer.send({ undo: back.undo });
  deepEqual([start.item, start.left, start.undo], [first.item, 50, undefined]);
});

Deno.test("a second tab cannot replace a label unseen, and two reviewers share the work", async () => {
  await using made = await served();
  const [one, twin, other] = [tab(made.server), tab(made.server), tab(await made.server, "second")];
  const { item } = await one.read();
  equal((await twin.read()).item, item);
  ok((await other.read()).item !== item);
  await one.send({ item, human: "accept" });
  has((await twin.send({ item, human: "reject" })).page, "another tab");
  ok(!(await made.read("labels.jsonl")).includes("reject"));

  const elsewhere = tab(await made.start(), "third");
  const work = async (reviewer) => {
    for (let shown = await reviewer.read(); shown.item;) {
      shown = await reviewer.send({ item: shown.item, human: "accept" });
    }
  };
  await Promise.all([one, other, elsewhere].map(work));
  const { denominators, rows, agreement } = await review(made.file, NAMED);
  deepEqual([denominators.left, rows.length], [0, 3]);
  ok(agreement.items >= 5 && agreement.agreed === agreement.items);
});

Deno.test("an appeal reaches the owner, with a correction to fill in", async () => {
  const heard = [];
  await using made = await served(answers(), { onAppeal: ({ reason }) => heard.push(reason) });
  const reviewer = tab(made.server);
  await reviewer.send({
    item: (await reviewer.read()).item,
    human: "abstain",
    appeal: "on",
    reason: "the key is stale",
  });
  deepEqual(heard, ["the key is stale"]);
  has(
    (await parity(["review", made.file, "--incumbent", NAMED.incumbent, "--progress"])).out,
    "1 appeal",
    "the key is stale",
    "check: CHECK",
  );
});

Deno.test("the page takes no label from another site, without its token, or that does not fit", async () => {
  await using made = await served();
  const reviewer = tab(made.server);
  const { item } = await reviewer.read();
  equal((await reviewer.post({ item, human: "accept" }, "http://example.com")).status, 403);
  for (
    const fields of [{ item, human: "1" }, { item: "q1-0", human: "accept" }, {
      item,
      human: "accept",
      reason: "x".repeat(2001),
    }]
  ) {
    equal((await reviewer.post(fields)).status, 409);
  }
  equal((await reviewer.read()).left, 50);

  await refuses(
    () => reviewServer(made.file, { ...NAMED, host: "0.0.0.0" }),
    "missing_option",
    "token",
  );
  const shared = await reviewServer(made.file, { ...NAMED, host: "0.0.0.0", token: "secret" });
  const status = async (query) =>
    (await shared.fetch(new Request(`http://localhost/?reviewer=a${query}`))).status;
  deepEqual([await status(""), await status("&token=secret")], [401, 200]);
});

Deno.test("a queue is never written over people's work", async () => {
  await using made = await served();
  const queue = await made.write("queue.csv", "review_id,human\nq1-0,accept\n");
  await refuses(() => review(made.file, { ...NAMED, queue }), "file_exists");
});

const verdicts = () =>
  toCsv(
    Array.from({ length: 60 }, (_, n) =>
      ["j1", "j2"].map((judge) => (
        { case_id: `c${n}`, ...NAMED, judge, verdict: n < 4 && judge === "j1" ? "worse" : "same" }
      ))).flat(),
  );

Deno.test("the judges' disagreements and a sample are labelled, and correct the judges", async () => {
  await using made = await served();
  const file = await made.write("verdicts.csv", verdicts());
  equal((await labelAll(made, made.file, { verdicts: file })).length, 4);
  await labelAll(made, made.file, { verdicts: file, sample: 60 });
  const table = await readVerdicts(file, { reviews: made.path("verdict-labels.jsonl") });
  near(analyseVerdicts(table).corrected[0].estimate, -4 / 60);
});

Deno.test("a review queue on the page gets its human column filled in, and emptied by an undo", async () => {
  await using made = await served();
  const file = await made.write("verdicts.csv", verdicts());
  const queue = made.path("queue.csv");
  await parity([
    "verdicts",
    file,
    "--queue",
    queue,
    "--evidence",
    "--trials",
    await made.write("scored.csv", toCsv(answers(() => ({ score: 1 })))),
  ]);
  const reviewer = tab(await reviewServer(queue));
  const labels = async () =>
    analyseVerdicts(await readVerdicts(file, { reviews: queue })).denominators.humanLabels;
  const { undo } = await reviewer.send({ item: (await reviewer.read()).item, human: "tie" });
  equal(await labels(), 1);
  await reviewer.send({ undo });
  equal(await labels(), 0);
});

Deno.test("the same answer to another request has no label", async () => {
  await using made = await served();
  await labelAll(made, made.file, NAMED);
  const other = await made.write(
    "other.csv",
    toCsv(answers((n) => ({ input: `another question ${n}` }))),
  );
  equal((await review(other, NAMED)).denominators.left, 50);
});

Deno.test("levels are split only by a column that was sampled", async () => {
  const rows = [0, 1, 2].flatMap((copy) =>
    answers((n) => ({
      case_id: `c${n}-${copy}`,
      input: `question ${n} ${copy}`,
      topic: n % 2 ? "easy" : "hard",
      output: n % 2 ? "right" : "wrong",
    }))
  );
  await using made = await served(rows);
  const options = { ...NAMED, labels: made.path("labels.jsonl") };
  await labelAll(made, made.file, NAMED);
  const pooled = await readTrials(made.file, options);
  await refuses(
    () => compare(pooled, { by: "topic" }),
    "conflicting_options",
    "sample of each bank",
  );
  await refuses(() => readTrials(made.file, { ...options, by: "topic" }), "needs_labels");

  await labelAll(made, made.file, { ...NAMED, by: "topic" });
  const { rows: byTopic } = compare(await readTrials(made.file, { ...options, by: "topic" }), {
    by: "topic",
  });
  deepEqual(byTopic.map((row) => [row.name, row.incumbentMean]), [["easy", 1], ["hard", 0]]);
});

Deno.test("preferences are enough where the only differences are lost trials", async () => {
  await using made = await served(
    answers((n, isNew) => ({ output: "right", status: isNew && n < 40 ? "timeout" : "ok" })),
  );
  await labelAll(made, made.file, { ...NAMED, question: "preference" });
  equal(
    compare(await readTrials(made.file, { ...NAMED, labels: made.path("labels.jsonl") })).rows[0]
      .result,
    "inconclusive",
  );
});
