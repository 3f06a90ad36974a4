import { dirname, join, relative, resolve } from "node:path";
import { statIfExists } from "../../io/files.ts";
import { modelMaker } from "../../models/identity.ts";
import { ledgerPath, openLedger } from "../../study/ledger/file.ts";
import { CONTRACT_FILE } from "../../study/study.ts";
import type { Plan } from "../plan/plan.ts";
import type { Call } from "./call.ts";

/**
 * The path of the ledger, if the run's cases are a study's: a ledger or a contract lies beside
 * them, or a contract beside the run file.
 */
export async function studyLedger({ spec, sources }: Plan): Promise<string | undefined> {
  if (spec.cases === undefined) return undefined;
  const cases = resolve(sources.folder, spec.cases);
  const path = await ledgerPath(cases);
  const signs = [path, join(dirname(cases), CONTRACT_FILE), join(sources.folder, CONTRACT_FILE)];
  return (await Promise.all(signs.map(statIfExists))).some(Boolean) ? path : undefined;
}

/**
 * What to wait for before a request is sent. It records in the study's ledger, once a command, each
 * recipient of each partition.
 */
export async function disclosureRecorder(
  plan: Plan,
  { command, folder }: { command: string; folder: string },
): Promise<((call: Call) => Promise<void>) | undefined> {
  const path = await studyLedger(plan);
  if (path === undefined) return undefined;
  const out = relative(dirname(path), await Deno.realPath(folder));
  const partitions = new Map(plan.allCases.map(({ id, fields }) => [id, fields.partition ?? null]));
  const recorded = new Map<string, Promise<void>>();
  let last = Promise.resolve();
  return ({ target, subject, recipient: { model, host = null } = {} }) => {
    // Only the drafter is asked about no one case, and it sees development cases alone.
    const partition = partitions.has(subject) ? partitions.get(subject)! : "development";
    const key = JSON.stringify([target, host, partition]);
    if (!recorded.has(key)) {
      const maker = model === undefined ? null : modelMaker(model);
      last = last.then(async () => {
        await using ledger = await openLedger(path);
        const event = { type: "sent", command, out, target, maker, host, partition } as const;
        await ledger.append(event, new Date().toISOString());
      });
      recorded.set(key, last);
    }
    return recorded.get(key)!;
  };
}
