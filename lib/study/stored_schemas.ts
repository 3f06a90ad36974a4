import { z } from "zod";
import { OUTCOMES } from "../gate/rules/apply_rules.ts";
import { ROLES } from "../gate/contract/contract.ts";
import { CONTRACT_SCHEMA } from "../gate/contract/schema.ts";

// What the kit reads of each stored format. They only check: a hash covers a file as it stands, so
// nothing is filled in or dropped.

const HASH = z.string().regex(/^[\da-f]{64}$/);
const DATE = z.iso.datetime();
const COUNT = z.int().min(0);
const METHOD_NUMBER = z.int().min(1).optional();
const FINGERPRINTS = z.base64().refine((text) => text.replace(/=/g, "").length * 3 % 32 < 4);

/** A list of evidence may have a million items, which one loop checks much faster than a schema. */
const listOfType = (type: string, { mayBeNull = false } = {}): z.ZodType =>
  z.custom((list) =>
    Array.isArray(list) &&
    list.every((item) => type === (typeof item) || (mayBeNull && item === null))
  );
const NUMBERS = listOfType("number");
const MEASURES = listOfType("number", { mayBeNull: true });
const TEXTS = listOfType("string");
const perArm = (schema: z.ZodType): z.ZodObject =>
  z.object({ incumbent: schema, candidate: schema });
const each = (names: string[], schema: z.ZodType): z.ZodObject =>
  z.object(Object.fromEntries(names.map((name) => [name, schema])));

const GRADER = z.object({ cases: COUNT, agreed: COUNT, kappa: z.number().nullable() }).nullable();

export const PREREGISTRATION_SCHEMA: z.ZodType = z.object({
  method: METHOD_NUMBER,
  origin: HASH.optional(),
  frozenAt: DATE,
  contract: CONTRACT_SCHEMA,
  files: z.array(z.object({ path: z.string(), role: z.string(), sha256: HASH })),
  fingerprints: perArm(HASH),
  holdout: each(["cases", "families", "adverse", "nearDuplicates"], COUNT),
  sizing: z.object({ rows: z.array(z.object({ name: z.string() })) }),
  lowPower: z.array(z.string()),
  grader: GRADER,
  joinedFamilies: z.record(z.string(), z.string()).optional(),
  costliestInDevelopment: z.number().nullish(),
  stages: each(["run", "counted"], z.string().regex(/^\d*$/)).optional(),
});

const SIGNER = z.object({ name: z.string(), public_key: z.string() }).nullable();

/** What a receipt of any method has, so that its signatures and expiry can be checked. */
export const ANY_RECEIPT_SCHEMA: z.ZodType = z.object({
  id: HASH,
  method: METHOD_NUMBER,
  expires: z.iso.date(),
  preregistration: z.object({ contract: z.object({ signoff: each([...ROLES], SIGNER) }) }),
});

export const RECEIPT_SCHEMA: z.ZodType = z.object({
  verdict: z.enum(["pass", "fail", "invalid"]),
  outcome: z.enum(OUTCOMES),
  claim: z.string(),
  rules: z.array(z.object({ name: z.string(), result: z.string(), figures: z.object({}) })),
  parity: z.array(z.object({ name: z.string(), margin: z.number() })),
  otherBanks: z.array(z.object({ name: z.string() })),
  preregistration: PREREGISTRATION_SCHEMA,
  ledger: z.object({ entries: COUNT, head: HASH }),
  facts: z.object({
    ...each(["usedCases", "exposedCases", "nearDuplicates"], COUNT).shape,
    ...each(["isRepeat", "stoppedForHarm", "lowPower"], z.boolean()).shape,
    date: DATE,
    quarantined: z.array(z.object({ case_id: z.string(), afterFreeze: z.boolean() })),
    grader: GRADER,
  }),
  evidence: z.object({
    cases: z.object({ id: TEXTS, family: TEXTS, bank: TEXTS, adverse: listOfType("boolean") }),
    counts: perArm(
      each(["scored", "excluded", "missing", "adverseMisses", "adverseUnknown"], NUMBERS),
    ),
    blocking: z.record(z.string(), each(["events", "unknown", "unchecked"], NUMBERS)),
    scores: perArm(z.object({ score: MEASURES, cost: MEASURES.nullable() })).nullable(),
  }),
});

const event = <const Type extends string>(
  type: Type,
  shape: z.ZodRawShape,
): z.ZodObject<{ type: z.ZodLiteral<Type> }> => z.object({ ...shape, type: z.literal(type) });

export const LEDGER_ENTRY_SCHEMA: z.ZodType = z.discriminatedUnion("type", [
  event("start", { salt: z.int() }),
  event("freeze", {
    evalId: z.string(),
    preregistration: HASH,
    rules: HASH,
    fingerprints: FINGERPRINTS,
    seen: FINGERPRINTS.optional(),
    origin: HASH.optional(),
    stages: z.array(FINGERPRINTS).optional(),
  }),
  event("access", { preregistration: HASH.optional() }),
  event("review", { preregistration: HASH, by: z.string(), stage: COUNT }),
  event("look", { preregistration: HASH, stage: COUNT, seal: z.object({ whole: HASH }) }),
  event("stop", { preregistration: HASH }),
  event("open", {
    preregistration: HASH,
    receipt: HASH,
    spent: z.boolean(),
    results: z.number().nullable(),
    repeat: z.object({ whole: HASH }).nullable(),
  }),
  event("expose", { cases: TEXTS, fingerprints: FINGERPRINTS }),
  event("quarantine", { cases: TEXTS, reason: z.string() }),
  event("retire", { cases: COUNT }),
  event("delete", {
    cases: TEXTS,
    opened: TEXTS,
    reason: z.string(),
    tables: z.array(each(["before", "after"], HASH)),
  }),
  event("sent", {
    ...each(["command", "out", "target"], z.string()).shape,
    ...each(["maker", "host", "partition"], z.string().nullable()).shape,
  }),
  event("probe", {
    rows: z.array(z.object({ system: z.string(), cases: COUNT, finding: z.string() })),
    files: z.record(z.string(), HASH),
  }),
]);
