/** The figures of stages, of labels on differences only, and of corrected panels. */

import { join } from "node:path";
import { integer, percent } from "../../lib/core/format.ts";
import { readFrame } from "../../lib/formats/read_file.ts";
import { readTrials } from "../../lib/formats/read_trials.ts";
import { readVerdicts } from "../../lib/formats/read_verdicts.ts";
import { mean } from "../../lib/stats/descriptive.ts";
import { textRows } from "../../lib/table/frame.ts";
import { columnName } from "../../lib/table/header.ts";
import { markdownTable } from "../measured_page.ts";
import { bar, tenths, whole, worstAgainstBar } from "./bars.ts";
import { coverageOnResamples, type RealCoverage } from "./corrected_verdicts.ts";
import { labelledRates, labelledStudies, labelShare } from "./labels.ts";
import { FAMILY_SIZES, SHAPES } from "./shapes.ts";
import { shapeRates, sharesOnResamples, type StudyRates } from "./stages.ts";

const FALSE_PROMOTION_BAR = 0.06;

/** Every shape in four stages, against one. */
export function stages(): string {
  const found = Object.keys(SHAPES).map((shape) => {
    const rates = (delta: number, stages: number, sizes = "equal", runs = 8000): StudyRates =>
      shapeRates(shape, { delta, stages, sizes, runs });
    const [one, four] = [1, 4].map((stages) => rates(0, stages));
    const worse = Object.keys(FAMILY_SIZES).map((sizes) =>
      rates(-0.05, 4, sizes, sizes === "sizes 1 to 16" ? 3000 : 6000)
    );
    const used = [four, worse[0], rates(-0.15, 4, "equal", 500)].map(({ cases }) =>
      cases / one.cases
    );
    return { shape, one, four, used, worse: worse.map(({ promoted }) => promoted) };
  });
  const loss = Math.max(...found.map(({ one, four }) => one.promoted - four.promoted));
  return [
    markdownTable(
      [
        "Four stages",
        "Worst false promotion, %",
        "Power, %",
        "in one stage",
        "Cases run: equal",
        "5 points worse",
        "15 points worse",
      ],
      found.map(({ shape, one, four, used, worse }) => [
        shape,
        tenths(Math.max(...worse)),
        tenths(four.promoted),
        tenths(one.promoted),
        ...used.map((share) => share.toFixed(2)),
      ]),
    ),
    worstAgainstBar("stages", found.flatMap(({ worse }) => worse), "cells", FALSE_PROMOTION_BAR) +
    ` Stages lose at most ${tenths(Math.max(0, loss))} points of power: the bar of 2 is ` +
    `${bar("the power of stages", loss <= 0.02)}.`,
  ].join("\n\n");
}

/** What stages save on real systems. */
export async function realStages(root: string): Promise<string> {
  const trials = await readTrials(join(root, "swebench-bash-only", "trials.csv"), {
    column: { request_type: "family" },
  });
  const shares = sharesOnResamples(trials, 200);
  return `Over the ${shares.length} pairs of \`swebench-bash-only\`, each with the cheaper system as ` +
    `the candidate and its cases resampled, four stages run ${mean(shares).toFixed(2)} of one ` +
    `stage's cases on average: the bar of 0.45 is ${
      bar("stages on real results", mean(shares) <= 0.45)
    }.`;
}

/** Studies that people score. */
export function labels(): string {
  const [equal, worse] = [0, -0.05].map((delta) =>
    Object.entries(labelledStudies(delta)).map(([name, study]) => (
      {
        name,
        ...labelledRates(study, { runs: delta === 0 ? 400 : 3000, seed: `${name} ${delta}` }),
      }
    ))
  );
  return [
    markdownTable(
      [
        "Four stages, with no key",
        "Promoted if a margin worse, %",
        "If equal, %",
        "Cases run",
        "Cases labelled",
      ],
      equal.map(({ name, promoted, cases, labelledCases }, i) => [
        name,
        tenths(worse[i].promoted),
        whole(promoted),
        integer(cases),
        integer(labelledCases),
      ]),
    ),
    worstAgainstBar("labels", worse.map(({ promoted }) => promoted), "cells", FALSE_PROMOTION_BAR),
  ].join("\n\n");
}

/** The labels that real answers take, with their key as the reviewer. */
export async function realLabels(root: string): Promise<string> {
  const schema = { noun: "answer", required: [], columns: {} };
  const answers = textRows(
    (await readFrame([join(root, "mmlu-pro", "answers.csv")], schema)).frame,
  );
  const [pro, flash, llama] = [
    "gemini-1.5-pro-002",
    "gemini-1.5-flash-002",
    "Meta-Llama-3_1-70B-Instruct",
  ];
  const rows = ([[pro, flash, 0.3], [flash, llama, 0.4]] as const).map(
    ([incumbent, candidate, most]) => {
      const systems = { incumbent: columnName(incumbent), candidate: columnName(candidate) };
      const { fixed, labelledCases } = labelShare(answers, systems, 1000);
      const share = labelledCases / fixed;
      return [
        `${incumbent} against ${candidate}`,
        integer(fixed),
        integer(labelledCases),
        share.toFixed(2),
        `${most.toFixed(2)}: ${bar(`labels for ${candidate}`, share <= most)}`,
      ];
    },
  );
  return markdownTable(
    ["`mmlu-pro`", "One stage, all labelled", "Cases labelled", "Share", "Bar"],
    rows,
  );
}

/** The corrected interval on real judges. */
export async function realVerdicts(root: string): Promise<string> {
  const found: RealCoverage[] = [];
  for (
    const file of ["llmbar/verdicts.csv", "llmbar/mtbench_verdicts.csv", "pandalm/verdicts.csv"]
  ) {
    found.push(...coverageOnResamples(await readVerdicts(join(root, file)), 4000));
  }
  const coverage = Math.min(...found.map((row) => row.coverage));
  const widest = Math.max(...found.map((row) => row.widest));
  const usual = found.map((row) => row.usualWidth);
  return `On the ${
    found.length / 2
  } real judges of LLMBar, MT-Bench and PandaLM, with 30 or 100 of 400 ` +
    `resampled cases labelled, the interval covers at least ${
      percent(coverage, 1)
    } of the time, and is ` +
    `on average ${Math.min(...usual).toFixed(2)} to ${
      Math.max(...usual).toFixed(2)
    } as wide as the labels' own. ` +
    `The bars of 89%, and never wider, are ${
      bar("real verdicts", coverage >= 0.89 && widest <= 1)
    }.`;
}
