import { ok } from "node:assert/strict";
import Papa from "papaparse";
import { csvLines } from "../../lib/formats/tables/to_csv.ts";
import { folder } from "../support.ts";

export { providerServer } from "./provider_server.ts";

/** One model for each wire format, with the settings that choose it. */
export const WIRE_MODELS = {
  responses: ["openai/gpt-test"],
  chat: ["openai/gpt-test", { api: "chat" }],
  anthropic: ["anthropic/claude-test"],
  google: ["google/gemini-test"],
  compatible: ["vllm/llama-test"],
};

/** Cases `c1`, `c2`, … that ask `question 1`, … and expect `yes`. */
export const questions = (length, more = () => ({})) =>
  Array.from({ length }, (_, i) => (
    { case_id: `c${i + 1}`, input: `question ${i + 1}`, expected: "yes", ...more(i + 1) }
  ));

export const questionOf = ({ text }) => Number(text.match(/question (\d+)/)?.[1]);

export function csv(rows) {
  const names = [...new Set(rows.flatMap(Object.keys))];
  return csvLines([names, ...rows.map((row) => names.map((name) => row[name]))]);
}

export const rowsIn = (path) =>
  Papa.parse(Deno.readTextFileSync(path), { header: true, skipEmptyLines: true }).data;

/** A folder with cases and a run file, which by default has one exact check and no backoff. */
export async function project(spec, cases = questions(1), files = {}) {
  const place = await folder({ "cases.csv": csv(cases), ...files });
  const rewrite = (changes) =>
    place.write(
      "run.yaml",
      JSON.stringify(
        {
          cases: "cases.csv",
          checks: { right: { type: "exact" } },
          ...spec,
          ...changes,
          retry: { backoff_seconds: 0, ...spec.retry },
        },
        null,
        1,
      ),
    );
  return {
    ...place,
    rewrite,
    file: await rewrite({}),
    /** The trial table, by case and then attempt. */
    trials: () =>
      rowsIn(place.path("out/run/trials.csv"))
        .sort((a, b) => a.case_id.localeCompare(b.case_id, "en", { numeric: true })),
  };
}

/** The text of every file under a folder. */
export function everythingIn(path) {
  return [...Deno.readDirSync(path)].map(({ name, isDirectory }) =>
    isDirectory ? everythingIn(`${path}/${name}`) : Deno.readTextFileSync(`${path}/${name}`)
  ).join("\n");
}

export function lacks(text, ...parts) {
  for (const part of parts) ok(!text.includes(part), `${part} is in: ${text.slice(0, 2000)}`);
}

/** One of the texts that a grader, judge or drafter was shown. */
export const shown = ({ text }, name) =>
  text.match(new RegExp(`<${name}-\\w{8}>\\n(.*?)\\n</${name}-\\w{8}>`, "s"))?.[1];
