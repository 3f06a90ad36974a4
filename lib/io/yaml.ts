import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  stringify,
} from "yaml";
import type { z } from "zod";
import { checked, type KeyPath } from "../core/checked.ts";
import { ParityError } from "../core/error.ts";
import { LIMITS } from "../core/limits.ts";
import { readText, statIfExists } from "./files.ts";

const LARGEST_FILE = 2 ** 20;

/** Reads a YAML (or JSON) file and checks it. An error names the line and the key. */
export async function readYaml<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  if (((await statIfExists(path))?.size ?? 0) > LARGEST_FILE) {
    throw new ParityError(
      "invalid_settings",
      `${path} is over 1 MB, which is the limit for a YAML file.`,
      { path },
    );
  }
  return parseYaml(await readText(path), schema, path);
}

/** The same for text; `name` is for messages. */
export function parseYaml<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  name: string,
): z.output<Schema> {
  const lineCounter = new LineCounter();
  // YAML 1.2 counts a lone CR as a line break, and the parser does not.
  const source = text.replace(/\r(?!\n)/g, "\n");
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${name}, line ${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) {
    throw new ParityError(
      "invalid_settings",
      `${at(error.pos[0])}: this is not valid YAML. ${error.message}.`,
    );
  }

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: LIMITS.yamlAliases });
  } catch (cause) {
    throw new ParityError(
      "invalid_settings",
      `${name}: an alias has no anchor, or aliases expand past the limit of ` +
        `${LIMITS.yamlAliases}. Write the values out.`,
      { name, cause },
    );
  }
  return checked(value ?? {}, schema, (path) => at(keyOffset(document, path)));
}

/** A value as YAML on one line, quoted where it must be, to write into a template. */
export function yamlValue(value: unknown): string {
  return stringify([value], { collectionStyle: "flow", lineWidth: 0, defaultKeyType: "PLAIN" })
    .trim().slice(1, -1).trim();
}

/** Where the key stands or, if it is absent, the nearest key above it. */
function keyOffset(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset: number = 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    const marker = isSeq(node) ? node.items[step as number] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}
