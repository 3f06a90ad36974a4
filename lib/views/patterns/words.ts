import type { PatternRow, PatternsResult } from "../../analysis/patterns/loss_patterns.ts";
import type { UncheckedTool } from "../../analysis/patterns/unchecked_tools.ts";
import { quote } from "../../core/error.ts";
import { capitalized, count, integer, percent, series, UNKNOWN } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import { type Arm, byArm } from "../../trials/pairing/arms.ts";
import { confidence, difference, score } from "../scores.ts";
import { sentences, type TableView, tableView, type Wording } from "../wording.ts";

/** What the losses share, in words. */
export function wordPatterns(result: PatternsResult): Wording {
  const { rows, settings, denominators: { lost, looked } } = result;
  const survivors = rows.filter(({ survives }) => survives);
  const losses = `${settings.candidate} lost ${lost > 0 ? count(lost, "case") : "no case"}`;
  return {
    title: "What the losses share",
    headline: survivors.length > 0
      ? `${losses}. ${patternSentence(survivors[0], result)}`
      : lost === 0
      ? `${settings.candidate} lost no case that both systems answered.`
      : `${losses}, and nothing that they share stands out from chance.`,
    tone: "plain",
    findings: survivors.slice(1, 4).map((row) => patternSentence(row, result)),
    tables: [
      ...patternTable("Patterns that stand out from chance", survivors, result),
      ...patternTable("Leads that chance could explain", rows.slice(survivors.length), result)
        .map((table) => ({ ...table, isDetail: true })),
    ],
    notes: sentences(
      `Standing out allows for the ${count(looked, "pattern")} looked at, with ` +
        `${confidence(settings.alpha)}. A pattern goes with the losses, and need not cause them.`,
      survivors.some(({ type, answers }) => type === "answer" && !answers) &&
        `Answers are private, and are named only with ${option("evidence")}.`,
    ),
    method: [
      "Checks, events, statuses and tools are compared between the systems by a sign-flip test " +
      "over families. A kind of case, or a length, is compared with the other cases. A change " +
      "of answer is compared with wrong answers drawn at random, and with the wins. Each sort " +
      "has an equal share of the error rate, which its patterns share in turn. Those that " +
      "survive are ordered by their correlation with being lost.",
    ],
  };
}

/** The strongest pattern that a first screen has not told of already. */
export function strongestPattern(
  result: PatternsResult,
  isTold: (row: PatternRow) => boolean,
): string | undefined {
  const first = result.rows.find((row) => row.survives && !isTold(row));
  return first && patternSentence(first, result);
}

/** Names every tool that the systems use at different rates, unseen by the checks. */
export function uncheckedToolsSentence(
  tools: readonly UncheckedTool[],
  incumbent: string,
  candidate = "It",
): string {
  const rates = tools.map((tool, i) =>
    `${tool.name} in ${percent(tool.candidate, 1)}${i === 0 ? " of its trials" : ""} against ` +
    `${percent(tool.incumbent, 1)}${i === 0 ? ` of ${incumbent}'s` : ""}`
  );
  return `${candidate} calls ${series(rates, Infinity)}. No check is known to look at ` +
    `${tools.length === 1 ? "that tool" : "those tools"}, so the scores may miss what it does.`;
}

function patternSentence(row: PatternRow, result: PatternsResult): string {
  const { settings, denominators, hasSampledLevels } = result;
  const { type, name, value, answers, lost } = row;
  const { incumbent, candidate } = byArm((arm) => level(row, arm, result));
  const ofLosses = `${integer(lost)} of the ${count(denominators.lost, "lost case")}`;
  const rates = `${candidate} of its trials against ${incumbent} of ${settings.incumbent}'s`;
  const among = lost > 0 ? `, and in ${ofLosses}` : "";
  const there = hasSampledLevels
    ? `is ${candidate} there`
    : `scores ${candidate} there, and ${settings.incumbent} ${incumbent}`;
  switch (type) {
    case "check":
      return `It fails the check ${name} more often: in ${rates}${among}.`;
    case "event":
      return `It has ${name} more often: in ${rates}${among}.`;
    case "status":
      return `It ends in the status ${name} more often: in ${rates}${among}.`;
    case "tool":
      return `It calls ${name} ${value} often: in ${rates}` +
        (lost > 0 ? `. That is so in ${ofLosses}.` : ".");
    case "slice":
      return `The losses gather where ${name} is ${value}, with ${ofLosses}: it ${there}.`;
    case "length":
      return `It loses where its answer is much ${name}, as in ${ofLosses}: it ${there}.`;
    case "answer":
      return `${capitalized(answerChange(answers))} in ${ofLosses}, such as ` +
        `${series(row.examples)}.`;
  }
}

function patternTable(
  caption: string,
  rows: readonly PatternRow[],
  result: PatternsResult,
): TableView[] {
  const { denominators } = result;
  return tableView(caption, rows, {
    Pattern: patternName,
    Incumbent: (row) => level(row, "incumbent", result),
    Candidate: (row) => level(row, "candidate", result),
    "Lost cases": denominators.lost > 0 &&
      ((row) => `${integer(row.lost)} of ${integer(denominators.lost)}`),
    "Such as": (row) => row.examples.join(", "),
  });
}

function patternName({ type, name, value, answers }: PatternRow): string {
  return {
    check: `Fails ${name}`,
    event: `Has ${name}`,
    status: `Ends in ${name}`,
    tool: `Calls ${name}`,
    slice: `Score where ${name} is ${value}`,
    length: `Score where its answer is much ${name}`,
    answer: capitalized(answerChange(answers)),
  }[type];
}

function answerChange(answers: PatternRow["answers"]): string {
  if (!answers) return "the same wrong answer recurs";
  return answers.from === null
    ? `it gives the new answer ${quote(answers.to)}`
    : `the answer ${quote(answers.from)} turned into ${quote(answers.to)}`;
}

function level(row: PatternRow, arm: Arm, { settings, hasSampledLevels }: PatternsResult): string {
  if (row.type !== "slice" && row.type !== "length") return percent(row[arm], 1);
  if (!hasSampledLevels) return score(row[arm], settings);
  return arm === "candidate" ? difference(row.candidate! - row.incumbent!, settings) : UNKNOWN;
}
