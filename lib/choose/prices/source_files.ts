import type { Syntax } from "./model_mentions.ts";

/** Others' code, build output and tools' own folders, for a codebase that does not ignore them. */
const SKIPPED_FOLDER = new RegExp(
  "^(node_modules|bower_components|vendor(ed)?|third[_-]?party|site-packages|\\.?venv|Pods|dist|" +
    "build|target|coverage|__pycache__|__snapshots__|\\.(git|hg|svn|next|nuxt|svelte-kit|yarn|" +
    "tox|terraform|gradle|idea|ipynb_checkpoints|\\w*cache))$",
);
const GENERATED = /\.(lock|lockb|sum|map|snap|min\.\w+)$|(-lock|shrinkwrap)\.(json|ya?ml)$/i;
const PROSE_OR_DATA =
  /\.(txt|rst|adoc|tex|po|css|svg|csv|tsv|jsonl|ndjson|log|diff|patch|pem|key)$/i;
/** Any other binary is told by its bytes. These are not worth opening. */
const BINARY = /\.(png|jpe?g|gif|webp|ico|pdf|mp[34]|woff2?|ttf|zip|gz|parquet|gguf|safetensors)$/i;
const MARKDOWN = /\.mdx?$/i;
const SETTINGS =
  /\.(ya?ml|ini|cfg|conf|properties|env|(ba|z)?sh|mdx?|prompty?)$|^\.env|^(Docker|Make|Proc)file/i;

/** Whether a folder of this name holds a codebase's own source. */
export function isSourceFolder(name: string): boolean {
  return !SKIPPED_FOLDER.test(name);
}

/** Whether a file of this name may hold code or settings. */
export function isSourceFile(name: string): boolean {
  return ![GENERATED, PROSE_OR_DATA, BINARY].some((pattern) => pattern.test(name));
}

/** How a file of this name writes its values. */
export function sourceSyntax(name: string): Syntax {
  if (SETTINGS.test(name)) return "settings";
  return /\.([cm]?[jt]sx?|go|vue|svelte)$/i.test(name) ? "code_with_backticks" : "code";
}

/** A file's code and settings, on their own lines: no notebook's outputs, no Markdown's prose. */
export function sourceText(name: string, text: string): string {
  if (MARKDOWN.test(name)) return text.match(/^---\r?\n.*?\n---/s)?.[0] ?? "";
  return name.endsWith(".ipynb") ? blanked(text, /^( +)"outputs": \[\r?\n.*?^\1\]/gms) : text;
}

/** The text with only the line breaks left of each match. */
export function blanked(text: string, pattern: RegExp): string {
  return text.replace(pattern, (match) => match.replace(/[^\n]+/g, "…"));
}
