import { join } from "node:path";
import { ParityError } from "../../core/error.ts";
import { namesToHash, statIfExists, withFile } from "../../io/files.ts";
import { hashFile, hashJson } from "../../io/hash.ts";
import type { DraftContract } from "../../gate/contract/draft_contract.ts";
import type { FrozenFile } from "../../gate/records.ts";
import { ARMS, type ByArm, byArm } from "../../trials/pairing/arms.ts";
import { CONTRACT_FILE, pathIn, type Study } from "../study.ts";
import { type EarlierHash, hashesBeforeDeletions } from "../custody/earlier_hashes.ts";

/** Deeper than this, a frozen folder is taken to link to itself. */
const DEEPEST = 32;

/** The contract and every file or folder that it names. */
export function filesToFreeze(contract: DraftContract): Omit<FrozenFile, "sha256">[] {
  const { evidence_custody, parity_gate, graders, systems, frozen_files } = contract;
  const named: [FrozenFile["role"], (string | null | undefined)[]][] = [
    ["contract", [CONTRACT_FILE]],
    ["cases", [evidence_custody.cases]],
    ["development", [...parity_gate.development_results ?? [], parity_gate.development_labels]],
    ["calibration", [graders.model_rubric?.calibration, graders.model_rubric?.reviews]],
    ...ARMS.map((arm): typeof named[number] => [arm, systems[arm].files]),
    ["frozen", frozen_files],
  ];
  return named.flatMap(([role, paths]) => paths.flatMap((path) => path ? { path, role } : []));
}

/** Hashes each of those. */
export async function hashFrozenFiles(study: Study): Promise<FrozenFile[]> {
  const files: FrozenFile[] = [];
  for (const { path, role } of filesToFreeze(study.contract)) {
    files.push({ path, role, sha256: await hashPath(pathIn(study, path)) });
  }
  return files;
}

/**
 * The frozen files whose bytes differ now, those that are gone, and those that differ only by the
 * deletions that the ledger records.
 */
export async function changedFiles(
  folder: string,
  files: readonly FrozenFile[],
): Promise<{ changed: FrozenFile[]; absent: FrozenFile[]; cleaned: FrozenFile[] }> {
  const [changed, absent, cleaned]: FrozenFile[][] = [[], [], []];
  const cases = pathIn({ folder }, files.find(({ role }) => role === "cases")!.path);
  for (const file of files) {
    const path = pathIn({ folder }, file.path);
    if (!await statIfExists(path)) absent.push(file);
    else if (await hasHash(path, file.sha256)) continue;
    else (await hadHash(path, file.sha256, cases) ? cleaned : changed).push(file);
  }
  return { changed, absent, cleaned };
}

/** A clause for each frozen file that has changed or is gone. */
export function changesInWords(
  changed: readonly FrozenFile[],
  gone: readonly FrozenFile[],
): string[] {
  return [
    ...changed.map(({ path }) => `${path} has changed`),
    ...gone.map(({ path }) => `${path} is gone`),
  ];
}

/** One hash per system, of everything that makes it that system. */
export function systemHashes(
  { systems }: DraftContract,
  files: readonly FrozenFile[],
): ByArm<string> {
  return byArm((arm) => {
    const { model, prompt_hash, harness_sha } = systems[arm];
    return hashJson({
      model,
      prompt_hash,
      harness_sha,
      files: files.filter(({ role }) => role === arm),
    });
  });
}

/** Whether it had this hash before some of the deletions in the ledger of these cases. */
async function hadHash(path: string, hash: string, cases: string): Promise<boolean> {
  for (const earlier of await hashesBeforeDeletions(cases)) {
    if (await hasHash(path, hash, earlier)) return true;
  }
  return false;
}

/** A folder that was frozen under method 1 has its hidden files and caches in its hash. */
async function hasHash(path: string, hash: string, earlier?: EarlierHash): Promise<boolean> {
  if (await hashPath(path, { earlier }) === hash) return true;
  return (await Deno.stat(path)).isDirectory &&
    await hashPath(path, { withClutter: true, earlier }) === hash;
}

/** A file's SHA-256; for a folder, that of its entries' names and hashes. */
async function hashPath(
  path: string,
  options: { withClutter?: boolean; depth?: number; earlier?: EarlierHash } = {},
): Promise<string> {
  const { withClutter = false, depth = 0, earlier = (_, hash) => hash } = options;
  if (!(await withFile(path, () => Deno.stat(path))).isDirectory) {
    return earlier(path, await hashFile(path));
  }
  const names = await namesToHash(path, { withClutter });
  if (depth > DEEPEST || names.includes(CONTRACT_FILE) || names.includes("ledger.jsonl")) {
    throw new ParityError(
      "not_as_frozen",
      `${path} cannot be frozen: it holds a study, a ledger or a link to itself, and so would ` +
        "change. Name the files in it instead.",
      { path },
    );
  }
  const entries = [];
  for (const name of names) {
    entries.push([name, await hashPath(join(path, name), { ...options, depth: depth + 1 })]);
  }
  return hashJson(entries);
}
