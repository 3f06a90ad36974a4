// From development results to a verified receipt, on a fresh copy of a synthetic study.
import { cp, rm } from "node:fs/promises";
import { analyse } from "../lib/analysis/analyse.ts";
import { freeze, gate, readTrials, verify } from "../lib/mod.ts";
import type { AnyResult } from "../lib/results/report.ts";
import { reportData } from "../lib/views/html/report.ts";
import { word } from "../lib/views/kinds.ts";
import { printWording } from "./cli/output.ts";
import { writeReport } from "./cli/write_report.ts";

const STUDY = "out/demo";
const REPORT = `${STUDY}/development.html`;

/** Prints the command that a step stands for, then its answer and first table. */
function step(command: string, result: AnyResult, { findings = Infinity, tables = 1 } = {}): void {
  const wording = word(result);
  console.log(`\n$ parity ${command}\n`);
  printWording({
    ...wording,
    findings: wording.findings.slice(0, findings),
    tables: wording.tables.slice(0, tables),
    notes: [],
  });
}

await rm(STUDY, { recursive: true, force: true });
await cp(new URL("../data/support-triage", import.meta.url), STUDY, { recursive: true });
console.log(
  `Can "small" replace "large"? The data are synthetic, and the study is copied to ${STUDY}.`,
);

const arms = "development.csv --incumbent large --candidate small";
const trials = await readTrials(`${STUDY}/development.csv`);
const results = analyse(trials, { incumbent: "large", candidate: "small", reviewRate: 40 });
const resultOf = (kind: string): AnyResult => results.find((result) => result.kind === kind)!;
step(`compare ${arms}`, resultOf("compare"));
step(`cost ${arms} --review-rate 40`, resultOf("cost"), { tables: 0 });
step(`size ${arms}`, resultOf("size"), { tables: 0 });
await writeReport(REPORT, reportData(results));

step("freeze .", await freeze(STUDY), { findings: 1, tables: 0 });
const decision = await gate(STUDY, `${STUDY}/holdout.csv`);
step("gate . holdout.csv", decision, { findings: 2 });
if (decision.kind === "look") throw new Error("The demo gives the gate every stage.");
const verification = await verify(decision.receipt);
step(`verify ${decision.receipt.slice(STUDY.length + 1)}`, verification, {
  findings: 0,
  tables: 0,
});

console.log(`\nOpen these in a browser:\n  ${REPORT}\n  ${decision.report}`);
Deno.exitCode = verification.verified ? 0 : 1;
