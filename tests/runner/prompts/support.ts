import { project, providerServer, questionOf, questions, shown } from "../support.ts";

export const PROMPT = "Answer the customer.\nBe brief.\n";
export const FIX = `${PROMPT}Mind the fine print.\n`;

/** What the candidate answers. It fails every third question unless its prompt says otherwise. */
export function answer(prompt, n) {
  const isRight = n % 3 !== 0 || prompt.includes("fine print") ||
    prompt.includes(`#${n}#`);
  return [
    isRight ? "yes" : "no",
    prompt.includes("Be blunt") && n % 20 === 1 ? "fool" : "",
    prompt.includes("Reassure") && n % 3 === 0 ? "guaranteed" : "",
  ].join(" ").trim();
}

export const CHECKS = {
  right: { type: "contains" },
  polite: { type: "pattern", value: "fool", negate: true },
  careful: { type: "pattern", value: "guaranteed", negate: true, weight: 0, blocking: "promises" },
};

/** A project whose drafter proposes these prompts in turn. Each may be made from the lost cases. */
export async function study(proposals, { spec, cases = questions(120), files, reply } = {}) {
  const drafted = [];
  const server = providerServer((request) => {
    if (request.model === "drafter") {
      const lost = JSON.parse(shown(request, "lost_cases"));
      const number = shown(request, "already_proposed")?.split("\n").length ?? 0;
      const proposal = proposals[number];
      drafted.push(lost);
      const prompt = typeof proposal === "string" ? proposal : proposal(lost);
      return JSON.stringify({ change: `Change ${number}`, prompt });
    }
    if (request.model === "large") return "yes";
    const prompt = request.body.messages[0].content;
    const n = questionOf({ text: request.body.messages.at(-1).content });
    return reply?.(prompt, n) ?? answer(prompt, n);
  });
  const draft = (prompts) => ({ model: server.model("local/drafter"), prompts });
  const place = await project(
    {
      systems: {
        large: server.model("local/large", { price: { input: 10, output: 20 } }),
        small: server.model("local/small", { prompt_file: "prompt.md" }),
      },
      defaults: { max_output_tokens: 100 },
      checks: CHECKS,
      draft: draft(proposals.length),
      ...spec?.(server),
    },
    cases,
    { "prompt.md": PROMPT, ...files },
  );
  return {
    ...place,
    server,
    drafted,
    setPrompts: (prompts, more) => place.rewrite({ draft: draft(prompts), ...more }),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await place[Symbol.asyncDispose]();
    },
  };
}

/** Applies a patch with git, which must accept it. */
export async function gitApply({ file, folder }) {
  const args = ["-C", folder, "apply", file];
  const { success, stderr } = await new Deno.Command("git", { args }).output();
  if (!success) throw new Error(new TextDecoder().decode(stderr) + await Deno.readTextFile(file));
}
