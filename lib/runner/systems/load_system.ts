import { ParityError, quote } from "../../core/error.ts";
import type { Reply } from "../calls/call.ts";
import type { SimulatedUser } from "../conversations/simulated_user.ts";
import { withConversations } from "../conversations/with_conversations.ts";
import type { Case } from "../plan/cases.ts";
import { parseChat } from "../plan/chat.ts";
import { parsedJson, schemaTest } from "../plan/json_text.ts";
import type { RunSpec } from "../plan/run_file.ts";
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
  spec: Pick<RunSpec, "systems" | "defaults">;
  /** The model that plays the user, if any case has a goal. */
  user?: SimulatedUser;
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

  const statusOf = ({ status, text, isAssumed }: Reply, item: Case): Reply["status"] => {
    if (status !== "ok" || isAssumed) return status;
    if (text.trim() === "") return "empty";
    const chat = parseChat(item.input);
    const logged = typeof chat === "object" ? chat : undefined;
    const mayAskForTool = item.endsAtToolCall || logged?.tools.length;
    if (mayAskForTool && text.startsWith('{"tool_calls":')) return status;
    const fits = fitsOwn ?? (logged?.schema && schemaTest(logged.schema, "A logged schema"));
    return fits && !fits(parsedJson(text)) ? "schema_invalid" : status;
  };
  const size = runsOwnTools(spec, context) ? "turn" : "message";
  return withConversations(system, { size, user: context.user, statusOf });
}

/**
 * An application runs its own tool loop. A record counts as one where all that is run beside it is
 * an application, so that both are graded on the same steps.
 */
function runsOwnTools(spec: SystemSpec, { spec: { systems, defaults } }: SystemContext): boolean {
  const live = spec.recorded
    ? Object.values(systems).map((one) => ({ ...defaults, ...one })).filter((one) => !one.recorded)
    : [spec];
  return live.length > 0 && live.every((one) => one.function ?? one.command);
}
