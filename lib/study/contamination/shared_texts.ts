import { dirname, relative, resolve } from "node:path";
import { z } from "zod";
import { systemNames } from "../../gate/contract/contract.ts";
import type { FrozenFile } from "../../gate/records.ts";
import { readText } from "../../io/files.ts";
import { readYaml } from "../../io/yaml.ts";
import { ARMS } from "../../trials/pairing/arms.ts";
import { filesUnder } from "../custody/study_files.ts";
import { pathIn, type Study } from "../study.ts";
import type { SharedText } from "./find_leaks.ts";

/** A larger file of a system is a model's weights or the like. */
const LARGEST_TEXT = 2 ** 23;

const SYSTEM = z.object({
  prompt: z.string(),
  prompt_file: z.string(),
  template: z.string(),
  recorded: z.unknown(),
}).partial();

/** What the search needs of a run file. The runner checks the rest. */
const RUN_FILE = z.object({
  systems: z.record(z.string(), SYSTEM),
  defaults: SYSTEM.default({}),
  tools: z.record(z.string(), z.object({ fixtures: z.array(z.unknown()).default([]) })).default({}),
});

/**
 * What the two systems have for every case: their prompts, templates and shared fixtures in any
 * frozen run file, and their own files. Recorded answers are no part of that, and nobody can probe
 * a system that has only those.
 */
export async function sharedTexts(
  study: Study,
  frozen: readonly FrozenFile[],
): Promise<{ texts: SharedText[]; recordedSystems: Set<string> }> {
  const filesWithRole = async (roles: readonly string[]): Promise<Set<string>> => {
    const named = frozen.filter(({ role }) => roles.includes(role));
    const found = await Promise.all(named.map(({ path }) => filesUnder(pathIn(study, path))));
    return new Set(found.flat().map((path) => resolve(path)));
  };
  const files = await filesWithRole(ARMS);
  const notShared = await filesWithRole(["cases"]);
  const texts: SharedText[] = [];
  const recordedSystems = new Set<string>();
  for (const path of await filesWithRole([...ARMS, "frozen"])) {
    const run = /\.(ya?ml|json)$/i.test(path) &&
      await readYaml(path, RUN_FILE).catch(() => false as const);
    if (!run) continue;
    // It also holds the checks and their corrections, which no system sees.
    notShared.add(path);
    for (const name of Object.values(systemNames(study.contract))) {
      const own = run.systems[name];
      if (!own) continue;
      const { template, recorded } = { ...run.defaults, ...own };
      const { prompt, prompt_file } = (own.prompt ?? own.prompt_file) === undefined
        ? run.defaults
        : own;
      if (recorded) recordedSystems.add(name);
      if (typeof recorded === "string") notShared.add(resolve(dirname(path), recorded));
      if (prompt_file) files.add(resolve(dirname(path), prompt_file));
      if (prompt) texts.push({ place: `the prompt of ${name}`, text: prompt });
      if (template) texts.push({ place: `the template of ${name}`, text: template });
    }
    for (const [name, { fixtures }] of Object.entries(run.tools)) {
      if (fixtures.length === 0) continue;
      texts.push({ place: `the shared fixtures of ${name}`, text: JSON.stringify(fixtures) });
    }
  }
  for (const path of files.difference(notShared)) {
    if ((await Deno.stat(path).catch(() => undefined))?.size! > LARGEST_TEXT) continue;
    texts.push({ place: relative(study.folder, path), text: await readText(path) });
  }
  return { texts, recordedSystems };
}
