import { basename } from "node:path";
import { listOf } from "../../core/error.ts";
import { textChunks } from "../../formats/bytes/text_chunks.ts";
import { readText } from "../../io/files.ts";
import { embeddedReport } from "../../results/report.ts";
import type { CaseFrame } from "../../trials/check/case_frame.ts";
import { parseTranscript } from "../../trials/transcript.ts";

/** A shorter passage could be anybody's, and a longer one tells no more. */
const SHORTEST_PASSAGE = 16;
const LONGEST_PASSAGE = 80;
/** What CSV, JSON or HTML may write in another way. */
const ESCAPED = /\\u[\da-f]{4}|\\.|["'<>&\r\n\t]/i;

/** The files that still hold text of the deleted cases, each with the reason to think so. */
export async function findLeftovers(
  cases: CaseFrame,
  deleted: ReadonlySet<string>,
  { casesFile, files }: { casesFile: string; files: readonly string[] },
): Promise<Map<string, string>> {
  const rows = Array.from({ length: cases.length }, (_, row) => (
    { id: `${cases.cases.at(row)}`, input: `${cases.columns.get("input")?.at(row) ?? ""}` }
  )).filter(({ input }) => input !== "");
  const inputs = new Set(rows.filter(({ id }) => deleted.has(id)).map(({ input }) => input));
  const others = rows.filter(({ id }) => !deleted.has(id));
  const scriptsOf = (isDeleted: boolean): string[] =>
    ["turns", "goal"].flatMap((name) =>
      Array.from(cases.columns.get(name) ?? [], (cell) => `${cell ?? ""}`)
        .filter((_, row) => deleted.has(`${cases.cases.at(row)}`) === isDeleted)
    );
  const kept = [...others.map(({ input }) => input), ...scriptsOf(false)].join("\n");
  const passages = ownPassages([...inputs, ...scriptsOf(true)], kept);
  const left = new Map<string, string>();
  for (const path of files) {
    const why = await leftoverIn(path, { ids: [...deleted], passages });
    if (why) left.set(path, why);
  }
  const twins = others.filter(({ input }) => inputs.has(input)).map(({ id }) => id);
  if (twins.length > 0) left.set(casesFile, `the same input is in ${listOf(twins, 3)}`);
  return left;
}

/**
 * For each of these inputs, the longest passage of the user's that reads the same in any kind of
 * file, and that is not also in `others`.
 */
function ownPassages(inputs: readonly string[], others: string): string[] {
  return inputs.flatMap((input) =>
    userWords(input).join("\n").split(ESCAPED).map((piece) => piece.trim())
      .filter(({ length }) => length >= SHORTEST_PASSAGE)
      .sort((a, b) => b.length - a.length)
      .map((piece) => piece.slice(-LONGEST_PASSAGE))
      .find((piece) => !others.includes(piece)) ?? []
  );
}

/** What the user says in an input, a turn each. */
export function userWords(input: string): string[] {
  const turns = parseTranscript(input)?.filter(({ role }) => role === "user");
  return turns?.map(({ content }) => content) ?? [input];
}

/** Why a file still holds the text of these cases; `undefined` if nothing shows that it does. */
async function leftoverIn(
  path: string,
  { ids, passages }: { ids: readonly string[]; passages: readonly string[] },
): Promise<string | undefined> {
  const report = /\.html?$/i.test(path) ? embeddedReport(await readText(path)) : undefined;
  const evidence = JSON.stringify(
    report?.results.filter((result) => Object(result).settings?.evidence) ?? [],
  );
  if (ids.some((id) => evidence.includes(JSON.stringify(id)))) {
    return "a report with evidence: remove it, or write it again";
  }
  const proposals = basename(path) === "prompts.json" ? await readText(path) : "";
  if (ids.some((id) => proposals.includes(JSON.stringify(id)))) {
    return "prompts that were drafted from it, which the journal and any patch also hold";
  }
  if (passages.length === 0) return undefined;
  let text = "";
  for (const chunk of textChunks(path)) {
    text = text.slice(-LONGEST_PASSAGE) + chunk;
    if (passages.some((passage) => text.includes(passage))) return "it quotes a deleted input";
  }
}
