import { listOf } from "../../core/error.ts";
import { option } from "../../core/notice.ts";
import {
  BadCell,
  type CellContext,
  fixedWord,
  isMissing,
  nameOr,
  oneOf,
  plainNumber,
  readFlag,
  readNumber,
  readScore,
} from "../../table/cells.ts";
import type { LabelRule, NumberRule, TableSchema } from "../../table/schema.ts";
import { parseToolsCalled, toolsCalledCell } from "../transcript.ts";
import { INFRASTRUCTURE_FAILURES, OUTPUT_FAILURES, STATUSES } from "./status.ts";

export const BANKS = ["core", "edge", "frontier"] as const;
export const CONDITIONS = ["answer", "qualify", "abstain"] as const;
export const PARTITIONS = ["development", "calibration", "holdout"] as const;
export const COST_PARTS = ["model", "tool", "retrieval", "grader", "retry", "review"] as const;

/** The columns that say something about a whole case, so that all its rows must agree. */
export const CASE_COLUMNS = [
  "family",
  "copy_of",
  "bank",
  "partition",
  "condition",
  "request_type",
  "adverse",
] as const;

/** What `checked_tools` holds where the checks look at every tool. */
export const ALL_TOOLS = "*";

/** The codes of a yes-or-no column. */
export const NO = 1;
export const YES = 2;

const FLAG: LabelRule = { type: "label", read: readFlag, values: [false, true] };
export const NAME: LabelRule = { type: "label", refuseLookalikes: true };
export const AMOUNT: NumberRule = { type: "number", read: readNumber, least: 0 };
const TEXT: LabelRule = { type: "label", isPrivate: true };

const ID_NOUNS = "example sample task question item instance problem test doc".split(" ");

/** What is asked. */
export const CASE_SCHEMA: TableSchema = {
  noun: "case",
  required: ["case_id"],
  prefixes: { "doc.": TEXT, "vars.": TEXT },
  columns: {
    case_id: {
      type: "label",
      read: readId,
      aliases: ["case", "id", ...ID_NOUNS.map((noun) => `${noun}_id`)],
    },
    family: { ...NAME, aliases: ["family_id"] },
    copy_of: { type: "label" },
    bank: { ...NAME, read: nameOr(BANKS) },
    partition: {
      type: "label",
      values: PARTITIONS,
      read: oneOf(PARTITIONS, { dev: "development", promotion_holdout: "holdout" }),
    },
    condition: { ...NAME, read: nameOr(CONDITIONS) },
    request_type: NAME,
    adverse: FLAG,
    variant: NAME,
    input: TEXT,
    expected: TEXT,
    description: TEXT,
    case_hash: { type: "label" },
  },
};

/** One row per attempt. */
export const TRIAL_SCHEMA: TableSchema = {
  noun: "trial",
  required: ["case_id", "score"],
  prefixes: { ...CASE_SCHEMA.prefixes, "check.": FLAG, "reason.": TEXT },
  columns: {
    ...CASE_SCHEMA.columns,
    system: {
      ...NAME,
      read: readSystem,
      aliases: ["model", "model_name", "model_id", "system_name"],
      weakAliases: ["arm"],
    },
    trial: { type: "label", read: readTrialName, aliases: ["epoch", "repeat", "repetition"] },
    attempt: { type: "label", read: readAttempt },
    score: {
      type: "number",
      read: readScore,
      aliases: ["pass", "passed", "correct", "is_correct", "score_value"],
      weakAliases: ["resolved", "reward", "grade", "accuracy", "result"],
    },
    score_range: { type: "label" },
    lower_is_better: FLAG,
    scorer_hash: { type: "label" },
    criteria_hash: { type: "label" },
    status: { type: "label", values: STATUSES, read: readStatus },
    accepted: FLAG,
    recovered: FLAG,
    adverse_found: FLAG,
    answer_id: { type: "label" },
    imputed: { type: "label" },
    accepted_at_worst: FLAG,
    human_review: {
      type: "label",
      values: ["accept", "reject", "abstain"],
      read: oneOf(["accept", "reject", "abstain"], { accepted: "accept", rejected: "reject" }),
    },
    cost_usd: { ...AMOUNT, aliases: ["cost", "total_cost", "total_cost_usd"] },
    ...Object.fromEntries(COST_PARTS.map((part) => [`cost_${part}`, AMOUNT])),
    review_minutes: AMOUNT,
    free: FLAG,
    cost_at_most: FLAG,
    unpriced_attempts: AMOUNT,
    service_tier: { type: "label" },
    call_tokens: { type: "label" },
    timestamp: { type: "label" },
    latency_ms: { ...AMOUNT, aliases: ["duration_ms"] },
    model_used: { type: "label" },
    response_id: { type: "label" },
    input_tokens: AMOUNT,
    cached_tokens: AMOUNT,
    cache_write_tokens: AMOUNT,
    output_tokens: AMOUNT,
    grader_input_tokens: AMOUNT,
    grader_output_tokens: AMOUNT,
    output: TEXT,
    grader_reason: TEXT,
    transcript: TEXT,
    tools_called: { type: "label", read: readToolsCalled },
    checked_tools: { type: "label" },
    tools_only: FLAG,
    blocking_gates: { type: "label", read: readGateNames },
  },
};

/** Excel saves every long number as `1.23457E+17`, which would make different cases one. */
function readId(text: string): string {
  if (text[1] !== "." || !/^\d\.\d{1,5}E\+\d\d$/.test(text)) return text;
  throw new BadCell(
    "A spreadsheet has rounded this id. Import the column as text, and save it again.",
  );
}

/** A column named `system` may hold the system prompt, which must not head a report. */
function readSystem(text: string): string {
  if (!/^you are |(\s\p{L}+[,.]?){12}/iu.test(text)) {
    return nameOr(["incumbent", "candidate"])(text);
  }
  throw new BadCell(
    "That looks like a prompt, not a name. Say which column names the system: " +
      `${option("column", "system=THEIRS")}.`,
  );
}

function readStatus(text: string, context: CellContext): string {
  const word = context.status.get(fixedWord(text)) ?? fixedWord(text);
  if (STATUSES.some((status) => status === word)) return word;
  if (word === "success" || word === "completed") return "ok";
  throw new BadCell(
    `Say what it means with ${option("status", `${listOf([text])}=OURS`)}, where OURS is ` +
      `ok, an output failure that scores the bottom (${listOf(OUTPUT_FAILURES)}) or an ` +
      `infrastructure failure that is left out (${listOf(INFRASTRUCTURE_FAILURES)}).`,
  );
}

/** Trial `1.0` is trial `1`. */
function readTrialName(text: string): string | number {
  const number = plainNumber(text);
  return Number.isSafeInteger(number) ? number : text;
}

/** A count or a flag does not say which tools, so it is unknown. */
function readToolsCalled(text: string): string | null {
  const isUnknown = (isMissing(text) && !/^none$/i.test(text)) ||
    /^([\d.]+|true|false|yes|no)$/i.test(text);
  return isUnknown ? null : toolsCalledCell(parseToolsCalled(text));
}

function readGateNames(text: string): string {
  const names = text.split(",").map(fixedWord);
  if (!isMissing(text) && names.every((name) => /^[\w.]{1,64}$/.test(name))) return names.join(",");
  throw new BadCell("List the columns that count blocking events, with commas between them.");
}

function readAttempt(text: string): number {
  const attempt = plainNumber(text);
  if (Number.isInteger(attempt) && attempt >= 1) return attempt;
  throw new BadCell("Attempts are whole numbers, counted from 1.");
}
