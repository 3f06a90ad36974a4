import { join } from "node:path";
import { hashText, type Random, seededRandom, shuffled } from "../../lib/core/random.ts";

/** The shape of a synthetic trial table. */
export interface Shape {
  rows: number;
  /** Wordings and repeats of each case. Default: 4 and 3. */
  design?: [variants: number, trials: number];
  /** Default: 2 and 3. */
  systems?: number;
  banks?: number;
  isShuffled?: boolean;
  /** Characters of input and of output on each row. */
  text?: number;
  /** Add tokens and timestamps, for pricing and the production test. */
  hasUsage?: boolean;
  /** Picks the ids' style, the size of a family, the order of columns and of rows, and the design. */
  seed?: number;
}

/** The ways in which teams spell ids. */
const ID_STYLES: ((kind: string, n: number) => string)[] = [
  (kind, n) => `${kind}-${n}`,
  (kind, n) => `${kind === "case" ? "ticket" : "thread"}/${String(n).padStart(7, "0")}`,
  (kind, n) =>
    [1, 2].map((salt) => hashText(kind + n, salt).toString(16).padStart(8, "0")).join(""),
];
const DESIGNS: [variants: number, trials: number][] = [[4, 3], [1, 5], [2, 2]];

const BANKS = ["core", "edge", "frontier"];

/** Writes a trial table, and a study whose holdout it is. Returns the table's path. */
export async function writeStudy(folder: string, shape: Shape): Promise<string> {
  const { rows, systems = 2, banks = 3, text = 0, hasUsage, seed = 0 } = shape;
  const [variants, trials] = shape.design ?? DESIGNS[seed % DESIGNS.length];
  const idOf = ID_STYLES[seed % ID_STYLES.length];
  const familySize = [2, 3, 1, 5][seed % 4];
  const isBySystem = seed % 3 === 2;
  const random = seededRandom(JSON.stringify(shape));
  const names = Array.from(
    { length: systems },
    (_, s) => ["incumbent", "candidate"][s] ?? `system-${s}`,
  );
  const header = [
    ...[
      "case_id",
      "family",
      "bank",
      "system",
      "variant",
      "trial",
      "score",
      "status",
      "cost_usd",
      "latency_ms",
    ],
    ...hasUsage ? ["input_tokens", "output_tokens", "model_used", "timestamp"] : [],
    ...text ? ["input", "output"] : [],
  ];
  const order = seed === 0 ? [...header.keys()] : shuffled(header.keys(), seededRandom(seed));
  const inOrder = (cells: unknown[]): string => order.map((field) => cells[field]).join();
  const cases: string[] = [];
  const bySystem: string[][] = names.map(() => []);
  for (let c = 0; c < Math.round(rows / (systems * variants * trials)); c++) {
    const g = Math.floor(c / familySize);
    const bank = g < banks || banks > 3 ? g % banks : [0, 0, 0, 1, 2][g % 5];
    const item = [idOf("case", c), idOf("family", g), BANKS[bank] ?? `bank-${bank}`];
    const rate = random() < 0.85 ? 0.98 : 0.6;
    const input = text ? prose(text, random) : "";
    cases.push(`${item},topic-${c % 40},holdout`);
    names.forEach((system, s) => {
      for (let i = 0; i < variants * trials; i++) {
        const cost = ((0.5 + random()) * 0.02 / (1 + s)).toFixed(6);
        bySystem[isBySystem ? s : 0].push(inOrder([
          ...item,
          system,
          1 + Math.floor(i / trials),
          1 + i % trials,
          Number(random() < rate),
          "ok",
          cost,
          Math.round(500 + 3000 * random()),
          ...hasUsage
            ? [1000 + c % 900, 100 + i, `gpt-5${s ? "-mini" : ""}`, 1_798_761_600 + c]
            : [],
          ...text ? [input, prose(text, random)] : [],
        ]));
      }
    });
  }
  const lines = bySystem.flat();
  await Deno.mkdir(folder, { recursive: true });
  await writeLines(join(folder, "cases.csv"), "case_id,family,bank,request_type,partition", cases);
  await Deno.writeTextFile(join(folder, "contract.yaml"), contract(variants, trials));
  return await writeLines(
    join(folder, "trials.csv"),
    inOrder(header),
    shape.isShuffled ? shuffled(lines, random) : lines,
  );
}

/** Unsplit cases with 30 words of input each, one in a hundred a near-copy of the one before. */
export function writeUnsplitCases(path: string, cases: number): Promise<string> {
  const random = seededRandom("cases");
  let input = "";
  const lines = Array.from(
    { length: cases },
    (_, c) =>
      `case-${c},${input = c % 100 === 1 ? `"please ${input.slice(1)}` : prose(180, random)}`,
  );
  return writeLines(path, "case_id,input", lines);
}

/** Three judges' verdicts in both orders, with a human label on one case in ten. */
export function writeVerdicts(path: string, rows: number): Promise<string> {
  const random = seededRandom("verdicts");
  const vote = (): string => ["better", "same", "worse"][Math.floor(random() * 3)];
  const lines = Array.from({ length: rows }, (_, i) => {
    const c = Math.floor(i / 6);
    return `case-${c},judge-${i % 3},${i % 6 < 3 ? "AB" : "BA"},` +
      `${random() < 0.7 ? "same" : vote()},${c % 10 ? "" : "same"}`;
  });
  return writeLines(path, "case_id,judge,order,verdict,human", lines);
}

/** Requests that share one of twenty prefixes. */
export function writeRequests(path: string, rows: number): Promise<string> {
  const [first, ...rest] = Array.from({ length: rows }, (_, i) => {
    const prefix = [0, 1, 2, 3].map((block) => 4 * (i % 20) + block);
    return JSON.stringify({
      timestamp: 700 * i,
      input_length: 2500,
      output_length: 200,
      hash_ids: [...prefix, 100 + i],
    });
  });
  return writeLines(path, first, rest);
}

async function writeLines(path: string, first: string, lines: readonly string[]): Promise<string> {
  await Deno.writeTextFile(path, `${first}\n`);
  for (let start = 0; start < lines.length; start += 50_000) {
    await Deno.writeTextFile(path, `${lines.slice(start, start + 50_000).join("\n")}\n`, {
      append: true,
    });
  }
  return path;
}

/** A quoted cell of made-up words. */
function prose(characters: number, random: Random): string {
  const words = Array.from(
    { length: characters / 6 },
    () => Math.floor(36 ** 4 * (1 + 35 * random() ** 3)).toString(36),
  );
  return `"${words.join(" ").replace(" ", ", ")}"`;
}

function contract(variants: number, trials: number): string {
  return `eval_id: bench
decision: A synthetic benchmark
systems: { incumbent: { model: large }, candidate: { model: small } }
evidence_custody: { cases: cases.csv, holdout_custodian: custodian@example.com }
task_banks: { core: { variants_each: ${variants}, trials_each: ${trials} } }
parity_gate: { margin: 0.05, sd: 0.15, incumbent_floor: 0.5, accept_low_power: true }
benefit_gate: { require_one_of: [lower_accepted_task_cost], minimum_meaningful_delta: 0.2 }
production_test: { cost_cap: 0.05 }
`;
}
