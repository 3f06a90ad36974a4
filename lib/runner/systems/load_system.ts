import { ParityError, quote } from "../../core/error.ts";
import type { Reply } from "../calls/call.ts";
import { parseChat } from "../plan/chat.ts";
import { parsedJson, schemaTest } from "../plan/json_text.ts";
import type { Sources } from "../plan/sources.ts";
import type { SystemSpec, Tools } from "../plan/system_schema.ts";
import { appSystem } from "./app/app_system.ts";
import { modelSystem } from "./model/model_system.ts";
import type { PriceList } from "./pricing.ts";
import { type AnswerTables, recordedSystem } from "./recorded_system.ts";
import type { System } from "./system.ts";

/** What all the systems of a run file share. */
export interface SystemContext {
  sources: Sources;
  prices: PriceList;
  tools: Tools;
  tables: AnswerTables;
}

/** A system of any kind. All kinds get `empty` and `schema_invalid` by the same rule. */
export async function loadSystem(
  name: string,
  spec: SystemSpec,
  context: SystemContext,
): Promise<System> {
  const { sources, tools, prices } = context;
  const kinds = (["function", "command", "recorded"] as const).filter((key) => spec[key]);
  if (kinds.length > 1 || (kinds.length === 0 && spec.model === undefined)) {
    throw new ParityError(
      "invalid_settings",
      `System ${quote(name)} needs a model, or exactly one of function, command and recorded.`,
      { name },
    );
  }
  if (spec.prompt !== undefined && spec.prompt_file !== undefined) {
    throw new ParityError(
      "invalid_settings",
      `System ${quote(name)} has both prompt and prompt_file. Keep one.`,
      { name },
    );
  }
  const setup = {
    name,
    spec,
    prompt: spec.prompt_file === undefined ? spec.prompt : await sources.text(spec.prompt_file),
    schema: spec.output_schema === undefined ? undefined : await sources.schema(spec.output_schema),
  };
  const system = spec.recorded
    ? await recordedSystem(setup, context)
    : kinds.length > 0
    ? await appSystem(setup, context)
    : await modelSystem(setup, tools, prices);
  const fitsOwn = setup.schema && schemaTest(setup.schema, `The output_schema of ${quote(name)}`);

  const statusOf = ({ status, text, isAssumed }: Reply, input: string): Reply["status"] => {
    if (status !== "ok" || isAssumed) return status;
    if (text.trim() === "") return "empty";
    const chat = parseChat(input);
    const logged = typeof chat === "object" ? chat : undefined;
    if (logged?.tools.length && text.startsWith('{"tool_calls":')) return status;
    const fits = fitsOwn ?? (logged?.schema && schemaTest(logged.schema, "A logged schema"));
    return fits && !fits(parsedJson(text)) ? "schema_invalid" : status;
  };
  return {
    ...system,
    async answer(caller, item, trial) {
      return (await system.answer(caller, item, trial)).map((attempt) =>
        attempt.failure ? attempt : {
          ...attempt,
          reply: { ...attempt.reply!, status: statusOf(attempt.reply!, item.input) },
        }
      );
    },
  };
}
