import { readRequests } from "../../lib/formats/read_requests.ts";
import { promptCache } from "../../lib/choose/prompt_cache/prompt_cache.ts";
import { wordPromptCache } from "../../lib/views/prompt_cache/words.ts";
import { CHOICE_OUTPUT_FLAGS, deliver } from "../cli/choose_output.ts";
import { defineCommand } from "../cli/command.ts";
import { list, number, text } from "../cli/flags.ts";
import { PRICE_TABLE_FLAGS, pricesFor } from "../cli/price_flags.ts";
import { READ_FLAGS } from "../cli/trial_flags.ts";

export default defineCommand({
  usage: "prompt-cache LOG...",
  about: "Replays a request log through each model's prompt cache, and finds the cheapest " +
    "configuration, no caching included. Each request needs a timestamp, and a prompt, " +
    "messages or hash_ids.",
  examples: ["parity prompt-cache requests.jsonl --model claude-sonnet-4-5,gpt-5"],
  arguments: [1, Infinity],
  flags: {
    model: list("NAME", "The models to try (default: your price file's, or a few well-known ones)"),
    blockTokens: number("N", "Tokens in each block of hash_ids (default 512)"),
    timeUnit: text(
      "UNIT",
      "s, ms, us or ns, for times that count from the log's start (default ms)",
    ),
    column: READ_FLAGS.column,
    decimal: READ_FLAGS.decimal,
    ...PRICE_TABLE_FLAGS,
    ...CHOICE_OUTPUT_FLAGS,
  },
  async run(args, flags) {
    const { prices, files } = await pricesFor(args, flags);
    const log = await readRequests(files, flags);
    await deliver(promptCache(log, { prices, models: flags.model }), wordPromptCache, flags, files);
  },
});
