import { rm } from "node:fs/promises";
import { join } from "node:path";
import { freeze } from "../../lib/mod.ts";

/** Freezes a benchmark's study, and returns a call that puts it back to before its opening. */
export async function frozenStudy(folder: string): Promise<() => Promise<void>> {
  await forgetCustody(folder);
  await freeze(folder);
  const ledger = await Deno.readFile(join(folder, "ledger.jsonl"));
  return async () => {
    await rm(join(folder, "receipts"), { recursive: true, force: true });
    await Deno.writeFile(join(folder, "ledger.jsonl"), ledger);
  };
}

/** Puts a benchmark's study back to before its freeze. */
export async function forgetCustody(folder: string): Promise<void> {
  for (const name of ["receipts", "ledger.jsonl"]) {
    await rm(join(folder, name), { recursive: true, force: true });
  }
}
