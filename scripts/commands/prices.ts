import { USAGE_COLUMN } from "../../lib/models/usage_fields.ts";
import { scanPrices } from "../../lib/choose/prices/price_scan.ts";
import { ParityError } from "../../lib/core/error.ts";
import { option } from "../../lib/core/notice.ts";
import { SCORE_COLUMNS } from "../../lib/trials/schema/needed_columns.ts";
import { wordPriceScan } from "../../lib/views/prices/words.ts";
import { CHOICE_OUTPUT_FLAGS, deliver } from "../cli/choose_output.ts";
import { defineCommand } from "../cli/command.ts";
import { list, number, text } from "../cli/flags.ts";
import { PRICE_TABLE_FLAGS, pricesFor } from "../cli/price_flags.ts";
import { READ_FLAGS, readTrialFiles } from "../cli/trial_flags.ts";

export default defineCommand({
  usage: "prices [FILE...]",
  about: "The quick scan: lists the models that would cost less at the same volume, with quality " +
    "unverified. The volume is the incumbent's trials, or the token counts that you give. " +
    "With --source, it does so for each model that a codebase names. It calls no model and uses " +
    "no network.",
  examples: [
    "parity prices --model gpt-5 --input-tokens 2000 --output-tokens 300 --calls 100000",
    "parity prices trials.csv --incumbent large --provider openai,anthropic",
    "parity prices --source .",
  ],
  arguments: [0, Infinity],
  flags: {
    source: text("DIR", "Find the models that this codebase names, with file and line"),
    model: text("NAME", "The model in use (default: the trials' model_used, or their system)"),
    incumbent: text("NAME", "The system in use, where the trials have several"),
    inputTokens: number("N", "For each call, cached ones included (default 1000)"),
    cachedTokens: number("N", "Those of them read from the prompt cache (default 0)"),
    outputTokens: number("N", "For each call, reasoning included (default 300)"),
    calls: number("N", "Scale the volume to this many calls (default 1000, or the trials')"),
    provider: list("NAME", "List these providers' models (default: the makers, without resellers)"),
    ...PRICE_TABLE_FLAGS,
    ...READ_FLAGS,
    ...CHOICE_OUTPUT_FLAGS,
  },
  async run(args, flags) {
    const { prices, files } = await pricesFor(args, flags);
    if (flags.source !== undefined) {
      if (files.length > 0 || (flags.model ?? flags.incumbent) !== undefined) {
        throw new ParityError(
          "conflicting_options",
          `${option("source")} finds the models itself. Drop it, or drop the files, ` +
            `${option("model")} and ${option("incumbent")}.`,
        );
      }
      const { scanSource } = await import("../../lib/formats/source/scan_source.ts");
      const found = await scanSource(flags.source, { ...flags, prices });
      return await deliver(found, wordPriceScan, flags, []);
    }
    const columns = [...SCORE_COLUMNS, "model_used", USAGE_COLUMN];
    const trials = files.length > 0 ? await readTrialFiles(files, flags, columns) : undefined;
    await deliver(scanPrices({ ...flags, prices, trials }), wordPriceScan, flags, files);
  },
});
