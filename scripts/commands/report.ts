import { analyse } from "../../lib/analysis/analyse.ts";
import { EVIDENCE_COLUMNS, pairedCases } from "../../lib/analysis/cases/paired_cases.ts";
import { PATTERN_COLUMNS } from "../../lib/analysis/patterns/loss_patterns.ts";
import { ParityError } from "../../lib/core/error.ts";
import { warningsFor } from "../../lib/core/notice.ts";
import { toCsv } from "../../lib/formats/tables/to_csv.ts";
import { writeWhole } from "../../lib/io/files.ts";
import { runFacts } from "../../lib/results/run_facts.ts";
import { COST_COLUMNS, SCORE_COLUMNS } from "../../lib/trials/schema/needed_columns.ts";
import { reportData } from "../../lib/views/html/report.ts";
import { answerWording } from "../../lib/views/wording.ts";
import {
  blockingColumns,
  COST_FLAGS,
  LOSS_FLAGS,
  PAIR_FLAGS,
  SIZE_FLAGS,
  TRAFFIC_FLAGS,
  VARIANCE_FLAGS,
} from "../cli/analysis_flags.ts";
import { defineCommand } from "../cli/command.ts";
import { text } from "../cli/flags.ts";
import { printJson, printWording, warn } from "../cli/output.ts";
import { PRICE_FLAGS, readPricedTrials } from "../cli/price_flags.ts";
import { afterReport, WITHOUT_FILES } from "../cli/report_next.ts";
import { requireReplaceable, writeReport } from "../cli/write_report.ts";

export default defineCommand({
  usage: "report FILE...",
  about:
    "Writes the answer, the cases that were lost, the cost and the noise as one page that needs " +
    "no network. It holds no private text unless you ask for it.",
  examples: ["parity report old.csv new.csv --out report.html"],
  arguments: [0, Infinity],
  flags: {
    out: text(
      "FILE",
      "The page (default parity-report.html); .json for its data, .csv for every case",
    ),
    title: text("TEXT", "The report's title"),
    ...LOSS_FLAGS,
    ...TRAFFIC_FLAGS,
    ...PAIR_FLAGS,
    ...COST_FLAGS,
    ...PRICE_FLAGS,
    ...VARIANCE_FLAGS,
    ...SIZE_FLAGS,
  },
  async run(files, flags) {
    if (files.length === 0) throw new ParityError("usage", WITHOUT_FILES);
    const { out = "parity-report.html", evidence, json } = flags;
    const columns = [
      ...SCORE_COLUMNS,
      ...COST_COLUMNS,

      "latency_ms",
      "timestamp",
      ...PATTERN_COLUMNS,
      ...blockingColumns(flags),
      ...evidence ? EVIDENCE_COLUMNS : [],
    ];
    const { trials } = await readPricedTrials(files, flags, columns);
    const run = runFacts(trials, flags); // first, so that it shares the comparison's scoring
    const results = analyse(trials, flags);
    const data = reportData(results, flags, run);
    new Set(data.results.flatMap((result) => warningsFor(result, "terminal"))).forEach(warn);

    if (/\.csv$/i.test(out)) {
      await requireReplaceable(out, (text) => text.startsWith("case_id,name,family,incumbent,"));
      await writeWhole(out, toCsv(pairedCases(trials, flags).rows));
    } else await writeReport(out, data, files);

    if (json) return printJson({ ...data, report: out });
    printWording({ ...answerWording(data.answer), commands: afterReport(results, files, flags) });
    console.log(`\nWrote ${out}`);
  },
});
