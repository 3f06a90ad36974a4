const PLACEHOLDER = /\{\{\s*([\w.]+)\s*\}\}/g;

/** The columns that a template's `{{name}}` placeholders stand for. */
export function placeholders(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name]) => name);
}

/** The template with a case's values in place. A blank value leaves nothing. */
export function filled(
  template: string,
  fields: Readonly<Record<string, string>>,
  escape: (value: string) => string = (value) => value,
): string {
  return template.replace(
    PLACEHOLDER,
    (_, name) => Object.hasOwn(fields, name) ? escape(fields[name]) : "",
  );
}

/** The value that a text holds as JSON; `undefined` if it is not JSON. */
export function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Text as it is, and any other value as JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value) ?? "";
}
