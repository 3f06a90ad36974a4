import { deepEqual, equal, ok } from "node:assert/strict";
import { seededRandom } from "../../../lib/core/random.ts";
import { readReceipt, verify } from "../../../lib/mod.ts";
import { compareWithBlind } from "../../../lib/runner/probe/blind_comparison.ts";
import { findLeaks } from "../../../lib/study/contamination/find_leaks.ts";
import { wordRun } from "../../../lib/views/runner/run.ts";
import { lacks } from "../../runner/support.ts";
import { has, refuses } from "../../support.ts";
import { labelOf, LABELS, runnableStudy, tickets } from "./support.ts";

const CHECKED = { evidence_custody: { contamination_check: "search and probe" } };
const PROMPT = () => ({ defaults: { prompt: `Answer with one of ${LABELS.join(", ")}.` } });
const question = (n) => `what should happen with ticket ${n} today`;
const leaksIn = (more, shared = []) =>
  findLeaks(
    Array.from({ length: 90 }, (_, n) => {
      const item = { id: `c${n}`, questions: [question(n)], key: labelOf(n), ...more(n) };
      return { typedId: item.id, isHoldout: n >= 45, fixtures: "", ...item };
    }),
    shared.map((text) => ({ place: "prompt", text })),
  ).map(({ kind, cases }) => `${kind} ${cases.length}`);
const letter = (n) => "ABCD"[n % 4];

Deno.test("honest cases are not taken for leaks", () => {
  const honest = {
    "a label said by the user": (n) => n % 2 ? { questions: [`a ${labelOf(n)} problem`] } : {},
    "multiple choice": (n) => ({
      id: `set-a-${n}`,
      key: letter(n),
      questions: ["Give the answer A, B, C or D"],
    }),
    "a status from a tool": (n) => ({
      fixtures: JSON.stringify({ find: [{ result: labelOf(n) }] }),
    }),
    "a number to extract": (n) => ({ key: `${9000 + n}`, questions: [`order ${9000 + n}`] }),
    "a number that is once its own id": (n) => ({ id: `q-${n}`, key: `${n * 8 % 90}` }),
    "one key for all": (n) => ({ id: `refuse-${n}`, key: "refuse" }),
  };
  for (const [name, more] of Object.entries(honest)) {
    deepEqual(leaksIn(more, [`Pick ${LABELS}. Example: ${question(3)} billing`]), [], name);
  }
});

Deno.test("keys are found in ids, inputs, fixtures and prompts", () => {
  deepEqual(leaksIn((n) => ({ id: `${labelOf(n)}_${n}` })), ["id 90"]);
  deepEqual(leaksIn((n) => n < 9 ? { id: `${n}-${labelOf(n)}` } : {}), ["id 9"]);
  deepEqual(leaksIn((n) => ({ id: `q${n}-${letter(n)}`, key: letter(n) })), ["id 90"]);
  deepEqual(leaksIn((n) => n ? {} : { id: "capital-paris", key: "Paris" }), ["id 1"]);
  deepEqual(
    leaksIn((n) => ({ key: letter(n), questions: [`A, B, C or D? Answer: ${letter(n)}`] })),
    ["input 90"],
  );
  deepEqual(leaksIn((n) => ({ questions: [`[${labelOf(n)}] hello`] })), ["input 90"]);
  deepEqual(leaksIn((n) => ({ fixtures: `{"expected":"${labelOf(n)}"}` })), ["fixtures 90"]);
  deepEqual(leaksIn(() => ({}), [`Q: ${question(50).toUpperCase()}?\nA: account`, question(51)]), [
    "question_and_key 1",
    "question 1",
  ]);
  const chinese = (n) => n === 50 ? { questions: ["我的包裹在哪里"], key: "物流" } : {};
  deepEqual(leaksIn(chinese, ["例如我的包裹在哪里属于物流问题"]), ["question_and_key 1"]);
});

Deno.test("freeze refuses a leak by name, only if the contract asks, and expose is the way out", async () => {
  const { input, expected } = tickets()[39];
  const tools = { faq: { fixtures: [{ args: { q: tickets()[40].input }, result: labelOf(41) }] } };
  const leaky = {
    spec: () => ({ defaults: { prompt_file: "prompt.md" }, tools }),
    files: { "prompt.md": `For example:\n${input}\n${expected}` },
  };
  const frozen_files = ["run.yaml", "prompt.md"];
  await using unchecked = await runnableStudy({ ...leaky, contract: { frozen_files } });
  await unchecked.freeze();
  await using made = await runnableStudy({ ...leaky, contract: { ...CHECKED, frozen_files } });
  await refuses(() => made.freeze(), "unfit_design", "(c40) are in prompt.md", "(c41)", "of faq");
  await made.ledger({ action: "expose", cases: ["c40", "c41"], reason: "in the prompt" });
  equal((await made.freeze()).denominators.cases, 38);
});

Deno.test("a system that was not probed is named on the receipt, and freezing again changes nothing", async () => {
  await using made = await runnableStudy({ contract: CHECKED, spec: PROMPT });
  await made.run({ probe: true, systems: ["large"] });
  deepEqual((await made.freeze()).contamination, { cases: 70, keyedCases: 70, sharedTexts: 2 });
  const { receipt } = await made.gate();
  const { warnings } = (await readReceipt(receipt)).facts;
  equal(warnings.length, 1);
  has(warnings[0], "small has not been probed");
  equal((await made.freeze()).isNew, false);
  ok((await verify(receipt)).verified);
});

Deno.test("the probe sends no question and no holdout case, and an honest system ties the blind guess", async () => {
  await using made = await runnableStudy({ contract: CHECKED, spec: PROMPT });
  await refuses(() => made.run({ probe: true, study: made.root }), "conflicting_options");
  equal((await made.run({ probe: true, dryRun: true })).bill.calls, 60);
  const result = await made.run({ probe: true });
  equal(made.server.requests.length, 60);
  lacks(JSON.stringify(made.server.requests), "PERSON");
  for (const { score, blindScore, finding } of result.probe) {
    deepEqual([score, blindScore, finding], [10 / 30, 10 / 30, "no_leak"]);
  }
  const { head } = (await made.ledger()).settings;
  await made.run({ probe: true });
  equal((await made.ledger()).settings.head, head);
  await made.rewrite({ defaults: { prompt: "Another prompt." } });
  has((await made.freeze()).warnings.join(), "have changed since");
});

Deno.test("a system that looks the answer up is found, and freeze refuses until a probe clears it", async () => {
  const app = (body) => `export default (_, { case_id }) => ${body};`;
  const lookUp = `${JSON.stringify(LABELS)}[case_id.slice(1) % 3]`;
  await using made = await runnableStudy({
    contract: { ...CHECKED, frozen_files: ["run.yaml", "app.ts"] },
    spec: (server) => ({
      systems: {
        large: server.model("openai/gpt-4"),
        small: { function: "app.ts", isolate: false },
      },
    }),
    files: { "app.ts": app(lookUp) },
  });
  const result = await made.run({ probe: true });
  deepEqual(result.probe.map(({ finding }) => finding), ["no_leak", "leak"]);
  has(wordRun(result).headline, "leaks to small");
  await made.write("app.ts", app('"account"'));
  await refuses(() => made.freeze(), "unfit_design", "small scored 100%", "guess 33%");
  await made.run({ probe: true, limit: 1 });
  await refuses(() => made.freeze(), "unfit_design", "small scored 100%");
  await made.run({ probe: true });
  await made.freeze();
});

Deno.test("a blind system is seldom said to beat the guess, and two cases rule nothing out", () => {
  const random = seededRandom(1);
  const draw = () => Number(random() < 0.3);
  const probed = (length) =>
    Array.from({ length }, (_, n) => ({ family: `${n >> 1}`, score: draw(), guesses: [draw()] }));
  const alarms = Array.from({ length: 1000 }, () => compareWithBlind(probed(60), 0.05))
    .filter(({ lower }) => lower > 0);
  // 5% of 1,000, and three standard errors.
  ok(alarms.length <= 70, `${alarms.length}`);
  const tied = ["a", "b"].map((family) => ({ family, score: 0, guesses: [0] }));
  equal(compareWithBlind(tied, 0.05).finding, "unsure");
});
