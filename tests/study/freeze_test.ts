import { deepEqual, equal, ok } from "node:assert/strict";
import { createHash } from "node:crypto";
import { ledger } from "../../lib/mod.ts";
import { casesOf, study } from "../gate/study.ts";
import { has, refuses } from "../support.ts";

async function freezeRefuses(options, ...parts) {
  await using made = await study(options);
  await refuses(made.freeze, ["unfit_design", "invalid_settings"], ...parts);
  ok(!await Deno.stat(made.path("preregistration.json")).catch(() => false));
}

Deno.test("a freeze records each file's hash and the sizing, and a second one changes nothing", async () => {
  await using made = await study();
  const first = await made.freeze();
  const stored = await made.read("preregistration.json");
  equal(
    JSON.parse(stored).files.find(({ path }) => path === "scorer.ts").sha256,
    createHash("sha256").update("// v1\n").digest("hex"),
  );
  deepEqual([JSON.parse(stored).sizing.source, first.rows[0].sd], ["sd", 0.1]);
  const second = await made.freeze();
  deepEqual([first.isNew, second.isNew, await made.read("preregistration.json")], [
    true,
    false,
    stored,
  ]);
  equal((await ledger(made.root)).rows.length, 2);
});

Deno.test("a small holdout is refused with what each row lacks, unless low power is accepted", async () => {
  const cases = [
    ...casesOf("a", 200, { condition: "answer" }),
    ...casesOf("x", 100, { condition: "abstain" }),
  ];
  const parity_gate = { margin: 0.05, sd: 0.15, power: 0.64 }; // 80% for each of two rows: 113 families
  await freezeRefuses(
    { cases, contract: { parity_gate } },
    "core/abstain lacks 13 families",
    "accept_low_power",
  );
  await using made = await study({
    cases,
    contract: { parity_gate: { ...parity_gate, accept_low_power: true } },
  });
  await made.freeze();
  has((await made.gate()).limitations[0], "shadow was the likely outcome");
});

Deno.test("near-duplicates do not make a holdout large", async () => {
  await freezeRefuses(
    { cases: casesOf("c", 200).map((item, n) => ({ ...item, family: n % 10 })) },
    "its 10 count as 10",
  );
});

Deno.test("a family or an input in two partitions is refused", async () => {
  const leak = (
    column,
  ) => [...casesOf("c", 100).map((item, n) => ({ ...item, [column]: `x ${n}` })), {
    case_id: "d",
    bank: "core",
    partition: "development",
    [column]: "x 7",
  }];
  await freezeRefuses({ cases: leak("family") }, '"x 7" is in two partitions');
  await freezeRefuses({ cases: leak("input") }, "c7", "repeat the input");
});

Deno.test("declared counts, rows and benefits must be possible", async () => {
  await freezeRefuses(
    { contract: { task_banks: { edge: { base_tasks: 8 } }, parity_gate: { adverse_cases: 25 } } },
    "8 edge cases",
    "25 adverse cases",
  );
  await freezeRefuses({ contract: { parity_gate: { rows: [] } } }, "no parity row");
  await freezeRefuses({
    cases: [
      ...casesOf("a", 100, { condition: "answer" }),
      ...casesOf("x", 3, { condition: "abstain" }),
    ],
    contract: { parity_gate: { rows: [{ condition: "answer" }] } },
  }, "3 cases (x0, x1, x2) of core in no parity row");
  await freezeRefuses({
    cases: [...casesOf("c", 100), ...casesOf("f", 2, { bank: "frontier" })],
    contract: { benefit_gate: { require_one_of: ["frontier_gain"] } },
  }, "can never be shown on 2 frontier families");
  await freezeRefuses(
    { cases: [...casesOf("c", 100), { case_id: "new", bank: "core" }] },
    "parity split",
  );
});

Deno.test("everything still to fill in is listed at once", async () => {
  await freezeRefuses(
    {
      files: {
        "contract.yaml":
          "eval_id: x\nsystems:\n  incumbent: {model: null}\nbenefit_gate:\n  require_one_of: [frontier_gain]\n",
      },
    },
    "parity_gate.margin",
    "systems.candidate.model",
    "minimum_meaningful_delta.frontier_gain",
  );
  await freezeRefuses({ contract: { parity_gate: { margin: 5 } } }, "0.05", "scoring.range");
});

Deno.test("a contract error names the line and the key, and suggests a known one", async () => {
  const contract = (text) => ({ files: { "contract.yaml": `eval_id: x\n\n${text}\n` } });
  await freezeRefuses(
    contract("parity_gate:\n  margn: 0.05"),
    "line 4",
    "parity_gate.margn",
    'Did you mean "margin"',
  );
  await freezeRefuses(
    contract("parity_gate:\n  alpha: 0.05\n  margin: 5%"),
    "line 5",
    "parity_gate.margin",
    '"5%"',
  );
  await freezeRefuses(
    contract("benefit_gate:\n  require_one_of:\n    - lower_cost"),
    "line 5",
    "lower_accepted_task_cost",
  );
  await freezeRefuses(contract("eval_id: y"), "line 3", "YAML");
  const bomb = Array.from(
    { length: 9 },
    (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`,
  ).join("\n");
  await freezeRefuses(contract(`a0: &a0 [x]\n${bomb}`), "aliases");
});

Deno.test("a contract whose numbers are in quotes is the same contract", async () => {
  const terms = (number) => ({
    version: number(1),
    scoring: { range: [number(0), number(1)] },
    parity_gate: { margin: number(0.1), stages: number(2), accept_low_power: true },
    benefit_gate: { minimum_meaningful_delta: number(0.2) },
  });
  const frozen = await Promise.all([Number, String].map(async (number) => {
    await using made = await study({ contract: terms(number) });
    await made.freeze();
    return JSON.parse(await made.read("preregistration.json")).contract;
  }));
  deepEqual(frozen[1], frozen[0]);
});

Deno.test("a contract says what score words are worth", async () => {
  await using made = await study({
    contract: { scoring: { score_word: { good: "pass", bad: 0 } } },
  });
  await made.freeze();
  const { parity } = await made.gate(({ isNew, n }) => ({
    score: isNew && n === 0 ? "bad" : "good",
  }));
  equal(parity[0].candidateMean, 0.99);
});
