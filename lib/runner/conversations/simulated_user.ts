import { z } from "zod";
import type { Turn } from "../../trials/transcript.ts";
import type { Caller } from "../calls/caller.ts";
import type { Case } from "../plan/cases.ts";
import type { RunSpec } from "../plan/run_file.ts";
import { ask, loadHelperModel } from "../systems/model/ask.ts";
import type { PriceList } from "../systems/pricing.ts";
import type { Callee } from "../systems/system.ts";

const INSTRUCTIONS =
  "You play a person who is talking to an assistant. `goal` is what you want, and all that you " +
  "know. `dialogue` is the talk so far, in which you are the user. Write your next message as " +
  "that person would: briefly, giving details only when they are needed, and inventing none. " +
  "Never speak for the assistant, and never say that you are playing a part. Once the goal is " +
  "met, or it is clear that it will not be, set `done` to true and leave `message` empty.";

const FORM = z.object({ done: z.boolean(), message: z.string() })
  .refine(({ done, message }) => done || message.trim() !== "");

/** A model that plays the user of the cases that have a goal. */
export interface SimulatedUser extends Callee {
  /** For the snapshot. */
  identity: object;
  /** The most messages that the user sends in one trial, the case's `input` included. */
  maxTurns: number;
  /** What the user says next; neither a message nor a problem once the talk is over. */
  next(
    caller: Caller,
    talk: { item: Case; trial: number; dialogue: readonly Turn[] },
  ): Promise<{ message?: string; problem?: string }>;
}

/** The run file's `user`. It sees only its goal and what was said aloud. */
export async function loadUser(
  { model: spec, max_turns }: NonNullable<RunSpec["user"]>,
  prices: PriceList,
): Promise<SimulatedUser> {
  const model = await loadHelperModel(spec, "user", prices);
  return {
    ...model,
    identity: { ...model.identity, max_turns, instructions: INSTRUCTIONS },
    maxTurns: max_turns,
    async next(caller, { item, trial, dialogue }) {
      const { answer, problem } = await ask(caller, model, {
        instructions: INSTRUCTIONS,
        material: { goal: item.fields.goal, dialogue: JSON.stringify(dialogue) },
        form: FORM,
        subject: item.id,
        // Without the system's name, so that systems that say the same get the same reply.
        salt: [item.id, item.variant, trial],
      });
      if (problem) return { problem };
      // A dry run has no answer, and assumes that the talk goes on.
      if (!answer) return { message: item.fields.goal };
      return answer.done ? {} : { message: answer.message };
    },
  };
}
