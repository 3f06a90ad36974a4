import { acceptedTaskCost } from "../../lib/analysis/cost/accepted_task_cost.ts";
import { COST_COLUMNS, SCORE_COLUMNS } from "../../lib/trials/schema/needed_columns.ts";
import { wordCost } from "../../lib/views/cost/words.ts";
import { pricesUsedTables } from "../../lib/views/prices/prices_used.ts";
import type { Wording } from "../../lib/views/wording.ts";
import { COST_FLAGS, PAIR_FLAGS, TRAFFIC_FLAGS } from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import { print } from "../cli/output.ts";
import { PRICE_FLAGS, readPricedTrials } from "../cli/price_flags.ts";

export default defineCommand({
  usage: "cost FILE...",
  about:
    "What does an accepted task cost? All spend, failures, retries and review included, over " +
    "the accepted tasks, by bank and system, with the paired ratio. Unknown cost stays unknown.",
  examples: [
    "parity cost trials.csv --incumbent large --candidate small --review-rate 40",
    "parity cost trials.csv --prices my-prices.yaml",
  ],
  arguments: [1, Infinity],
  flags: { ...COST_FLAGS, ...TRAFFIC_FLAGS, ...PRICE_FLAGS, ...PAIR_FLAGS },
  async run(files, flags) {
    const columns = [...SCORE_COLUMNS, ...COST_COLUMNS, "latency_ms"];
    const { trials, uses } = await readPricedTrials(files, flags, columns);
    const result = { ...acceptedTaskCost(trials, flags), prices: uses };
    const word = (): Wording => {
      const wording = wordCost(result);
      return { ...wording, tables: [...wording.tables, ...pricesUsedTables(uses ?? [])] };
    };
    print(result, word, flags);
  },
});
