import { ParityError } from "../core/error.ts";
import { statOf, withFile } from "./files.ts";

/** A file of trials, and the name that the user gave its system. */
export interface Input {
  path: string;
  system?: string;
}

/** Reads `FILE` and `NAME=FILE`, and refuses the same results given twice. */
export async function resolveInputs(paths: string | readonly string[]): Promise<Input[]> {
  const inputs = await Promise.all([paths].flat().map(resolveInput));
  if (inputs.length === 0) throw new ParityError("Give at least one file of trials.");
  if (inputs.length > 1) await refuseCopies(inputs);
  return inputs;
}

async function resolveInput(text: string): Promise<Input> {
  const equals = text.indexOf("=");
  if (equals < 1 || await statOf(text)) return { path: text };
  return { system: text.slice(0, equals).trim(), path: text.slice(equals + 1) };
}

async function refuseCopies(inputs: readonly Input[]): Promise<void> {
  const files = await Promise.all(
    inputs.map(async ({ path }) => ({ path, info: await withFile(path, () => Deno.stat(path)) })),
  );
  const bySize = Map.groupBy(files.filter(({ info }) => info.isFile), ({ info }) => info.size);
  for (const sameSize of bySize.values()) {
    if (sameSize.length < 2) continue;
    const pathOf = new Map<string, string>();
    for (const { path } of sameSize) {
      const { hashFile } = await import("./hash.ts");
      const hash = await hashFile(path);
      if (pathOf.has(hash)) {
        throw new ParityError(
          `${pathOf.get(hash)} and ${path} are the same file, or copies of one, and results ` +
            "compared with themselves show nothing. If two systems really scored alike, give " +
            "each file a system column.",
        );
      }
      pathOf.set(hash, path);
    }
  }
}
