import { deepEqual, equal, ok } from "node:assert/strict";
import { freeze, gate } from "../../../lib/mod.ts";
import { refuses } from "../../support.ts";
import { csv, lacks, questionOf, rowsIn } from "../support.ts";
import { runStudy } from "./run_study.ts";

const TABLE = "out/run/calibration.csv";
const QUEUE = "out/run/calibration-review.csv";
const tone = (rubric) => ({ tone: { type: "rubric", version: 1, rubric } });
const truth = ({ case_id }) => Number(case_id.slice(1)) % 4 === 0 ? "reject" : "accept";

/** The grader fails every fourth case. A system repeats its prompt, so a new one is a new answer. */
const gradedStudy = () =>
  runStudy({
    script: (request) =>
      request.model === "grader"
        ? JSON.stringify({ reason: "grader's reason", pass: questionOf(request) % 4 !== 0 })
        : JSON.stringify(request).includes("Be brief")
        ? "secret two"
        : "secret one",
    spec: (server) => ({ checks: tone("Polite"), graders: [server.model("openai/grader")] }),
  });

const label = (place, file, human = truth) =>
  place.write(
    file,
    csv(
      rowsIn(place.path(file)).map((row) => ({ ...row, human: human(row), note: "seen, twice" })),
    ),
  );

Deno.test("run writes the grader's verdicts for people to label, and the freeze waits for them", async () => {
  await using place = await gradedStudy();
  equal((await place.develop()).notices.at(-1).code, "labels_wanted");
  const rows = rowsIn(place.path(TABLE));
  equal(rows.length, 14 * 2);
  ok(rows.every((row) => row.human === "" && row.verdict === truth(row)));
  lacks(await place.read(TABLE), "secret", "question", "reason");
  await refuses(() => freeze(place.root), "unfit_design", "0 of 0 cases", TABLE);

  await label(place, TABLE);
  const labelled = await place.read(TABLE);
  deepEqual((await place.develop()).notices, []);
  equal(await place.read(TABLE), labelled);
  await freeze(place.root);
  const { grader, contract } = await place.frozen();
  deepEqual(grader, { cases: 14, agreed: 14, kappa: 1 });
  equal(contract.graders.model_rubric.model, "openai/grader");
  await place.runHoldout();
  equal((await gate(place.root)).verdict, "pass");
});

Deno.test("with evidence people label a blind queue, which is frozen with the table", async () => {
  await using place = await gradedStudy();
  await place.develop({ evidence: true });
  const [row] = rowsIn(place.path(QUEUE));
  deepEqual([row.accept_if, row.answer], ["Polite", "secret one"]);
  lacks(await place.read(QUEUE), "grader", "reject", "large", "small");

  await label(place, QUEUE, () => "accept");
  await refuses(() => freeze(place.root), "unfit_design", "10 of 14 cases", QUEUE);
  await label(place, QUEUE);
  await place.develop({ evidence: true });
  const { files } = await freeze(place.root);
  deepEqual(files.filter(({ role }) => role === "calibration").map(({ path }) => path), [
    TABLE,
    QUEUE,
  ]);
  equal((await place.frozen()).grader.agreed, 14);
});

Deno.test("a label stays with its answer and its rubric, and is never lost", async () => {
  await using place = await gradedStudy();
  await place.develop({ evidence: true });
  await label(place, QUEUE);
  const counts = () => {
    const rows = rowsIn(place.path(QUEUE));
    return [rows.length, rows.filter(({ human, note }) => human && note === "seen, twice").length];
  };

  await place.rewrite({ defaults: { prompt: "Be brief." } });
  await place.develop({ evidence: true });
  deepEqual(counts(), [56, 28]);
  await freeze(place.root);

  await place.rewrite({ checks: tone("Rude") });
  await refuses(() => freeze(place.root), "unfit_design", "rubrics or graders have changed");
  await place.develop({ evidence: true });
  deepEqual(counts(), [56, 28]);
  await refuses(() => freeze(place.root), "unfit_design", "0 of 0 cases");
});
