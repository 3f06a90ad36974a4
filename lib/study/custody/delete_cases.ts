import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { ParityError, quote } from "../../core/error.ts";
import { count } from "../../core/format.ts";
import { readCases } from "../../formats/read_trials.ts";
import type { DraftContract } from "../../gate/contract/draft_contract.ts";
import { caseRowsIn } from "../../gate/evidence/case_facts.ts";
import { clearDrafts, draftPath, lockFile, statIfExists, withFile } from "../../io/files.ts";
import { sha256 } from "../../io/hash.ts";
import type { Deletion } from "../../results/study.ts";
import { typedLabels } from "../../table/free_text.ts";
import { type CaseFrame, toCaseFrame } from "../../trials/check/case_frame.ts";
import type { OpenLedger } from "../ledger/file.ts";
import { entriesWithType, usedRows } from "../ledger/state.ts";
import { preregistrationPath, readPreregistration } from "../stored.ts";
import { casesPath, pathIn, type Study } from "../study.ts";
import { TABLE_FILE } from "./earlier_hashes.ts";
import { editRows, type TableEdit } from "./edit_rows.ts";
import { cleanJournal, FOLDER_LOCK, JOURNAL_FILE } from "./journal_file.ts";
import { findLeftovers } from "./leftovers.ts";
import { TEXT_DELETED } from "./retention.ts";
import { filesUnder } from "./study_files.ts";
import { casesEdit, type DeletedIds, draftsEdit, resultsEdit } from "./table_edits.ts";

/** A file's cleaned copy, which waits beside it. */
interface Staged {
  path: string;
  draft: string;
  rows: number;
  /** Of a table. */
  hashes?: { before: string; after: string };
}

/**
 * Removes the text of these cases from the study. Every cleaned file is first written beside its
 * original, then the ledger records the deletion, and then each takes its original's place, the
 * cases file last. So wherever it is interrupted, each file is whole and matches its frozen hash or
 * the ledger, and the same call does the rest.
 */
export async function deleteCases(
  study: Study<DraftContract>,
  { frame, ledger }: { frame: CaseFrame; ledger: OpenLedger },
  { ids, by, reason, now }: { ids: readonly string[]; by: string; reason: string; now: Date },
): Promise<Deletion> {
  const cases = [...new Set(ids)];
  if (cases.length === 0) return { cases, leftHoldout: 0, cleaned: [], notCleaned: [] };
  const spellings = spellingsOf(frame, cases);
  const folder = await Deno.realPath(study.folder);
  const casesFile = await Deno.realPath(casesPath(study));
  const { named, files } = await filesOf(study, casesFile);

  await using stack = new AsyncDisposableStack();
  const journals = files.filter((path) => basename(path) === JOURNAL_FILE);
  for (const path of journals) stack.use(await lockOutput(dirname(path)));
  const unreadable = new Map<string, string>();
  const stageTable = async (path: string, edit: TableEdit): Promise<Staged[]> => {
    const table = await editedTable(path, edit);
    if (!table) unreadable.set(path, "it is not plain UTF-8 CSV or JSON Lines");
    if (!table?.rows) return [];
    const draft = await stage(stack, path, [table.text]);
    return [{ path, draft, rows: table.rows, hashes: table.hashes }];
  };

  const { column } = study.contract.scoring;
  const stagedCases = await stageTable(casesFile, casesEdit(spellings, column));
  const cleanCases = stagedCases[0]?.draft ?? casesFile;
  await requireCleaned(casesFile, frame, { cleanCases, column, spellings });
  const tables = files.filter((path) =>
    !journals.includes(path) && (TABLE_FILE.test(path) || named.has(path))
  );
  const stagedDrafts: Staged[] = [];
  const withDrafted = new Map(spellings);
  for (const path of tables) {
    const edit = draftsEdit(spellings, (id) => withDrafted.set(id, id));
    stagedDrafts.push(...await stageTable(path, edit));
  }
  const stagedResults: Staged[] = [];
  for (const path of tables.filter((path) => !stagedDrafts.some((file) => file.path === path))) {
    const edit = resultsEdit(withDrafted, named.has(path) ? column : undefined);
    stagedResults.push(...await stageTable(path, edit));
  }
  const stagedTables = [...stagedResults, ...stagedDrafts, ...stagedCases];
  const hashes = stagedTables.map((table) => table.hashes!);
  const newHashes = new Map(hashes.map(({ before, after }) => [before, after]));
  const stagedJournals: Staged[] = [];
  for (const path of journals) {
    const journal = cleanJournal(path, new Set(withDrafted.values()), newHashes);
    stagedJournals.push({
      path,
      draft: await stage(stack, path, journal.lines),
      rows: journal.cleaned,
    });
    if (journal.unattributed === 0) continue;
    unreadable.set(
      path,
      `an earlier release wrote ${count(journal.unattributed, "answer")} without the case`,
    );
  }

  const wanted = new Set(cases);
  const holdout = caseRowsIn(frame, "holdout").filter((row) =>
    wanted.has(`${frame.cases.at(row)}`)
  );
  // A case that has been run keeps its scores, so that a deletion cannot hide how it went.
  const opened = [...usedRows(frame, holdout, { ledger: ledger.entries, rules: "" })]
    .map((row) => `${frame.cases.at(row)}`);
  const earlier = entriesWithType(ledger.entries, "delete");
  const recorded = new Set(
    earlier.flatMap((entry) => [...entry.cases, ...entry.tables.map(({ after }) => after)]),
  );
  if (![...cases, ...newHashes.values()].every((item) => recorded.has(item))) {
    const event = { type: "delete", by, reason, cases, opened, tables: hashes } as const;
    await ledger.append(event, now.toISOString());
  }
  const staged = [...stagedJournals, ...stagedTables];
  for (const { path, draft } of staged) await withFile(path, () => Deno.rename(draft, path));

  const readable = files.filter((path) => !unreadable.has(path));
  const left = new Map([
    ...unreadable,
    ...await findLeftovers(frame, wanted, { casesFile, files: readable }),
  ]);
  for (const { out } of entriesWithType(ledger.entries, "sent")) {
    const path = resolve(dirname(casesFile), out);
    if (`${path}${sep}`.startsWith(`${folder}${sep}`) || !await statIfExists(path)) continue;
    left.set(path, "a run's output folder, outside this study");
  }
  return {
    cases,
    leftHoldout: holdout.length - opened.length,
    cleaned: staged.filter(({ rows }) => rows > 0).reverse()
      .map(({ path, rows }) => ({ path: relative(folder, path), rows })),
    notCleaned: [...left].map(([path, reason]) => ({ path: relative(folder, path), reason })),
  };
}

/** Refuses an id that no case has. */
function spellingsOf(frame: CaseFrame, ids: readonly string[]): DeletedIds {
  const typed = typedLabels(frame.cases) ?? frame.cases;
  const rowOf = new Map(
    Array.from(frame.rowOfCase.filter((row) => row >= 0), (row) => [frame.cases.at(row), row]),
  );
  const unknown = ids.find((id) => !rowOf.has(id));
  if (unknown !== undefined) {
    throw new ParityError("unknown_case", `${quote(unknown)} is not the id of a case.`);
  }
  return new Map(ids.flatMap((id) => [[id, id], [`${typed.at(rowOf.get(id)!)}`, id]]));
}

/** The study's files but for the cases and the ledger, and the results that its contract names. */
async function filesOf(
  study: Study<DraftContract>,
  casesFile: string,
): Promise<{ files: string[]; named: Set<string> }> {
  const { parity_gate, graders, frozen_files } = study.contract;
  const under = async (paths: (string | null | undefined)[]): Promise<string[]> => {
    const found = await Promise.all(
      paths.map((path) => path ? filesUnder(pathIn(study, path)) : []),
    );
    return await Promise.all(found.flat().map((path) => Deno.realPath(path)));
  };
  // A run file brings in files that only the freeze lists.
  const frozen = await readPreregistration(preregistrationPath(study.folder))
    .then(({ files }) => files.map(({ path }) => path), () => []);
  const named = await under([
    ...parity_gate.development_results ?? [],
    graders.model_rubric?.calibration,
  ]);
  const files = new Set([...await under([".", ...frozen_files, ...frozen]), ...named]);
  files.delete(casesFile);
  files.delete(join(dirname(casesFile), "ledger.jsonl"));
  for (const folder of new Set([...files, casesFile].map(dirname))) await clearDrafts(folder);
  const present = await Promise.all([...files].map(statIfExists));
  return { files: [...files].filter((_, i) => present[i]), named: new Set(named) };
}

async function lockOutput(folder: string): Promise<AsyncDisposable> {
  const lock = await lockFile(join(folder, FOLDER_LOCK), { wait: false });
  if (lock) return lock;
  throw new ParityError(
    "locked",
    `A runner is working in ${folder}, so nothing was deleted. Wait for it to end, or stop it.`,
    { folder },
  );
}

/** `undefined` if the file is no table that can be edited. */
async function editedTable(
  path: string,
  edit: TableEdit,
): Promise<(ReturnType<typeof editRows> & Pick<Staged, "hashes">) | undefined> {
  if (!TABLE_FILE.test(path)) return undefined;
  const bytes = await withFile(path, () => Deno.readFile(path));
  try {
    const table = editRows(
      new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes),
      edit,
    );
    if (table.rows === 0) return table;
    return { ...table, hashes: { before: sha256(bytes), after: sha256(table.text) } };
  } catch (error) {
    if (error instanceof TypeError || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Writes a file's next content beside it, with its permissions, and returns that path. */
function stage(stack: AsyncDisposableStack, path: string, pieces: string[]): Promise<string> {
  const draft = draftPath(path);
  stack.defer(() => Deno.remove(draft).catch(() => {}));
  return withFile(path, async () => {
    const mode = (await Deno.stat(path)).mode! & 0o777;
    const bytes = ReadableStream.from(pieces).pipeThrough(new TextEncoderStream());
    await Deno.writeFile(draft, bytes, { createNew: true, mode: 0o600 });
    using file = await Deno.open(draft, { write: true });
    await Deno.chmod(draft, mode);
    await file.syncData();
    return draft;
  });
}

/** Reads the cleaned cases back: these must have lost their input, and no other may have. */
async function requireCleaned(
  path: string,
  before: CaseFrame,
  cleaned: { cleanCases: string; column: Record<string, string>; spellings: DeletedIds },
): Promise<void> {
  const { cleanCases, column, spellings } = cleaned;
  const after = toCaseFrame(await readCases(cleanCases, { column }));
  const cell = (frame: CaseFrame, name: string, row: number): unknown =>
    frame.columns.get(name)?.at(row) ?? null;
  const isRight = (row: number): boolean => {
    const isKept = (name: string): boolean => cell(before, name, row) === cell(after, name, row);
    const isDeleted = cell(after, "input", row) === null && cell(after, TEXT_DELETED, row) !== null;
    return isKept("case_id") && isKept("partition") &&
      (spellings.has(`${before.cases.at(row)}`) ? isDeleted : isKept("input"));
  };
  if (after.length === before.length && before.cases.codes.every((_, row) => isRight(row))) return;
  throw new ParityError(
    "unsupported_format",
    `Nothing was deleted, because only plain UTF-8 CSV or JSON Lines can be cleaned, and ${path} ` +
      "is neither. Save the cases as one of those.",
    { path },
  );
}
