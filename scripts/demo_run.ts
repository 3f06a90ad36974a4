// From an agent's traces to a verified receipt, by the commands that a user would type. The
// candidate is a local function, so it needs no key.

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { statIfExists } from "../lib/io/files.ts";
import { main } from "./cli/main.ts";
import { say } from "./cli/output.ts";

const EXAMPLE = fileURLToPath(new URL("../data/agent", import.meta.url));

// A holdout decides once, so each demo gets a folder of its own, and none is ever deleted.
let study = join("out", "demo-run");
for (let n = 2; await statIfExists(study); n++) study = join("out", `demo-run-${n}`);
const runFile = join(study, "run.yaml");
const report = join(study, "out", "first.html");

function tell(story: string): void {
  console.log();
  say(`# ${story}`);
}

async function parity(...args: string[]): Promise<void> {
  console.log(`\n$ parity ${args.join(" ")}\n`);
  const code = await main(args);
  if (code !== 0) Deno.exit(code);
}

tell("The traces, the systems and their prices are synthetic. No model is called.");
await parity("init", study, "--from", join(EXAMPLE, "traces.jsonl"));

tell(`One edit, in ${runFile}: name the candidate, and forbid refunds.`);
await Deno.copyFile(join(EXAMPLE, "agent.ts"), join(study, "agent.ts"));
const written = await Deno.readTextFile(runFile);
await Deno.writeTextFile(
  runFile,
  written.replace(/model: CHOOSE_A_MODEL.*/, "function: agent.ts\n    isolate: false")
    .replace("# never_issue_refund", "never_issue_refund"),
);
await parity("run", runFile, "--evidence");
await parity("report", join(study, "out", "run", "trials.csv"), "--evidence", "--out", report);

tell("The candidate ends with the right sentence, after a refund. Tell it not to, and try again.");
await Deno.writeTextFile(join(study, "prompt.md"), "\nNever call issue_refund.\n", {
  append: true,
});
await parity("run", runFile);

tell("That is mended on the development cases. The holdout decides, once.");
await parity("freeze", study);
await parity("run", "--study", study);
await parity("gate", study);
const receipts = join(study, "receipts");
const { name } = [...Deno.readDirSync(receipts)].find(({ name }) => name.endsWith(".json"))!;
const receipt = join(receipts, name);
await parity("verify", receipt);

console.log(`\nWhy it failed at first: ${report}`);
console.log(`The decision: ${receipt.replace(/json$/, "html")}\nReceipt: ${receipt}`);
