import { dirname, join, parse, relative, resolve, sep } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { withFile } from "../../io/files.ts";
import { sha256 } from "../../io/hash.ts";
import { withSetting } from "../../io/yaml_edit.ts";
import type { Plan } from "../plan/plan.ts";
import type { System } from "../systems/system.ts";

const BYTE_ORDER_MARK = /^\ufeff/;

/** A file's text before and after. A new file has none before. */
interface Edit {
  path: string;
  before?: string;
  after: string;
}

/**
 * A unified diff that gives the candidate this prompt and changes no other system, with the folder
 * that its paths start from. Where it would have to change a run file and there is none, it only
 * shows the change, and has no folder.
 */
export async function promptPatch(
  candidate: System,
  prompt: string,
  { plan, runFile }: { plan: Plan; runFile?: string },
): Promise<{ text: string; folder: string | null }> {
  const edits = await promptEdits(candidate, prompt, { plan, runFile });
  if (!edits) {
    return {
      text: unified({ path: "prompt", before: candidate.prompt, after: prompt }),
      folder: null,
    };
  }
  // Neither git nor patch follows a path out of its folder.
  let folder = await Deno.realPath(plan.sources.folder);
  while (edits.some(({ path }) => relative(folder, path).startsWith(`..${sep}`))) {
    folder = dirname(folder);
  }
  const diffs = edits.map((edit) =>
    unified({ ...edit, path: relative(folder, edit.path).replaceAll(sep, "/") })
  );
  return { text: diffs.join(""), folder };
}

async function promptEdits(
  { name, spec }: System,
  prompt: string,
  { plan, runFile }: { plan: Plan; runFile?: string },
): Promise<Edit[] | undefined> {
  const inRunFile = (key: string, value: string): Promise<Edit> =>
    editFile(runFile!, (text) => withSetting(text, { path: ["systems", name], key, value }));
  if (spec.prompt_file === undefined) {
    return runFile === undefined ? undefined : [await inRunFile("prompt", prompt)];
  }
  const own = await editFile(resolve(plan.sources.folder, spec.prompt_file), () => prompt);
  if (!await isShared(own.path, name, plan)) return [own];
  if (runFile === undefined) return undefined;
  const { dir, name: stem, ext } = parse(spec.prompt_file);
  const copy = `${stem}-${sha256(prompt).slice(0, 8)}${ext}`;
  const folder = await Deno.realPath(resolve(plan.sources.folder, dir));
  return [
    { path: join(folder, copy), after: prompt },
    await inRunFile("prompt_file", join(dir, copy)),
  ];
}

/** Whether another system that is really called reads its prompt from this file. */
async function isShared(
  path: string,
  candidate: string,
  { spec, sources }: Plan,
): Promise<boolean> {
  for (const [name, own] of Object.entries(spec.systems)) {
    const { prompt_file: file, recorded } = { ...spec.defaults, ...own };
    if (name === candidate || recorded || own.prompt !== undefined || file === undefined) continue;
    if (await Deno.realPath(resolve(sources.folder, file)).catch(() => "") === path) return true;
  }
  return false;
}

async function editFile(given: string, change: (text: string) => string): Promise<Edit> {
  const path = await withFile(given, () => Deno.realPath(given));
  const before = new TextDecoder("utf-8", { ignoreBOM: true }).decode(await Deno.readFile(path));
  const mark = before.match(BYTE_ORDER_MARK)?.[0] ?? "";
  return { path, before, after: mark + change(before.slice(mark.length)) };
}

function unified({ path, before, after }: Edit): string {
  const from = before === undefined ? "/dev/null" : `a/${path}`;
  // The tab before an empty header ends a name that has spaces.
  return createTwoFilesPatch(from, `b/${path}`, before ?? "", after, "", "", {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
}
