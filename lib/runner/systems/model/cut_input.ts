import type { Reply } from "../../calls/call.ts";
import type { Chat, Message } from "../../plan/chat.ts";

/** A word, three digits, or four characters of a script that is written without spaces. */
const PIECE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,4}|[\p{L}\p{M}]{1,24}|\p{N}{1,3}/gu;
/** Most tokenisers need a token or more for a piece. Those that join words need somewhat fewer. */
const LEAST_TOKENS_PER_PIECE = 0.6;
/** Context windows are multiples of this. */
const WINDOW_STEP = 512;
const PADDING = "1 2 3 4 5 6 7 8 ";

const CUT = "the server cut the input to fit its context window, which scores 0 as truncated";
const UNDERCOUNTED = "the server counted too few tokens for the input, so it dropped a part or " +
  "did not count its cache";

/**
 * Marks the reply to an input that the server cut without saying so, going by its token count.
 *
 * `recount` gives the server's count for another input, where asking costs nothing. That settles a
 * doubt with any tokeniser: words that are added at the start raise the count, unless the start is
 * not read. Without it, an input was cut if its count is both a window's size and lower than any
 * tokeniser's. A count that is only low may leave out a cache, and is noted.
 */
export async function checkInputCount(
  reply: Reply,
  chat: Chat,
  recount?: (chat: Chat) => Promise<number | null | undefined>,
): Promise<Reply> {
  const counted = reply.usage?.inputTokens;
  if (!counted) return reply;
  const pieces = countPieces(chat.messages);
  const noted = (note: string): Reply => ({ ...reply, notes: [...reply.notes ?? [], note] });
  const cut: Reply = { ...noted(CUT), status: "truncated", turn: undefined };
  const least = pieces * LEAST_TOKENS_PER_PIECE;
  if (counted < least && isWindowSize(counted) && !reply.usage?.cachedTokens) return cut;
  if (recount && (isWindowSize(counted) || counted < pieces)) {
    return await recount(padded(chat)) === counted ? cut : reply;
  }
  return counted < least && least > WINDOW_STEP ? noted(UNDERCOUNTED) : reply;
}

/** Ollama cuts to the window, to one token less, or to half of it and two tokens. */
function isWindowSize(tokens: number): boolean {
  return tokens >= WINDOW_STEP - 1 && (tokens + 1) % WINDOW_STEP <= 4;
}

function countPieces(messages: readonly Message[]): number {
  const texts = messages.flatMap(({ content }) =>
    typeof content === "string" ? content : content.flatMap((part) => {
      if (part.type === "tool-result" && part.output.type === "text") return part.output.value;
      return part.type === "text" ? part.text : [];
    })
  );
  return texts.join(" ").match(PIECE)?.length ?? 0;
}

/**
 * With a few more words in the first user message, which a server that drops messages drops first.
 */
function padded(chat: Chat): Chat {
  const first = chat.messages.find((message) => message.role === "user");
  const more: Message = {
    role: "user",
    content: [{ type: "text", text: PADDING }, ...first?.content ?? []],
  };
  const messages = first
    ? chat.messages.map((message) => message === first ? more : message)
    : [more, ...chat.messages];
  return { ...chat, messages };
}
