import { Tokenizer, TokenParser } from "@streamparser/json";
import { ParityError } from "../../core/error.ts";
import { LIMITS } from "../../core/limits.ts";
import { requireShortRecord } from "../bytes/text_chunks.ts";
import { notFiniteQuoter, numberAsTyped, type TextParser } from "./lines.ts";

/** What to do with the parts of JSON text as they are completed. */
export interface JsonHandlers {
  /**
   * An item of a list near the top, such as `samples` or `results.results`; a list at the very top
   * has the path "". Return true to have it forgotten, which keeps memory small.
   */
  item(value: unknown, path: string, root: unknown): boolean;
  /** A whole value, less the items that were forgotten. Text may hold several. */
  whole(value: unknown): void;
  /** How many levels down `item` is still called. The default is 3. */
  deepestList?: number;
}

const DEEPEST_LIST = 3;

/** Parses JSON of any size a piece at a time. */
export function jsonStreamParser(path: string, handlers: JsonHandlers): TextParser {
  const { deepestList = DEEPEST_LIST } = handlers;
  const tokenizer = new TypedTokenizer({ separator: "" });
  const parser = new TokenParser({ separator: "" });
  const quoted = notFiniteQuoter();
  /** Where the bytes being parsed start, the latest token, and how much is kept in memory. */
  let line = 1;
  let start = 0;
  let offset = 0;
  let forgottenTo = 0;
  let bytes = new Uint8Array();
  const lineAt = (at: number): number => {
    let found = line;
    for (let i = bytes.indexOf(10); i >= 0 && i < at - start; i = bytes.indexOf(10, i + 1)) found++;
    return found;
  };

  tokenizer.onToken = (token) => {
    offset = token.offset;
    parser.write(token);
  };
  parser.onValue = ({ value, parent, stack }) => {
    if (stack.length > LIMITS.nesting + DEEPEST_LIST) {
      throw new ParityError(
        "over_limit",
        `${path}, line ${lineAt(offset)}: fields are nested over ${LIMITS.nesting} deep, ` +
          "which is the limit.",
        { path },
      );
    }
    if (stack.length === 0) {
      forgottenTo = offset;
      return handlers.whole(value);
    }
    if (stack.length > deepestList || !Array.isArray(parent)) return;
    const keys = stack.slice(1).map(({ key }) => key).join(".");
    if (!handlers.item(value, keys, stack[1]?.value)) return;
    parent.pop();
    forgottenTo = offset;
  };

  const guarded = (step: () => void): void => {
    try {
      step();
    } catch (cause) {
      if (cause instanceof ParityError) throw cause;
      throw new ParityError(
        "malformed_file",
        `${path}, near line ${lineAt(offset + 1)}: this is not valid JSON, or it is cut off. ` +
          "Look for a comma too many or too few, a comment, or text without double quotes.",
        { path, cause },
      );
    }
  };
  const write = (text: string): void => {
    [line, start] = [lineAt(Infinity), start + bytes.length];
    bytes = new TextEncoder().encode(text);
    guarded(() => tokenizer.write(bytes));
    requireShortRecord({ length: start - forgottenTo }, path, line);
  };
  return {
    write: (chunk) => write(quoted(chunk)),
    end() {
      write(quoted("\n"));
      guarded(() => {
        if (!tokenizer.isEnded) tokenizer.end();
        if (!parser.isEnded) parser.end();
      });
    },
  };
}

class TypedTokenizer extends Tokenizer {
  protected override parseNumber(source: string): number {
    return numberAsTyped(source) as number;
  }
}
