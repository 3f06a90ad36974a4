import { Validator } from "@cfworker/json-schema";
import { ParityError } from "../../core/error.ts";

/** The value that a text holds as JSON; `undefined` if it is not JSON. */
export function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Text as it is, and any other value as JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value) ?? "";
}

/** Whether a value fits a JSON Schema. `undefined`, which stands for broken JSON, never does. */
export function schemaTest(schema: object, what: string): (value: unknown) => boolean {
  const misfit = schemaMisfit(schema, what);
  return (value) => misfit(value) === undefined;
}

/** Where and how a value first departs from a JSON Schema; `undefined` if it fits. */
export function schemaMisfit(schema: object, what: string): (value: unknown) => string | undefined {
  const guarded = <T>(action: () => T): T => {
    try {
      return action();
    } catch (cause) {
      const reason = (cause as Error).message.split("\n")[0];
      throw new ParityError(
        "invalid_settings",
        `${what} is not a JSON Schema that can be used: ${reason}`,
        { cause },
      );
    }
  };
  const validator = guarded(() => new Validator(structuredClone(schema), "2020-12"));
  return (value) => {
    if (value === undefined) return "It is not JSON.";
    const { valid, errors } = guarded(() => validator.validate(value));
    if (valid) return undefined;
    // Each error is followed by those inside it, which say more.
    const { instanceLocation, error } = errors.find((outer, i) =>
      !errors[i + 1]?.keywordLocation.startsWith(`${outer.keywordLocation}/`)
    )!;
    return instanceLocation === "#" ? error : `At ${instanceLocation.slice(1)}: ${error}`;
  };
}
