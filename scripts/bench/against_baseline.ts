import { join } from "node:path";
import { markdownTable } from "../measured_page.ts";
import { frozenStudy } from "./frozen.ts";
import { type Shape, writeStudy } from "./inputs.ts";
import { median, parity, python, seconds, timeProcess, type Usage } from "./timing.ts";

const ROUNDS = 5;

/** The most that a report or a gate may take of pandas' time. */
const PAGE_TARGET = 0.5;

/** Each synthetic input, and the most that `compare` may take of Polars' time. */
const SHAPES: [name: string, shape: Shape, target: number | null][] = [
  ["720 rows", { rows: 720, seed: 1 }, 1],
  ["100,000 rows", { rows: 1e5, seed: 2 }, null],
  ["100,000 with 2 KB of text", { rows: 1e5, text: 1000, seed: 3 }, null],
  ["A million rows", { rows: 1e6, seed: 4 }, 1.3],
  ["A million, shuffled", { rows: 1e6, isShuffled: true, seed: 6 }, 2],
  ["A million, 500,000 cases", { rows: 1e6, design: [1, 1], seed: 7 }, 1.3],
  ["A million, 50 systems", { rows: 1e6, systems: 50, design: [1, 2], seed: 8 }, 1.3],
  ["A million, 200 banks", { rows: 1e6, banks: 200, seed: 9 }, 1.3],
];

/** Public results under PARITY_REAL_DATA, each with its incumbent and candidate. */
const REAL: [name: string, path: string, systems: [string, string]][] = [
  ["SWE-bench, 12,000 rows", "swebench-bash-only/trials.csv", [
    "claude-opus-4-5-20251101",
    "gemini-3-pro-preview-20251118",
  ]],
  ["RouteLLM's MMLU, 28,084 rows", "routellm/mmlu.csv", ["gpt-4-1106-preview", "mixtral-8x7b"]],
];

interface Input {
  name: string;
  trials: string;
  systems: [incumbent: string, candidate: string];
  target: number | null;
  /** Puts the study in `folder` back to before its opening. Public results have no study. */
  close?(): Promise<void>;
}

/** Whole processes, each command in turn with the baselines, as ratios of median times. */
export async function againstBaseline(folder: string, only = ""): Promise<string> {
  const rows = [];
  for (const [name, shape, target] of SHAPES.filter(([name]) => name.includes(only))) {
    const trials = await writeStudy(folder, shape);
    const close = await frozenStudy(folder);
    const systems: Input["systems"] = ["incumbent", "candidate"];
    rows.push(await measure(folder, { name, trials, systems, target, close }));
  }
  const root = Deno.env.get("PARITY_REAL_DATA");
  for (const [name, path, systems] of root ? REAL.filter(([name]) => name.includes(only)) : []) {
    rows.push(await measure(folder, { name, trials: join(root!, path), systems, target: null }));
  }
  return markdownTable([
    "Input",
    "Polars",
    "pandas",
    "`compare` ÷ Polars",
    "`compare` ÷ pandas",
    "`report` ÷ pandas",
    "`gate` ÷ pandas",
    "MB: `compare` / Polars / pandas",
  ], rows);
}

async function measure(folder: string, input: Input): Promise<string[]> {
  const { name, trials, systems, target, close } = input;
  const asked = [trials, "--incumbent", systems[0], "--candidate", systems[1]];
  const lines = [
    python("baseline_polars.py", trials, ...systems),
    python("baseline.py", trials, ...systems),
    parity("compare", ...asked),
    parity("report", ...asked, "--out", join(folder, "report.html")),
    ...close ? [parity("gate", folder, trials)] : [],
  ];
  const usages: Usage[][] = lines.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    await close?.();
    for (const [i, line] of lines.entries()) usages[i].push(await timeProcess(line));
  }
  const medians = (field: keyof Usage): number[] =>
    usages.map((own) => median(own.map((usage) => usage[field])));
  const [polars, pandas, compare, report, gate] = medians("seconds");
  const memory = medians("megabytes");
  const row = [
    name,
    `${seconds(polars)} s`,
    `${seconds(pandas)} s`,
    ratio(compare / polars, target),
    ratio(compare / pandas, null),
    ratio(report / pandas, PAGE_TARGET),
    close ? ratio(gate / pandas, PAGE_TARGET) : "–",
    [2, 0, 1].map((i) => memory[i].toFixed(0)).join(" / "),
  ];
  console.error(row.join("  "));
  return row;
}

/** In bold if it misses its target. */
function ratio(value: number, target: number | null): string {
  const text = value.toFixed(2);
  return target !== null && Number(text) > target ? `**${text}**` : text;
}
