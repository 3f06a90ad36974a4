/**
 * Promises that the compiler keeps. Nothing here runs; `deno task check` fails if one is broken.
 */

import type { z } from "zod";
import type { ANALYSIS_OPTIONS } from "../lib/analysis/settings.ts";
import type * as kit from "../lib/mod.ts";
import type * as runner from "../lib/runner/mod.ts";
import type { RUN_FILE } from "../lib/runner/plan/run_file.ts";
import type { SYSTEM } from "../lib/runner/plan/system_schema.ts";
import type { KINDS } from "../lib/views/kinds.ts";

type None<Left extends never> = Left;

/** The kinds of all that a module's functions return, alone or in a list. */
type KindsReturned<Module> = {
  [Name in keyof Module]: Module[Name] extends (...args: never[]) => infer Returned
    ? Awaited<Returned> extends { kind: infer Kind } | readonly { kind: infer Kind }[] ? Kind
    : never
    : never;
}[keyof Module];

/** Every result of the library and the runner has its line in the table of kinds. */
export type UnlistedKinds = None<
  Exclude<KindsReturned<typeof kit> | KindsReturned<typeof runner>, keyof typeof KINDS>
>;

/** The keys that one of two object types has and the other lacks. */
type KeysApart<A, B> = Exclude<keyof A, keyof B> | Exclude<keyof B, keyof A>;

/**
 * Packing cannot infer a public type from a schema, so the run file's is written out, and held to
 * it.
 */
export type RunFileKeysApart = None<
  | KeysApart<runner.RunFile, z.input<typeof RUN_FILE>>
  | KeysApart<runner.SystemSettings, z.input<typeof SYSTEM>>
>;

/** A list of options that is shared between several functions is whole. */
export type UnlistedOptions = None<
  Exclude<keyof (kit.AnalyseOptions & kit.PairedCasesOptions), typeof ANALYSIS_OPTIONS[number]>
>;
