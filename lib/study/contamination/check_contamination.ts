import { dirname, resolve } from "node:path";
import { listOf } from "../../core/error.ts";
import { count, percent } from "../../core/format.ts";
import { type Notice, notice } from "../../core/notice.ts";
import { systemNames } from "../../gate/contract/contract.ts";
import type { FrozenFile, LedgerEntry, Preregistration } from "../../gate/records.ts";
import { hashFile } from "../../io/hash.ts";
import type { FreezeResult } from "../../results/study.ts";
import { typedLabels } from "../../table/free_text.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { parseTranscript } from "../../trials/transcript.ts";
import { userWords } from "../custody/leftovers.ts";
import { TEXT_DELETED } from "../custody/retention.ts";
import { ledgerPath } from "../ledger/file.ts";
import { entriesWithType, latestFreeze } from "../ledger/state.ts";
import { casesPath, type Study } from "../study.ts";
import { findLeaks, type Leak, type SearchedCase } from "./find_leaks.ts";
import { sharedTexts } from "./shared_texts.ts";

/** The code of every warning here. Each changes how a claim should be read. */
export const CONTAMINATION = "contamination";
const PREFIX = "Contamination check: ";

/** What the check found. `faults` refuse the freeze. */
export interface Contamination {
  searched?: FreezeResult["contamination"];
  faults: string[];
  warnings: Notice[];
}

/** Something found, which either stops the freeze or goes on the receipt. */
interface Finding {
  refuses: boolean;
  text: string;
}

/**
 * If the contract sets `contamination_check`: searches for answer keys where a system can see them,
 * and takes up each system's latest probe. `rows` are the holdout's. A study that is unchanged
 * since its `earlier` freeze keeps what that found, unless it has been probed since.
 */
export async function checkContamination(
  study: Study,
  given: {
    cases: CaseFrame;
    rows: Int32Array;
    files: readonly FrozenFile[];
    ledger: readonly LedgerEntry[];
    earlier?: Preregistration;
  },
): Promise<Contamination> {
  if (!study.contract.evidence_custody.contamination_check) return { faults: [], warnings: [] };
  const { earlier, ledger } = given;
  const frozenAt = ledger.indexOf(latestFreeze(ledger, study.contract.eval_id)!);
  if (earlier && frozenAt > ledger.findLastIndex(({ type }) => type === "probe")) {
    const kept = earlier.warnings?.filter((text) => text.startsWith(PREFIX)) ?? [];
    return { faults: [], warnings: kept.map((text) => notice(CONTAMINATION, text)) };
  }
  const cases = searchedCases(given.cases, given.rows);
  const { texts: shared, recordedSystems } = await sharedTexts(study, given.files);
  const live = Object.values(systemNames(study.contract)).filter((name) =>
    !recordedSystems.has(name)
  );
  const howMany = (some: SearchedCase[]): number => new Set(some.map(({ id }) => id)).size;
  const searched = {
    cases: howMany(cases),
    keyedCases: howMany(cases.filter(({ key }) => key)),
    sharedTexts: shared.length,
  };
  const unsearched = [
    ...searched.keyedCases === 0 ? ["no case has an expected answer or a finding"] : [],
    ...shared.length === 0 ? ["no prompt is among the frozen files"] : [],
  ];
  const findings = [
    ...findLeaks(cases, shared).map(leakFinding),
    ...unsearched.map((why) => (
      { refuses: false, text: `the search for answer keys is incomplete: ${why}.` }
    )),
    ...cases.every(({ isConversation }) => isConversation)
      ? [{ refuses: false, text: "whole conversations cannot be probed." }]
      : await probeFindings(study, live, ledger),
  ];
  const faults = findings.filter(({ refuses }) => refuses).map(({ text }) => text);
  const lesser = findings.filter(({ refuses }) => !refuses);
  return {
    searched,
    faults,
    warnings: lesser.map(({ text }) => notice(CONTAMINATION, PREFIX + text)),
  };
}

function searchedCases(cases: CaseFrame, holdoutRows: Int32Array): SearchedCase[] {
  const holdout = new Set(Array.from(holdoutRows, (row) => cases.cases.codes[row]));
  const typed = typedLabels(cases.cases) ?? cases.cases;
  return Array.from({ length: cases.length }, (_, row) => row).flatMap((row) => {
    const code = cases.cases.codes[row];
    // A wording takes what it leaves blank from its case's first row.
    const cell = (name: string): string => {
      const column = cases.columns.get(name);
      return `${column?.at(row) ?? column?.at(cases.rowOfCase[code]) ?? ""}`;
    };
    if (cell(TEXT_DELETED)) return [];
    const questions = userWords(cell("input"));
    return {
      id: `${cases.cases.at(row)}`,
      // An id that is the question itself shows no more than the question does.
      typedId: questions.includes(`${typed.at(row)}`) ? "" : `${typed.at(row)}`,
      isHoldout: holdout.has(code),
      questions,
      key: cell("expected") || cell("finding").split("|")[0] || loggedAnswer(cell("input")),
      isConversation: loggedAnswer(cell("input")) !== "",
      fixtures: cell("fixtures"),
    };
  });
}

/** A logged conversation is graded against what production said. */
function loggedAnswer(input: string): string {
  const last = parseTranscript(input)?.at(-1);
  return last?.role === "assistant" ? last.content : "";
}

function leakFinding({ kind, place, cases }: Leak): Finding {
  const some = (noun: string): string => `${count(cases.length, noun)} (${listOf(cases, 5)})`;
  const texts: Record<Leak["kind"], string> = {
    id: `the ids of ${some("case")} give their answer key away: use ids that say nothing`,
    question_and_key: `the question and key of ${some("holdout case")} are in ${place}: record ` +
      "that with parity ledger STUDY expose, which takes them out of the holdout",
    question: `the question of ${some("holdout case")} is in ${place}, without its key.`,
    input: `the answer key can be read from the input of ${some("case")}.`,
    fixtures: `the fixtures of ${some("case")} name the key as the answer.`,
  };
  return { refuses: kind === "id" || kind === "question_and_key", text: texts[kind] };
}

/** A leak stands until a later probe clears it. Any other result holds only for the same files. */
async function probeFindings(
  study: Study,
  systems: readonly string[],
  ledger: readonly LedgerEntry[],
): Promise<Finding[]> {
  const folder = dirname(await ledgerPath(casesPath(study)));
  const findings: Finding[] = [];
  const warn = (text: string): number => findings.push({ refuses: false, text });
  for (const name of systems) {
    const probes = entriesWithType(ledger, "probe").flatMap(({ rows, files }) =>
      rows.filter(({ system }) => system === name).map((row) => ({ ...row, files }))
    );
    const lastSure = probes.findLast(({ finding }) => finding !== "unsure");
    const probe = lastSure?.finding === "leak" ? lastSure : probes.at(-1);
    if (!probe) {
      warn(`${name} has not been probed for answers without the question (parity run --probe).`);
      continue;
    }
    const { finding, score, blindScore, cases } = probe;
    const scored = `${name} scored ${percent(score)} without the question on ` +
      `${count(cases, "development case")}, and the best blind guess ${percent(blindScore)}`;
    if (finding === "leak") {
      const text = `${scored}: find what tells it the answer, then repeat parity run --probe`;
      findings.push({ refuses: true, text });
    } else if (finding === "above_blind") {
      warn(`${scored}, so something besides the question tells it the answer.`);
    } else if (finding === "unsure") {
      warn(`the probe of ${name} scored too few cases to rule out a leak of the answers.`);
    } else if (!await areUnchanged(folder, probe.files)) {
      warn(`the probe of ${name} found no leak, but the run's files have changed since.`);
    }
  }
  return findings;
}

async function areUnchanged(folder: string, files: Record<string, string>): Promise<boolean> {
  for (const [path, hash] of Object.entries(files)) {
    if (await hashFile(resolve(folder, path)).catch(() => undefined) !== hash) return false;
  }
  return true;
}
