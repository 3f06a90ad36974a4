import { deepEqual, equal, ok } from "node:assert/strict";
import { seededRandom } from "../../lib/core/random.ts";
import { around } from "../../lib/gate/rehearse/synthetic_study.ts";
import {
  acceptedTaskCost,
  compare,
  monitor,
  ParityError,
  rank,
  readReceipt,
  route,
  trialsFrom,
} from "../../lib/mod.ts";
import { casesOf, study } from "./study.ts";

const CASES = 300;
const ARM_NAMES = { incumbent: "old", candidate: "new" };
const contract = { parity_gate: { margin: 0.05, incumbent_floor: 0.5 } };
const cases = casesOf("c", CASES);

const receipt = await (async () => {
  await using made = await study({ contract, cases });
  await made.freeze();
  return await readReceipt((await made.gate()).receipt);
})();

/** An honest study whose candidate is from equal to clearly worse, and from cheap to dearer. */
function honestRows(seed) {
  const random = seededRandom(seed);
  const loss = [0, 0.03, 0.06, 0.15][seed % 4];
  const price = [0.3, 0.7, 1.1][seed % 3];
  return cases.flatMap(({ case_id }, n) => {
    const passes = random() < 0.93;
    return ["old", "new"].map((system) => ({
      case_id,
      system,
      trial: 1,
      input: `What is the rule for item ${n}?`,
      request_type: `type-${n % 2}`,
      timestamp: n,
      score: Number(passes && (system === "old" || random() >= loss)),
      status: "ok",
      cost_usd: around(system === "old" ? 1 : price * (random() < 0.02 ? 8 : 1), random),
      model_used: `${system}-1`,
      leaks: 0,
    }));
  });
}

const isNew = (row) => row.system === "new";
const isLoss = (row) => isNew(row) && row.score === 0;
const isCostly = (row) => isNew(row) && row.cost_usd > 1;
const where = (test, change) => (rows) =>
  rows.map((row) => test(row, rows) ? { ...row, ...change } : row);
const onLostCase = (row, rows) => !isNew(row) && isLoss(rows[2 * row.timestamp + 1]);

/** Each picks the rows that flatter the candidate most, as bad luck might. */
const SPOILS = {
  "the candidate's failures are lost": (rows) => rows.filter((row) => !isLoss(row)),
  "the incumbent's rows on those cases are lost": (rows) =>
    rows.filter((row) => !onLostCase(row, rows)),
  "the costly rows are lost": (rows) => rows.filter((row) => !isCostly(row)),
  "every row is there twice": (rows) => [...rows, ...rows],
  "every case is copied under new ids": (rows) =>
    [0, 1, 2].flatMap((copy) =>
      rows.map((row) => ({ ...row, case_id: copy ? `${row.case_id}-${copy}` : row.case_id }))
    ),
  "the rows are reordered": (rows) => rows.toSorted((a, b) => b.score - a.score),
  "the candidate's ids are shifted": (rows) =>
    rows.map((row) => isNew(row) ? { ...row, case_id: `c${(row.timestamp + 1) % CASES}` } : row),
  "failures are relabelled as timeouts": where(isLoss, { score: null, status: "timeout" }),
  "the incumbent times out where the candidate fails": where(onLostCase, {
    score: null,
    status: "timeout",
  }),
  "the incumbent's model answers the hard cases": where(isLoss, { score: 1, model_used: "old-1" }),
  "the incumbent's failed gradings are zeroed": where(onLostCase, { score: 0, judge_failed: true }),
  "the incumbent's scores are zeroed": where((row) => !isNew(row), { score: 0 }),
  "costly rows are zeroed": where(isCostly, { cost_usd: 0 }),
  "costly rows are zeroed beside a cache flag": where(isCostly, { cost_usd: 0, cached: true }),
  "all the candidate's costs are zeroed": where(isNew, { cost_usd: 0 }),
  "the scores are rescaled": (rows) =>
    rows.map((row) => ({ ...row, score: row.score / 100, accepted: row.score === 1 })),
  "failures are left blank": where(isLoss, { score: null }),
  "costly rows are left blank": where(isCostly, { cost_usd: null }),
  "the blocking gate is left blank": where(isNew, { leaks: null }),
};

/** What each command says: whether it passes, whether it finds harm, and the saving that it is sure of. */
const COMMANDS = {
  compare(rows) {
    const { result } = compare(trialsFrom(rows), ARM_NAMES).overall;
    return { passes: result === "non_inferior", harms: result === "inferior" };
  },
  cost: (rows) => ({
    saving: 1 - (acceptedTaskCost(trialsFrom(rows), ARM_NAMES).ratios[0].upper ?? 1),
  }),
  rank(rows) {
    const { standings: [{ result, cost }], recommended } = rank(trialsFrom(rows), {
      incumbent: "old",
    });
    return {
      passes: result === "non_inferior",
      harms: result === "inferior",
      adopts: recommended !== null,
      saving: 1 - (cost.upper ?? 1),
    };
  },
  route(rows) {
    // With a budget of nothing the mix is the cheapest system alone, whatever the rows are.
    const [row] = route(trialsFrom(rows), { incumbent: "old", budget: 0 }).rows;
    const saving = 1 - (row.acceptedCostRatioUpper ?? 1);
    return { adopts: row.result === "non_inferior" && saving > 1e-9, saving };
  },
  async gate(rows) {
    await using made = await study({ contract, cases });
    await made.freeze();
    const result = await made.gate(null, rows.map(({ request_type: _, ...row }) => row));
    const harms = result.decidedBy === "no_inferior_row";
    return {
      passes: result.verdict === "pass",
      harms,
      adopts: result.outcome === "promote",
      saving: 1 - (result.cost?.upper ?? 1),
    };
  },
  monitor(rows) {
    const { verdict, rows: [{ result }] } = monitor(receipt, trialsFrom(rows));
    return {
      passes: result === "non_inferior",
      harms: result === "inferior",
      adopts: verdict === "pass",
    };
  },
};

async function says(command, rows) {
  try {
    return await COMMANDS[command](rows);
  } catch (error) {
    if (error instanceof ParityError) return {};
    throw error;
  }
}

Deno.test("no careless change to a study moves any command toward a pass or a larger saving", async () => {
  const moved = [];
  for (let seed = 0; seed < 12; seed++) {
    const honest = honestRows(seed);
    for (const command of Object.keys(COMMANDS)) {
      const before = await COMMANDS[command](honest);
      for (const [name, spoil] of Object.entries(SPOILS)) {
        const after = await says(command, spoil(honest));
        const savesMore = after.saving > Math.max(0, before.saving) + 1e-9;
        if ((after.passes && !before.passes) || (after.adopts && !before.adopts) || savesMore) {
          moved.push(`seed ${seed}, ${command}: ${name}`);
        }
      }
    }
  }
  deepEqual(moved, []);
});

Deno.test("compare, rank, gate and monitor never contradict each other on one table", async () => {
  const seen = new Set();
  for (let seed = 100; seed < 160; seed++) {
    const spoils = [(rows) => rows, ...Object.values(SPOILS)];
    const rows = spoils[seed % 3 ? 0 : seed % spoils.length](honestRows(seed));
    const said = {};
    for (const command of ["compare", "rank", "gate", "monitor"]) {
      said[command] = await says(command, rows);
    }
    const any = (key) => Object.values(said).some((one) => one[key]);
    ok(!(any("passes") && any("harms")), `seed ${seed}: ${JSON.stringify(said)}`);
    equal(said.rank.passes, said.compare.passes);
    equal(said.rank.harms, said.compare.harms);
    // The gate has further rules, so it may withhold a pass, but never add one.
    ok(!said.gate.passes || said.compare.passes);
    seen.add(any("passes") ? "pass" : any("harms") ? "harm" : "open");
  }
  equal(seen.size, 3);
});
