import { html as escapingTemplate, raw as unescaped } from "hono/html";

/** Markup that is safe to put in a page. */
export interface Html {
  readonly isEscaped: true;
  toString(): string;
}

/** A template that escapes every value, except markup made by `html` or `raw`. */
export const html = escapingTemplate as (
  strings: TemplateStringsArray,
  ...values: unknown[]
) => Html;

/** Markup of the kit's own making. Never pass a user's text. */
export const raw = unescaped as (markup: string) => Html;

/** Text as a URL that needs no network. */
export function dataUrl(type: string, text: string): string {
  return `data:${type};base64,${new TextEncoder().encode(text).toBase64()}`;
}
