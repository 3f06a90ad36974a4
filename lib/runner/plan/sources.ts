import { dirname, join, relative, resolve } from "node:path";
import { ParityError } from "../../core/error.ts";
import { byText } from "../../core/order.ts";
import { namesToHash, readText, statIfExists, withFile } from "../../io/files.ts";
import { hashFile, hashJson, sha256 } from "../../io/hash.ts";
import { JOURNAL_FILE } from "../calls/journal.ts";

const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*["'](\.\.?\/[^"'\n]+)["']/g;
const OUTPUT =
  /^(journal\.jsonl|lock|snapshots|prompts\.json|prompt-.+\.patch|(trials|verdicts|calibration(-review)?|screen-\w+)(\.edited-\w+)?\.csv)$/;

/** A user's function, ready to load, and what tells one version of it from another. */
export interface Code {
  target: { path: string; name: string; hash: string } | ((...args: never[]) => unknown);
  identity: unknown;
}

/** The files that a run file names. Paths are relative to it, and each one used is remembered. */
export class Sources {
  readonly folder: string;
  /** Every file that can move a result. */
  readonly used: Set<string> = new Set();

  constructor(folder: string) {
    this.folder = resolve(folder);
  }

  /** The full path of a file that is about to be read. */
  path(name: string): string {
    const path = resolve(this.folder, name);
    this.used.add(path);
    return path;
  }

  text(name: string): Promise<string> {
    return readText(this.path(name));
  }

  /** A JSON Schema, given in place or as the name of a file. */
  async schema(given: string | object): Promise<object> {
    if (typeof given !== "string") return given;
    const text = await this.text(given);
    try {
      return JSON.parse(text);
    } catch (cause) {
      throw new ParityError(
        "invalid_settings",
        `${given} is not valid JSON, so it cannot be a JSON Schema.`,
        { given, cause },
      );
    }
  }

  /** `file.ts` is the file's default export, and `file.ts#name` a named one. */
  async code(given: string | ((...args: never[]) => unknown)): Promise<Code> {
    if (typeof given !== "string") return { target: given, identity: sha256(String(given)) };
    const [file, name = "default"] = given.split("#");
    const identity = { name, files: await this.hashes([file]) };
    return { target: { path: this.path(file), name, hash: hashJson(identity) }, identity };
  }

  /**
   * The hash of each file, of what is in each folder, and of what scripts import by relative path.
   */
  async hashes(names: readonly string[]): Promise<Record<string, string>> {
    const paths = new Set(names.map((name) => resolve(this.folder, name)));
    const hashes: [string, string][] = [];
    for (const path of paths) {
      if ((await withFile(path, () => Deno.stat(path))).isDirectory) {
        // The runner's own output changes with every call, and would make each answer look stale.
        const isOutput = await statIfExists(join(path, JOURNAL_FILE)) &&
          await statIfExists(join(path, "snapshots"));
        for (const name of await namesToHash(path)) {
          if (!(isOutput && OUTPUT.test(name))) paths.add(join(path, name));
        }
        continue;
      }
      hashes.push([relative(this.folder, path), await hashFile(this.path(path))]);
      if (!/\.[cm]?[jt]sx?$/.test(path)) continue;
      for (const [, imported] of (await readText(path)).matchAll(RELATIVE_IMPORT)) {
        const target = resolve(dirname(path), imported);
        if ((await statIfExists(target))?.isFile) paths.add(target);
      }
    }
    return Object.fromEntries(hashes.sort(([a], [b]) => byText(a, b)));
  }
}
