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
