import { join } from "node:path";
import { count, integer, plain, series } from "../../core/format.ts";
import { option } from "../../core/notice.ts";
import type { InitResult, PrivateKind, SampleReason } from "../../results/init.ts";
import { sum } from "../../stats/descriptive.ts";
import { nextStep, shortPath } from "../runner/next_step.ts";
import { sentences, tableView, type Wording } from "../wording.ts";

const REASONS: Record<SampleReason, string> = {
  random: "At random",
  error: "Had an error",
  slow: "Slow",
  escalated: "Escalated",
  abandoned: "Abandoned",
  badly_rated: "Badly rated",
  rare: "Rare request",
};
const KINDS: Record<PrivateKind, [one: string, many?: string]> = {
  email: ["email address", "email addresses"],
  phone: ["phone number"],
  card: ["card number"],
  secret: ["secret"],
};

/** A study that was made from traces, in words. */
export function wordInit(result: InitResult): Wording {
  const { study, rows, settings, denominators: { cases } } = result;
  const found = [foundSentence(result), ...leftOutSentences(result)];
  if (cases === 0) {
    return {
      title: "New study",
      headline: "No study was made: no conversation in these traces can be replayed.",
      tone: "bad",
      findings: found,
      tables: [],
      notes: [],
      method: [],
    };
  }
  const runFile = join(study, "run.yaml");
  const trials = join(study, "out", "run", "trials.csv");
  return {
    title: "New study",
    headline: `Made ${shortPath(study)}, with ${count(cases, "case")} from your traces. Name the ` +
      `candidate's model in ${shortPath(runFile)}.`,
    tone: "plain",
    findings: [...found, privacySentence(result), holdoutSentence(result)],
    tables: tableView("Cases", rows, {
      "Bank": (row) => row.bank,
      "Why taken": (row) => REASONS[row.reason],
      "Development": (row) => integer(row.development),
      "Holdout": (row) => integer(row.holdout),
    }),
    notes: [
      "Core stands for all traffic, odd conversations included. Edge has odd ones that the " +
      "random draw passed over.",
      `Each case may be kept until ${settings.retainUntil}.`,
    ],
    method: [],
    commands: [
      nextStep("run", runFile, "--evidence"),
      nextStep("report", trials, "--evidence", "--margin", plain(settings.margin)),
      ...!result.holdout!.isTooSmall
        ? [
          nextStep("freeze", study),
          nextStep("run", "--study", study),
          nextStep("gate", study),
        ]
        : [],
    ],
  };
}

function foundSentence(result: InitResult): string {
  const { conversations, calls, toolCalls, inputTokens, outputTokens, formats } = result;
  const amount = (tokens: number | null): string => tokens === null ? "unknown" : integer(tokens);
  const tokens = inputTokens === null && outputTokens === null
    ? "They record no tokens."
    : sentences(
      `They used ${amount(inputTokens)} input tokens and ${amount(outputTokens)} output tokens`,
      result.callsWithoutTokens &&
        `besides ${count(result.callsWithoutTokens, "call")} with no count`,
    ).join(", ") + ".";
  const source = formats.length > 0 ? ` (${formats.join(", ")})` : "";
  return `Found ${count(conversations, "conversation")}${source}, with ` +
    `${count(calls, "model call")} and ${count(toolCalls, "tool call")}. ${tokens}`;
}

function leftOutSentences({ leftOut, skipped }: InitResult): string[] {
  const told = (verb: string, noun: string, groups: InitResult["leftOut"]): string | false => {
    const total = count(sum(groups.map((group) => group.count)), noun);
    const reasons = groups.map((group) =>
      groups.length === 1 ? group.reason : `${group.reason} (${integer(group.count)})`
    );
    return groups.length > 0 && `${verb} ${total}: ${reasons.join("; ")}.`;
  };
  return sentences(told("Left out", "conversation", leftOut), told("Skipped", "record", skipped));
}

function privacySentence({ replaced }: InitResult): string {
  if (!replaced) {
    return "Nothing was replaced: the study holds whatever personal data and secrets the traces " +
      "do.";
  }
  const kinds = Object.keys(KINDS) as PrivateKind[];
  const counts = kinds.filter((kind) => replaced[kind] > 0)
    .map((kind) => count(replaced[kind], ...KINDS[kind]));
  const done = counts.length > 0
    ? `Replaced ${series(counts)}`
    : "Found no email address, phone or card number or secret to replace";
  return `${done}. Names, postal addresses, birth dates, account numbers and ` +
    "unusual secrets cannot be found: read cases.csv before a provider gets it.";
}

function holdoutSentence({ holdout, settings, denominators }: InitResult): string {
  const { families, isTooSmall, fewestToSample, likelyToSample } = holdout!;
  const wayOut = denominators.replayable > settings.sample
    ? `raise ${option("sample")}`
    : "give more traces";
  return sentences(
    `The holdout, which is kept back for the decision, counts as ${count(families, "core case")}.`,
    `A margin of ${plain(settings.margin * 100)} in 100 needs a sample of about ` +
      `${integer(fewestToSample)} different conversations if the systems never differ, and ` +
      `${integer(likelyToSample)} if they differ on one in ten.`,
    isTooSmall && `To go past a report to a receipt, ${wayOut}.`,
  ).join(" ");
}
