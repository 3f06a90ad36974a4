import { z } from "zod";
import { checked } from "../../core/checked.ts";
import { ParityError, quote, withSettingsFrom } from "../../core/error.ts";
import { readFrame } from "../../formats/read_file.ts";
import { TEXT_DELETED } from "../../study/custody/retention.ts";
import { Labels } from "../../table/columns.ts";
import { type Frame, textRows } from "../../table/frame.ts";
import { ruleFor, type TableSchema } from "../../table/schema.ts";
import { toCaseTable } from "../../trials/check/case_frame.ts";
import { CASE_SCHEMA } from "../../trials/schema/trial_schema.ts";
import type { Case } from "../calls/call.ts";
import { answerPositions, loggedRequest } from "../conversations/logged_request.ts";
import { userTexts } from "./chat.ts";
import { parsedJson } from "./json_text.ts";
import { FIXTURES } from "./system_schema.ts";

/** What a case with several wordings calls the one that has no name. */
export const ORIGINAL = "original";

export type { Case };

const TURNS = z.array(z.string().regex(/\S/));

const PRIVATE = { type: "label", isPrivate: true } as const;

/** The case table, with the columns that only the runner reads. */
export const RUNNABLE_CASE_SCHEMA: TableSchema = {
  ...CASE_SCHEMA,
  required: ["case_id", "input"],
  keepsTypedIds: true,
  columns: {
    ...CASE_SCHEMA.columns,
    finding: PRIVATE,
    fixtures: PRIVATE,
    turns: PRIVATE,
    goal: PRIVATE,
  },
};

/** The wordings in a case table. */
export async function readCaseFile(path: string, column?: Record<string, string>): Promise<Case[]> {
  const { frame } = await withSettingsFrom(
    "run_file",
    () => readFrame([path], RUNNABLE_CASE_SCHEMA, { column }),
  );
  refuseUnnamedPartition(frame, path);
  return parseCases(frame);
}

/** A holdout under another header would be run as if it were development data, and so be spent. */
function refuseUnnamedPartition({ columns }: Frame, path: string): void {
  const isHoldout = (value: unknown): boolean =>
    /^(promotion[_ ])?hold[-_ ]?out$/i.test(`${value}`);
  const found = [...columns].find(([name, column]) =>
    !ruleFor(RUNNABLE_CASE_SCHEMA, name) && column instanceof Labels &&
    column.values.some(isHoldout)
  );
  if (!found || columns.has("partition")) return;
  throw new ParityError(
    "ambiguous_input",
    `${path} has no partition column, but its column ${found[0]} marks cases as holdout. To keep ` +
      `those out, add columns: { partition: ${found[0]} } to the run file.`,
    { path },
  );
}

/** Checks a frame of cases. A wording takes what it leaves blank from the case's other rows. */
export function parseCases(frame: Frame): Case[] {
  toCaseTable(frame);
  const rows = textRows(frame);
  const isDeleted = (row: Record<string, string>): boolean => TEXT_DELETED in row && !row.input;
  if (rows.every(isDeleted)) {
    throw new ParityError("nothing_to_do", "The text of every case has been deleted. Add cases.");
  }
  const shared = new Map<string, Record<string, string>>();
  for (const { variant: _variant, input: _input, ...rest } of rows) {
    shared.set(rest.case_id, { ...rest, ...shared.get(rest.case_id) });
  }
  return rows.flatMap((own, row) => {
    if (isDeleted(own)) return [];
    const fields = { ...shared.get(own.case_id), ...own };
    const { case_id: id, input, variant = ORIGINAL, family = fields.copy_of ?? id } = fields;
    if (input === undefined) {
      throw new ParityError(
        "invalid_cell",
        `${frame.where(row)}: case ${quote(id)} has no input. Fill it in, or remove the row.`,
        { id },
      );
    }
    const fixtures = fields.fixtures === undefined ? undefined : checked(
      { fixtures: parsedJson(fields.fixtures) ?? fields.fixtures },
      z.object({ fixtures: z.record(z.string(), FIXTURES) }),
      () => frame.where(row),
    ).fixtures;
    const item = { id, variant, family, input, fields, fixtures };
    return withConversation(item, () => frame.where(row));
  });
}

/** Reads a case's `turns`, and refuses a logged conversation that has no step. */
function withConversation(item: Case, where: () => string): Case {
  const { fields, id } = item;
  const refusal = (problem: string): ParityError =>
    new ParityError("invalid_cell", `${where()}: case ${quote(id)} ${problem}`, { id });
  // A number under this header counts the turns, and is no script.
  const isScript = fields.turns !== undefined && Number.isNaN(Number(fields.turns));
  const script = isScript ? TURNS.safeParse(parsedJson(fields.turns)).data : [];
  if (!script) {
    throw refusal(
      'has turns that are not a JSON list of messages. Write one such as ["Yes, please.", "Bye."].',
    );
  }
  const request = loggedRequest(item.input);
  if (!request) return script.length > 0 ? { ...item, turns: script } : item;
  if (script.length > 0) {
    throw refusal("has turns, so its input must end in the user's message, not the assistant's.");
  }
  const { messages, history = 0 } = request;
  if (!Number.isInteger(history) || Number(history) < 0) {
    throw refusal("has a history that is not a count of messages. Give a whole number.");
  }
  if (answerPositions(messages, Number(history)).length === 0) {
    throw refusal(
      "has no answer to replay: after its history, no message of the assistant follows one of " +
        "the user or a tool. Lower its history, or remove the case.",
    );
  }
  return item;
}

/** The cases that may be used outside a study: not the holdout, nor anything of its families. */
export function explorable(cases: readonly Case[]): Case[] {
  const held = cases.filter(({ fields }) => fields.partition === "holdout");
  const families = new Set(held.map((c) => c.family));
  const inputs = new Set(held.map((c) => c.input.trim()));
  if (held.length === 0) return [...cases];
  // A case that was copied out of a log is still in that log, as a message of a conversation.
  const said = new Set(held.flatMap(({ input }) => userTexts(input)));
  return cases.filter(({ family, input }) =>
    !families.has(family) && !said.has(input.trim()) &&
    ![input.trim(), ...userTexts(input)].some((text) => inputs.has(text))
  );
}

/** How many different cases these wordings belong to. */
export function countCases(cases: readonly Case[]): number {
  return new Set(cases.map(({ id }) => id)).size;
}

/** Each case in the first of its wordings. */
export function firstWordings(cases: readonly Case[]): Case[] {
  return [...Map.groupBy(cases, ({ id }) => id).values()].map(([first]) => first);
}
