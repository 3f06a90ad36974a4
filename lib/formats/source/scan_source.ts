import { dirname, join, relative, resolve, sep } from "node:path";
import type { Ignore } from "ignore";
import { type ModelMention, modelMentions } from "../../choose/prices/model_mentions.ts";
import {
  blanked,
  isSourceFile,
  isSourceFolder,
  sourceSyntax,
  sourceText,
} from "../../choose/prices/source_files.ts";
import {
  priceMentions,
  type SourceFindings,
  type SourceScanOptions,
  type SourceScanResult,
} from "../../choose/prices/source_scan.ts";
import { ParityError, quote } from "../../core/error.ts";
import { count, series } from "../../core/format.ts";
import { notice } from "../../core/notice.ts";
import { checkOptions, optionNames } from "../../core/options.ts";
import { byText } from "../../core/order.ts";
import { readText, statIfExists, systemReason, withFile } from "../../io/files.ts";
import { KEY_SHAPES, SECRET_SETTING } from "../../io/secret_shapes.ts";

/** The rules of one .gitignore, and the folder that they are relative to. */
interface IgnoreFile {
  folder: string;
  rules: Ignore;
}

/** A larger file is data or generated code. A notebook's size is mostly its outputs. */
const MOST_BYTES = 2 ** 20;
const MOST_NOTEBOOK_BYTES = 50 * 2 ** 20;
/** As in git, a zero byte this near the start makes a file binary. */
const START_BYTES = 8000;

/**
 * The models that a codebase names, with file and line: which are unpinned aliases, which have no
 * price, and what would cost less, with quality unverified. It runs nothing, and keeps nothing of a
 * line but the model's id. It skips ignored and vendored files, binaries, lock files and prose.
 *
 * ```ts
 * import { loadPrices, scanSource } from "@parity-kit/parity";
 *
 * const app = await Deno.makeTempDir();
 * await Deno.writeTextFile(`${app}/bot.py`, 'reply = ask(model="gpt-4o")');
 * const { rows: [row] } = await scanSource(app, { prices: await loadPrices() });
 * console.log(row.model, row.places, row.isPinned, row.cheaper?.model);
 * ```
 */
export async function scanSource(
  folder: string,
  options: SourceScanOptions,
): Promise<SourceScanResult> {
  options = checkOptions(
    "scanSource",
    options,
    optionNames<SourceScanOptions>()(
      "prices",
      "inputTokens",
      "cachedTokens",
      "outputTokens",
      "calls",
    ),
  );
  if (typeof folder !== "string" || !options.prices) {
    const text = "scanSource takes a folder's path, and { prices } from loadPrices.";
    throw new ParityError("wrong_argument", text, { caller: "scanSource" });
  }
  if (!(await withFile(folder, () => Deno.stat(folder))).isDirectory) {
    const text = `${quote(folder)} is a file. Give the folder of the codebase.`;
    throw new ParityError("file_error", text, { path: folder });
  }
  const priced = new Map<string, boolean>();
  const hasPrice = (name: string): boolean =>
    priced.get(name) ?? priced.set(name, options.prices.find(name) !== null).get(name)!;
  return priceMentions(await searchFolder(folder, hasPrice), options);
}

async function searchFolder(
  source: string,
  hasPrice: (name: string) => boolean,
): Promise<SourceFindings> {
  const root = resolve(source);
  const mentions: SourceFindings["mentions"] = [];
  const tooLarge: string[] = [];
  const unreadable: string[] = [];
  let files = 0;

  const searchFile = (path: string, name: string): void => {
    const file = within(root, path);
    const most = name.endsWith(".ipynb") ? MOST_NOTEBOOK_BYTES : MOST_BYTES;
    const { size } = Deno.statSync(path);
    const bytes = size > most ? readStart(path) : Deno.readFileSync(path);
    if (bytes.subarray(0, START_BYTES).includes(0)) return;
    if (size > most) return void tooLarge.push(file);
    files++;
    const found = safeMentions(name, new TextDecoder().decode(bytes), hasPrice);
    for (const { model, line } of found) mentions.push({ model, file, line });
  };
  const visit = async (folder: string, inherited: IgnoreFile[]): Promise<void> => {
    const entries = [...Deno.readDirSync(folder)].sort((a, b) => byText(a.name, b.name));
    const hasRules = entries.some(({ name, isFile }) => isFile && name === ".gitignore");
    const ignores = hasRules ? [await readIgnoreFile(folder), ...inherited] : inherited;
    for (const { name, isDirectory, isFile } of entries) {
      const path = join(folder, name);
      const isWanted = isDirectory ? isSourceFolder(name) : isFile && isSourceFile(name);
      if (!isWanted || isIgnored(ignores, path, isDirectory)) continue;
      try {
        if (isDirectory) await visit(path, ignores);
        else searchFile(path, name);
      } catch (error) {
        if (!systemReason(error instanceof ParityError ? error.cause : error)) throw error;
        unreadable.push(within(root, path));
      }
    }
  };
  await withFile(source, async () => visit(root, await ignoreFilesAbove(root)));

  const unread = (code: string, why: string, paths: string[]): SourceFindings["notices"] =>
    paths.length === 0 ? [] : [
      notice(code, `Not searched: ${count(paths.length, "path")} ${why} (${series(paths, 3)}).`, {
        paths,
      }),
    ];
  return {
    source,
    mentions,
    counts: { files, tooLarge: tooLarge.length, unreadable: unreadable.length },
    notices: [
      ...unread("source_too_large", "over the size limit", tooLarge),
      ...unread("source_unreadable", "that could not be read", unreadable),
    ],
  };
}

/** A file's mentions, without any that is part of a key or the value of a secret setting. */
function safeMentions(
  name: string,
  content: string,
  hasPrice: (name: string) => boolean,
): ModelMention[] {
  const text = sourceText(name, content);
  const search = (text: string): ModelMention[] =>
    modelMentions(text, sourceSyntax(name), hasPrice);
  // Looking for keys is slow, and most files name no model.
  if (search(text).length === 0) return [];
  return search(blanked(text, KEY_SHAPES)).filter(({ setting }) => !SECRET_SETTING.test(setting));
}

function readStart(path: string): Uint8Array {
  using file = Deno.openSync(path);
  const bytes = new Uint8Array(START_BYTES);
  return bytes.subarray(0, file.readSync(bytes) ?? 0);
}

async function readIgnoreFile(folder: string): Promise<IgnoreFile> {
  const { default: ignore } = await import("ignore");
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  return { folder, rules: rules.add(await readText(join(folder, ".gitignore"))) };
}

/** Those of the repository around a folder, the nearest first, but none that ignores all of it. */
async function ignoreFilesAbove(root: string): Promise<IgnoreFile[]> {
  const found: IgnoreFile[] = [];
  for (let folder = root; !await statIfExists(join(folder, ".git"));) {
    if (dirname(folder) === folder) return [];
    folder = dirname(folder);
    if (await statIfExists(join(folder, ".gitignore"))) found.push(await readIgnoreFile(folder));
  }
  return found.filter((file) => !isIgnored([file], root, true));
}

/** As in git, the nearest file that has a rule for the path decides. */
function isIgnored(files: readonly IgnoreFile[], path: string, isFolder: boolean): boolean {
  for (const { folder, rules } of files) {
    const { ignored, unignored } = rules.test(within(folder, path) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function within(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}
