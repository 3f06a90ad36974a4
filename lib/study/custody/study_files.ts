import { join } from "node:path";
import { namesToHash, statIfExists } from "../../io/files.ts";
import { CONTRACT_FILE } from "../study.ts";

/**
 * The files at or under a path, but for hidden ones, caches, and those of a study that lies inside.
 * Links inside it are not followed.
 */
export async function filesUnder(path: string): Promise<string[]> {
  const found = await statIfExists(path);
  if (!found?.isDirectory) return found?.isFile ? [path] : [];
  const files: string[] = [];
  for (const name of await namesToHash(path)) {
    const inner = join(path, name);
    const isApart = (await Deno.lstat(inner)).isSymlink ||
      await statIfExists(join(inner, CONTRACT_FILE));
    if (!isApart) files.push(...await filesUnder(inner));
  }
  return files;
}
