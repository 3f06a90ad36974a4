import { join } from "node:path";
import { markdownTable } from "../measured_page.ts";
import { frozenStudy } from "./frozen.ts";
import { type Shape, writeStudy } from "./inputs.ts";
import { baseline, median, parity, seconds, timeProcess, type Usage } from "./timing.ts";

const COMMANDS = ["compare", "variance", "size", "cost", "report", "gate"];
const ROUNDS = 5;

/**
 * Each input, and the most that an analysis may take of the baseline's time. Reports and gates may
 * take all of it.
 */
const INPUTS: [name: string, shape: Shape, target: number | null][] = [
  ["720 rows", { rows: 720 }, 0.25],
  ["100,000 rows", { rows: 1e5 }, null],
  ["A million rows", { rows: 1e6 }, 0.5],
  ["A million, shuffled", { rows: 1e6, isShuffled: true }, 0.75],
  ["A million, 500,000 cases", { rows: 1e6, design: [1, 1] }, 0.5],
  ["A million, 50 systems", { rows: 1e6, systems: 50, design: [1, 2] }, 0.5],
  ["A million, 200 banks", { rows: 1e6, banks: 200 }, 0.5],
  ["100,000 with 2 KB of text", { rows: 1e5, text: 1000 }, null],
];

/** Whole processes, each command in turn with the baseline, as ratios of median times. */
export async function againstBaseline(folder: string, only?: string): Promise<string> {
  const rows = [];
  for (const [name, shape, target] of INPUTS.filter(([name]) => name.includes(only ?? ""))) {
    const trials = await writeStudy(folder, shape);
    const close = await frozenStudy(folder);
    const extra: Record<string, string[]> = {
      report: [trials, "--out", join(folder, "report.html")],
      gate: [folder, trials],
    };
    const lines = [
      baseline(trials),
      ...COMMANDS.map((command) => parity(command, ...extra[command] ?? [trials])),
    ];
    const usages: Usage[][] = lines.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      await close();
      for (const [i, line] of lines.entries()) usages[i].push(await timeProcess(line));
    }
    const [base, ...times] = usages.map((own) => median(own.map((usage) => usage.seconds)));
    const memory = usages.slice(0, 2).map((own) =>
      median(own.map((usage) => usage.megabytes)).toFixed(0)
    );
    const ratios = times.map((time, i) => {
      const ratio = (time / base).toFixed(2);
      return target !== null && Number(ratio) > (i < 4 ? target : 1) ? `**${ratio}**` : ratio;
    });
    rows.push([name, `${seconds(base)} s`, ...ratios, `${memory[1]} / ${memory[0]}`]);
    console.error(rows.at(-1)!.join("  "));
  }
  return markdownTable([
    "Input",
    "Baseline",
    ...COMMANDS.map((command) => `\`${command}\``),
    "MB: `compare` / baseline",
  ], rows);
}
