import type { ChatMessage, Conversation } from "../../../formats/traces/conversation.ts";
import { splitCases } from "../../../gate/split/split_cases.ts";
import { hashJson } from "../../../io/hash.ts";
import type { SampleReason } from "../../../results/init.ts";
import { FrameBuilder } from "../../../table/build/frame_builder.ts";
import { ObjectWriter } from "../../../table/build/object_writer.ts";
import { toCaseFrame, toCaseTable } from "../../../trials/check/case_frame.ts";
import { normalized } from "../../../trials/check/copies.ts";
import { CASE_SCHEMA } from "../../../trials/schema/trial_schema.ts";
import { requestType } from "./oddities.ts";
import type { Sampled } from "./sample.ts";
import { answeredMessages, toolUses } from "./steps.ts";

/** Of the families. The rest are the holdout. */
export const DEVELOPMENT_SHARE = 0.3;
/** The fewest families that give a first report. */
const FEWEST_FOR_DEVELOPMENT = 2;

/** A sampled conversation with its place in the study. */
export interface TraceCase {
  conversation: Conversation;
  reason: SampleReason;
  id: string;
  family: string;
  bank: "core" | "edge";
  partition: string;
}

/** Gives each conversation an id of its own, a family and a partition. */
export function toCases(sample: readonly Sampled[], seed: number): TraceCase[] {
  const taken = new Set<string>();
  const families = new Map<string, string>();
  const cases = sample.map(({ conversation, reason }) => {
    const name = conversation.id.trim() || "conversation";
    let id = name;
    for (let n = 2; taken.has(normalized(id)); n++) id = `${name}-${n}`;
    taken.add(normalized(id));
    const given = givenHash(conversation);
    if (!families.has(given)) families.set(given, id);
    const bank = reason === "random" ? "core" as const : "edge" as const;
    return { conversation, reason, id, family: families.get(given)!, bank };
  });

  // The split is not shown the inputs. It would keep all similar requests on one side, and a
  // holdout that lacks a common kind of request no longer stands for the traffic.
  const builder = new FrameBuilder(CASE_SCHEMA);
  const writer = new ObjectWriter(builder, { name: "the sample" });
  cases.forEach(({ id, family, bank }, i) => writer.add({ case_id: id, family, bank }, i + 1));
  writer.flush();
  const { partitions } = splitCases(toCaseFrame(toCaseTable(builder.finish())), {
    development: Math.min(1, Math.max(DEVELOPMENT_SHARE, FEWEST_FOR_DEVELOPMENT / families.size)),
    calibration: 0,
    seed,
    salt: 0,
  });
  return cases.map((one, i) => ({ ...one, partition: partitions[i] }));
}

/** A row of cases.csv. */
export function caseRow(one: TraceCase, retainUntil: string): object {
  const { conversation } = one;
  const { tools, history, settings, source, labels } = conversation;
  return {
    case_id: one.id,
    family: one.family,
    bank: one.bank,
    partition: one.partition,
    request_type: requestType(conversation),
    reason: one.reason,
    source: source.file,
    retain_until: retainUntil,
    input: JSON.stringify({
      ...settings,
      messages: answeredMessages(conversation),
      ...tools.length > 0 && { tools },
      ...history > 0 && { history },
    }),
    expected: labels.expected,
    fixtures: fixturesCell(conversation.messages),
  };
}

/**
 * Conversations are copies if the model was given the same in each, however it worded its answers.
 */
function givenHash(conversation: Conversation): string {
  const given = answeredMessages(conversation).filter(({ role }) => role !== "assistant");
  return hashJson(given.map(({ content }) => normalized(content)));
}

function fixturesCell(messages: readonly ChatMessage[]): string | undefined {
  // A call gets the first fixture whose arguments it has, so those with the most come first.
  const uses = toolUses(messages).filter(({ args, result }) => args && result !== undefined)
    .sort((a, b) => Object.keys(b.args!).length - Object.keys(a.args!).length);
  const byTool = [...Map.groupBy(uses, ({ name }) => name)]
    .map(([name, own]) => [name, own.map(({ args, result }) => ({ args, result }))]);
  return uses.length > 0 ? JSON.stringify(Object.fromEntries(byTool)) : undefined;
}
