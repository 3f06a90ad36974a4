import { randomNormal, seededRandom } from "../../lib/core/random.ts";
import { csvLines } from "../../lib/formats/tables/to_csv.ts";

/** How much harder each kind of request is for a weaker system. */
const HARDNESS = {
  order_status: 0,
  opening_hours: 0,
  password_reset: 0.05,
  refund: 0.5,
  billing_dispute: 1,
  bug_report: 1,
};
const CASES_PER_TYPE = 70;

/**
 * `weakness` is the share of the hardest requests lost; `badJson` the share with a broken reply.
 */
const SYSTEMS = {
  large: { weakness: 0, badJson: 0, output: 260 },
  thinker: { weakness: -0.03, badJson: 0, output: 900 },
  medium: { weakness: 0.01, badJson: 0, output: 240 },
  terse: { weakness: 0, badJson: 0.02, output: 90 },
  small: { weakness: 0.35, badJson: 0, output: 200 },
  "in-house": { weakness: 0.04, badJson: 0, output: 220 },
};

const PRICES = `# Invented prices for invented systems, in dollars per million tokens.
# in-house has none, on purpose.
version: 1
date: 2027-01-02
models:
  large: { input: 3, cache_read: 0.3, cache_write: 3.75, cache_write_1h: 6, output: 15 }
  thinker: { input: 2, cache_read: 0.5, output: 12 }
  medium: { input: 1.25, cache_read: 0.125, output: 7 }
  terse: { input: 1, cache_read: 0.1, output: 5 }
  small: { input: 0.1, cache_read: 0.025, output: 0.5 }
`;

const README = `# Candidates (synthetic)

Every figure here is simulated by \`scripts/data/candidates.ts\`. No model was called.

| File | Holds |
|---|---|
| \`trials.csv\` | Six systems on ${
  CASES_PER_TYPE * 6
} support requests of six types, with tokens and one check |
| \`prices.yaml\` | Invented prices for five of them |
| \`requests.jsonl\` | Eight hours of requests, as hashes of 512-token blocks |
`;

/** The files of the example, by their path under data/. */
export function files(): Record<string, string> {
  return {
    "candidates/README.md": README,
    "candidates/prices.yaml": PRICES,
    "candidates/trials.csv": trials(),
    "candidates/requests.jsonl": requests(),
  };
}

function trials(): string {
  const random = seededRandom("candidates");
  const around = (mean: number): number => Math.round(mean * Math.exp(0.25 * randomNormal(random)));
  const rows = Object.entries(HARDNESS).flatMap(([type, hardness], t) =>
    Array.from({ length: CASES_PER_TYPE }, (_, i) => {
      const luck = random();
      const input = around(1400);
      return Object.entries(SYSTEMS).map(([system, { weakness, badJson, output }]) => {
        const passes = luck + 0.01 * randomNormal(random) < 0.9 - hardness * (0.05 + weakness);
        const id = `r${t * CASES_PER_TYPE + i + 1}`;
        return [
          id,
          type,
          system,
          Number(passes),
          Number(random() >= badJson),
          input,
          around(output),
        ];
      });
    }).flat()
  );
  const header = "case_id request_type system score check.valid_json input_tokens output_tokens";
  return csvLines([header.split(" "), ...rows]);
}

/** Most requests share four blocks of instructions and add a document that is never seen again. */
function requests(): string {
  const random = seededRandom("requests");
  const lines: string[] = [];
  let nextBlock = 4;
  for (let minutes = 0; minutes < 8 * 60; minutes += -4 * Math.log(1 - random())) {
    const own = Array.from({ length: 1 + Math.floor(random() * 4) }, () => nextBlock++);
    const blocks = [0, 1, 2, 3, ...own];
    lines.push(JSON.stringify({
      timestamp: new Date(Date.UTC(2027, 0, 1, 9) + minutes * 60_000).toISOString(),
      input_tokens: blocks.length * 512 - Math.floor(random() * 500),
      output_tokens: 100 + Math.floor(random() * 200),
      hash_ids: blocks,
    }));
  }
  return `${lines.join("\n")}\n`;
}
