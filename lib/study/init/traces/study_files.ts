import { count, series } from "../../../core/format.ts";
import { type Notice, notice } from "../../../core/notice.ts";
import { toCsv } from "../../../formats/tables/to_csv.ts";
import { isSameModel } from "../../../models/identity.ts";
import type { Prices } from "../../../models/price.ts";
import { CONTRACT_FILE } from "../../study.ts";
import { caseRow, type TraceCase } from "./case_rows.ts";
import { loggedAnswer } from "./logged_answer.ts";
import { PROMPT_FILE, runFileText, traceContractText } from "./templates.ts";

/**
 * The files that are particular to a study of logged conversations, and what to know about them.
 */
export function studyFiles(
  cases: readonly TraceCase[],
  settings: { evalId: string; margin: number; retainUntil: string; prices: Prices },
): { files: Record<string, string>; warnings: Notice[] } {
  const answers = cases.map((one) => loggedAnswer(one, settings.prices));
  const unpriced = answers.filter(({ cost_usd }) => cost_usd === null).length;
  const answerers = answers.map(({ model_used }) => model_used?.split(" + ") ?? []);
  const models = [...new Set(answerers.flat())];
  const model = commonest(answerers.flat());
  const isOther = answerers.map((own) => own.some((used) => !isSameModel(used, model!)));
  const others = isOther.filter(Boolean).length;
  const held = isOther.filter((_, i) => cases[i].partition === "holdout");
  const heldShare = held.filter(Boolean).length / held.length;

  const prompts = cases.map(({ conversation }) =>
    conversation.messages.filter(({ role }) => role === "system").map(({ content }) => content)
      .join("\n\n")
  );
  const isShared = new Set(prompts).size === 1;
  const prompt = commonest(prompts.filter((text, i) => text && cases[i].partition !== "holdout"));
  const offered = cases.flatMap(({ conversation }) => conversation.tools);
  const tools = [...new Set(offered.map((tool) => tool.function.name))];
  return {
    files: {
      [CONTRACT_FILE]: traceContractText({
        ...settings,
        hasCost: answers.every(({ cost_usd }, i) => cost_usd !== null || cases[i].bank !== "core"),
        hasTools: tools.length > 0,
        fallback: heldShare > 0 ? Math.ceil(100 * heldShare) / 100 : undefined,
      }),
      "run.yaml": runFileText({
        model,
        prompt: prompt === undefined ? "none" : isShared ? "shared" : "varies",
        tools,
      }),
      ...prompt !== undefined && { [PROMPT_FILE]: prompt },
      "cases.csv": toCsv(cases.map((one) => caseRow(one, settings.retainUntil))),
      "logged.csv": toCsv(answers),
    },
    warnings: [
      tools.length === 0 && notice(
        "no_tools",
        "No case has a tool, so the check in run.yaml asks for production's very words. " +
          "That suits labels; for free text, put a rubric in its place.",
      ),
      unpriced > 0 && notice(
        "unknown_cost",
        `The cost of ${count(unpriced, "logged answer")} is unknown: the traces give no ` +
          "cost, and no tokens of a model with a price. A saving needs it: fill in cost_usd " +
          "in logged.csv, or give the incumbent a price in run.yaml. Then see that " +
          `require_one_of in ${CONTRACT_FILE} lists lower_accepted_task_cost.`,
        { cases: unpriced },
      ),
      others > 0 && notice(
        "several_models",
        `Several models answered in production (${series(models)}), and the incumbent is that ` +
          `mix. It is named after ${model}; ${count(others, "case")} had another.`,
        { models },
      ),
      !isShared && notice(
        "several_prompts",
        "The logged system prompts differ, so the candidate gets each case's own.",
      ),
    ].filter((warning) => warning !== false),
  };
}

function commonest(texts: readonly string[]): string | undefined {
  return [...Map.groupBy(texts, (text) => text)].sort(([, a], [, b]) => b.length - a.length)[0]
    ?.[0];
}
