import { fileURLToPath } from "node:url";

/** A Markdown table. Every column but the first lines up on the right. */
export function markdownTable(
  header: readonly string[],
  rows: readonly (readonly string[])[],
): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [line(header), line(header.map((_, i) => i === 0 ? "---" : "--:")), ...rows.map(line)]
    .join("\n");
}

/** Prints measured figures and, if asked, puts them between their markers in a page under docs/. */
export async function publish(
  page: string,
  name: string,
  text: string,
  { write }: { write: boolean },
): Promise<void> {
  console.log(`\n## ${name}\n\n${text}`);
  if (!write) return;
  const path = fileURLToPath(new URL(`../docs/${page}`, import.meta.url));
  const marked = new RegExp(`(<!-- measured: ${name} -->).*?(<!-- end -->)`, "s");
  const before = await Deno.readTextFile(path);
  if (!marked.test(before)) throw new Error(`docs/${page} has no place marked for ${name}.`);
  await Deno.writeTextFile(
    path,
    before.replace(marked, (_, start, end) => `${start}\n\n${text}\n\n${end}`),
  );
}
