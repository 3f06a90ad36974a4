// From cases to a verified receipt, with local functions as the systems. It needs no key.
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { freeze } from "../lib/freeze.ts";
import { gate } from "../lib/study/gate/gate.ts";
import { verify } from "../lib/study/verify/verify.ts";
import { statIfExists } from "../lib/io/files.ts";
import { run, type RunOptions } from "../lib/runner/mod.ts";
import { wordRun } from "../lib/views/runner/run.ts";
import { wordFreeze } from "../lib/views/study/custody.ts";
import { wordVerification } from "../lib/views/study/verification.ts";
import { wordGate } from "../lib/views/gate/words.ts";
import type { Wording } from "../lib/views/wording.ts";
import { progressText } from "./cli/calling.ts";
import { say } from "./cli/output.ts";
import { progressBar } from "./cli/progress.ts";

const EXAMPLE = fileURLToPath(new URL("../data/runner", import.meta.url));

// A holdout decides once, so each demo gets a folder of its own, and none is ever deleted.
let study = join("out", "demo-run");
for (let n = 2; await statIfExists(study); n++) study = join("out", `demo-run-${n}`);
await Deno.mkdir(study, { recursive: true });
for (const name of ["run.yaml", "cases.csv", "systems.ts", "contract.yaml"]) {
  await Deno.copyFile(join(EXAMPLE, name), join(study, name));
}
const runFile = join(study, "run.yaml");

function step(command: string, { headline }: Wording): void {
  console.log(`$ parity ${command}`);
  say(headline);
  console.log();
}

async function runStep(flags: string, options: RunOptions): Promise<string> {
  const bar = progressBar();
  const result = await run(runFile, {
    ...options,
    onProgress: (progress) => bar.update(progress.done / progress.total, progressText(progress)),
  }).finally(bar.done);
  step(`run ${runFile} ${flags}`, wordRun(result));
  return result.file!;
}

say("The cases, the systems and their prices are synthetic. No model is called.");
console.log();
await runStep("--systems large,small --dry-run", { systems: ["large", "small"], dryRun: true });
await runStep("--systems large,small --budget 1", { systems: ["large", "small"], budget: 1 });
step(`freeze ${study}`, wordFreeze(await freeze(study)));
const holdout = await runStep(`--study ${study} --budget 1`, { study, budget: 1 });
const decision = await gate(study, holdout);
step(`gate ${study} ${relative(".", holdout)}`, wordGate(decision));
const verification = await verify(decision.receipt);
step(`verify ${decision.receipt}`, wordVerification(verification));

console.log(`Report:  ${decision.report}\nReceipt: ${decision.receipt}`);
Deno.exitCode = verification.verified ? 0 : 1;
