import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { loadPlan, loadSystems } from "../../../lib/runner/plan/plan.ts";
import { promptPatch } from "../../../lib/runner/screen/prompt_patch.ts";
import { folder } from "../../support.ts";
import { csv, questions } from "../support.ts";
import { gitApply } from "./support.ts";

const NEW = 'Say "yes": # always\n\n  --- indented\n$& the end';
const MODEL = "model: openai/gpt-5";
const block = (...lines) =>
  `systems:\n  large: { ${MODEL} }\n  small:\n${lines.map((line) => `    ${line}\n`).join("")}`;

/** Each is the end of a run file, and its other files. */
const LAYOUTS = {
  "a plain value with a comment": [block("prompt: old # why", MODEL)],
  "a block at the end of the file": [block(MODEL, "prompt: |", "  old", "  text").trimEnd()],
  "a folded block before a comment": [block("prompt: >-", "  old", "# more", MODEL)],
  "Windows line ends": [block("prompt: old", MODEL).replaceAll("\n", "\r\n")],
  "a flow map": [`systems: { large: { ${MODEL} }, small: { prompt: old, ${MODEL} } }`],
  "a default": [`${block(MODEL)}defaults: { prompt: old }\n`],
  "a default, in a flow map": [`systems: { small: { ${MODEL} } }\ndefaults: { prompt: old }\n`],
  "an alias": [`defaults: { prompt: &p old }\n${block(MODEL, "prompt: *p")}`],
  "an anchor": [`${block(MODEL, "prompt: &p old")}defaults: { prompt: *p }\n`],
  "an anchored system": [`systems:\n  small: &s { ${MODEL}, prompt: old }\n  large: *s\n`],
  "a file with spaces, a mark and no last line end": [
    block(MODEL, "prompt_file: my prompt é.md"),
    { "study/my prompt é.md": "\ufeffold" },
  ],
  "a file outside the folder": [block(MODEL, "prompt_file: ../p/a.md"), { "p/a.md": "old\n" }],
  "a file that the incumbent shares": [
    `${block(MODEL)}defaults: { prompt_file: a.md }\n`,
    { "study/a.md": "old\n" },
  ],
};

for (const [layout, [text, files]] of Object.entries(LAYOUTS)) {
  Deno.test(`a patch changes the candidate's prompt and nothing else: ${layout}`, async () => {
    await using place = await folder({
      "study/run.yaml": `# kept\ncases: cases.csv\n${text}`,
      "study/cases.csv": csv(questions(1)),
      ...files,
    });
    await new Deno.Command("git", { args: ["init", place.root] }).output();
    const runFile = place.path("study/run.yaml");
    const prompts = async () =>
      Object.fromEntries(
        (await loadSystems(await loadPlan(runFile))).map((s) => [s.name, s.prompt]),
      );
    const before = await prompts();
    const plan = await loadPlan(runFile);
    const [small] = await loadSystems(plan, ["small"]);
    const patch = await promptPatch(small, NEW, { plan, runFile });
    await gitApply({ file: await place.write("change.patch", patch.text), folder: patch.folder });
    deepStrictEqual(await prompts(), { ...before, small: NEW });
    ok(layout.includes("anchor") || (await place.read("study/run.yaml")).startsWith("# kept"));
  });
}

Deno.test("a prompt that no file holds gets a diff with no folder to apply it in", async () => {
  await using place = await folder({ "cases.csv": csv(questions(1)) });
  const systems = { small: { model: "openai/gpt-5", prompt: "old\n" } };
  const plan = await loadPlan({ cases: place.path("cases.csv"), systems });
  const patch = await promptPatch((await loadSystems(plan))[0], "new\n", { plan });
  equal(patch.folder, null);
  ok(patch.text.endsWith("@@\n-old\n+new\n"));
});
