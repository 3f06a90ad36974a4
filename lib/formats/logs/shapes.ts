import { z } from "zod";
import { listOf, ParityError } from "../../core/error.ts";
import { plainNumber } from "../../table/cells.ts";

/** A field that a log may leave out or set to null. */
export function maybe<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema> | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

export const TEXT: z.ZodType<string | undefined> = maybe(z.string());

/** A count, a cost or a time, even in quotes. Anything but a number, such as NaN, is unknown. */
export const AMOUNT: z.ZodType<number | undefined> = z.number().optional().catch(({ value }) => {
  const quoted = typeof value === "string" ? plainNumber(value) : NaN;
  return Number.isNaN(quoted) ? undefined : quoted;
});

export const FLAG: z.ZodType<boolean | undefined> = maybe(z.boolean());

/** Any value, or none. */
export const ANY: z.ZodOptional<z.ZodUnknown> = z.unknown().optional();

/** A list that a log may leave out. */
export function listOfShape<Schema extends z.ZodType>(item: Schema): z.ZodType<z.output<Schema>[]> {
  return z.array(item).nullish().transform((items) => items ?? []);
}

export const ID: z.ZodType<string | number> = z.union([z.string(), z.number()]);

/** The fields of a record that we use, or a message that names the one that is not as expected. */
export function shaped<Schema extends z.ZodType>(
  value: unknown,
  schema: Schema,
  { where, harness }: { where: string; harness: string },
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const field = listOf([result.error.issues[0].path.join(".") || "the record"]);
  throw new ParityError(
    "malformed_file",
    `${where}: ${field} is missing, or not as ${harness} writes it. Use the log as the harness ` +
      "saved it, or export a table with case_id, system and score.",
    { field },
  );
}
