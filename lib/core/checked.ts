import type { z } from "zod";
import { listOf, ParityError, quote } from "./error.ts";
import { suggest } from "./suggest.ts";

/** The keys and list positions that lead to a value. */
export type KeyPath = readonly PropertyKey[];

const MOST_PROBLEMS = 8;

/**
 * Checks a value against a schema. The error has a line per problem, with the key, the value and
 * what was expected; `where` says where a key stands, such as `contract.yaml, line 12`.
 */
export function checked<Schema extends z.ZodType>(
  value: unknown,
  schema: Schema,
  where: (path: KeyPath) => string,
): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const quoted = quotedNumbers(result.error.issues);
  if (quoted.length > 0) return checked(quoted.reduce(withNumberAt, value), schema, where);
  const problems = result.error.issues.flatMap((issue) => describe(issue, schema))
    .map(({ path, text }) => `${where(path)}: ${text}`);
  throw new ParityError("invalid_settings", problems.slice(0, MOST_PROBLEMS).join("\n"));
}

/** `parity_gate.rows[0].margin`. */
export function keyName(path: KeyPath): string {
  return path.map((key) => typeof key === "number" ? `[${key}]` : `.${String(key)}`).join("")
    .replace(/^\./, "");
}

/** Where a number is wanted, and one was written in quotes. */
function quotedNumbers(issues: readonly z.core.$ZodIssue[]): KeyPath[] {
  return issues.flatMap((issue) => {
    if (issue.code === "invalid_union") {
      return quotedNumbers(issue.errors.flat()).map((inner) => [...issue.path, ...inner]);
    }
    const wantsNumber = issue.code === "invalid_type"
      ? ["number", "int"].includes(issue.expected)
      : issue.code === "invalid_value" && typeof issue.values[0] === "number";
    const isQuoted = typeof issue.input === "string" &&
      /^\s*-?(\d+\.?\d*|\.\d+)\s*$/.test(issue.input);
    return wantsNumber && isQuoted ? [issue.path] : [];
  });
}

function withNumberAt(value: unknown, [key, ...rest]: KeyPath): unknown {
  if (key === undefined) return Number(value);
  const copy = Array.isArray(value) ? [...value] : { ...value as object };
  return Object.assign(copy, { [key]: withNumberAt(Object(value)[key], rest) });
}

function describe(issue: z.core.$ZodIssue, root: z.ZodType): { path: KeyPath; text: string }[] {
  const { path } = issue;
  if (issue.code === "unrecognized_keys") {
    const known = keysAt(root, path);
    return issue.keys.map((key) => ({
      path: [...path, key],
      text: `${keyName([...path, key])} is not a known key.` +
        (suggest(key, known) || (known.length > 0 ? ` The keys here are: ${listOf(known)}.` : "")),
    }));
  }
  if (issue.code === "invalid_union") {
    // Where the value has the type of exactly one alternative, that one's problems say more.
    const fitting = issue.errors.filter((issues) =>
      !issues.some((inner) => inner.path.length === 0 && /^invalid_(type|value)$/.test(inner.code))
    );
    if (fitting.length === 1) {
      return fitting[0].flatMap((inner) =>
        describe({ ...inner, path: [...path, ...inner.path] }, root)
      );
    }
  }
  const key = keyName(path) || "the file";
  if (issue.code === "custom") return [{ path, text: `${key} ${issue.message}` }];
  if (issue.input === undefined) return [{ path, text: `${key} is missing.` }];
  return [{ path, text: `${key} is ${quote(issue.input)}. ${expectation(issue)}` }];
}

function expectation(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_value") {
    const options = issue.values.map(String);
    return `Write ${options.length > 1 ? "one of " : ""}${listOf(options)}.` +
      `${suggest(`${issue.input}`, options)}`;
  }
  if (issue.code !== "invalid_type") return issue.message.replace(/\.?$/, ".");
  const names: Record<string, string> = {
    string: "text, in quotes if it looks like a number",
    number: "a plain number, such as 0.05",
    int: "a whole number",
    boolean: "true or false",
    array: "a list, such as [a, b]",
    object: "keys with values, indented below it",
    record: "keys with values, indented below it",
  };
  return `Write ${names[issue.expected] ?? issue.expected}.`;
}

/** The keys that the schema allows at a path. */
function keysAt(schema: z.ZodType | undefined, path: KeyPath): string[] {
  if (!schema) return [];
  const def = schema.def as Partial<
    Record<"innerType" | "in" | "out" | "element" | "valueType", z.ZodType> & {
      shape: Record<PropertyKey, z.ZodType>;
      options: z.ZodType[];
    }
  >;
  const same = def.options ?? [def.innerType, def.in, def.out].filter(Boolean);
  if (same.length > 0) return same.flatMap((inner) => keysAt(inner, path));
  if (path.length === 0) return Object.keys(def.shape ?? {});
  return keysAt(def.shape?.[path[0]] ?? def.element ?? def.valueType, path.slice(1));
}
