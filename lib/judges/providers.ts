import { labelsOf } from "../trials/frame.ts";
import type { Judging } from "./judging.ts";
import { requireName } from "./require_name.ts";

/** The providers that a model's name gives away. The earliest match in the name counts. */
const MAKERS: Record<string, RegExp> = {
  openai: /(?<![a-z])(openai|chatgpt|gpt[-_ ]?(\d|oss)|o[134](-mini|-pro|$))/,
  anthropic: /(?<![a-z])(anthropic|claude|sonnet|opus|haiku)/,
  google: /(?<![a-z])(google|gemini|gemma|palm)/,
  meta: /(?<![a-z])llama/,
  mistral: /(?<![a-z])(mistral|mixtral|codestral)/,
  cohere: /(?<![a-z])(cohere|command-[ar])/,
  deepseek: /(?<![a-z])deepseek/,
  alibaba: /(?<![a-z])qwen/,
  xai: /(?<![a-z])grok/,
};

/** The maker of a model, from the last part of its name: a host such as `openai/` makes nothing. */
export function providerInName(name: string): string | null {
  const model = name.toLowerCase().split("/").at(-1)!;
  if (/cerebras/.test(model)) return "cerebras";
  const found = Object.entries(MAKERS)
    .map(([provider, pattern]) => ({ provider, at: model.search(pattern) }))
    .filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at);
  return found[0]?.provider ?? null;
}

/** A judge's or a system's provider, and how it is known. */
export interface ProviderRow {
  name: string;
  provider: string | null;
  source: "option" | "column" | "name" | null;
}

/** The provider of each judge and system: as the user says, else from a column, else by its name. */
export function providersOf(
  { frame, judges, pairs, pairOfRow, signs }: Judging,
  given: Readonly<Record<string, string>> = {},
): Map<string, ProviderRow> {
  const names = [...new Set([...judges, ...pairs.flatMap((p) => [p.incumbent, p.candidate])])];
  const rows = new Map(names.map((name): [string, ProviderRow] => {
    const provider = providerInName(name);
    return [name, { name, provider, source: provider === null ? null : "name" }];
  }));
  const set = (name: string, provider: unknown, source: ProviderRow["source"]): void =>
    void rows.set(name, { name, provider: `${provider}`.toLowerCase(), source });

  const side = (row: number, sign: number): string =>
    pairs[pairOfRow.codes[row]][signs[row] === sign ? "candidate" : "incumbent"];
  const owners: Record<string, (row: number) => string> = {
    judge_provider: (row) => `${labelsOf(frame, "judge")!.at(row)}`,
    provider_a: (row) => side(row, -1),
    provider_b: (row) => side(row, 1),
  };
  for (const [name, ownerOf] of Object.entries(owners)) {
    const column = labelsOf(frame, name);
    column?.codes.forEach((code, row) => {
      if (code !== 0 && rows.get(ownerOf(row))!.source !== "column") {
        set(ownerOf(row), column.values[code], "column");
      }
    });
  }
  for (const [name, provider] of Object.entries(given)) {
    set(requireName(names, name, "--provider", "name"), provider, "option");
  }
  return rows;
}
