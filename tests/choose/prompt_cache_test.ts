import { deepEqual, equal, ok } from "node:assert/strict";
import { seededRandom } from "../../lib/core/random.ts";
import { loadPrices } from "../../lib/formats/prices.ts";
import { readRequests } from "../../lib/formats/read_requests.ts";
import { replay } from "../../lib/choose/prompt_cache/cache_replay.ts";
import { promptCache } from "../../lib/choose/prompt_cache/prompt_cache.ts";
import { requestsFrom } from "../../lib/choose/prompt_cache/request_log.ts";
import { folder, has, near, refuses } from "../support.ts";

// Sonnet 4.5: $3 in, $0.30 to read, $3.75 to write or $6 for an hour, from 1,024 tokens.
const prices = await loadPrices({ priceDate: "2026-10-20" });
const sonnet = (log) => promptCache(log, { prices, models: ["claude-sonnet-4-5"] }).rows[0];
const MINUTE = 60_000;
const logOf = (times, blocksOf) =>
  requestsFrom(
    times.map((minutes, i) => ({ timestamp: minutes * MINUTE, hash_ids: blocksOf(i) })),
    { blockTokens: 1000 },
  );
const every = (minutes, length) => Array.from({ length }, (_, i) => i * minutes);
const choice = (row) => [row.lifetimeMinutes, row.prefixTokens];

Deno.test("a repeated prompt is written once, and each read renews it", () => {
  const row = sonnet(logOf(every(4, 10), () => [1, 2]));
  deepEqual(choice(row), [5, null]);
  near(row.cost, (2000 * 3.75 + 9 * 2000 * 0.3) / 1e6);
  near(row.uncachedCost, 0.06);
});

Deno.test("slower traffic pays for the hour, and rare traffic for no cache", () => {
  const hourly = sonnet(logOf(every(20, 10), () => [1, 2]));
  deepEqual(choice(hourly), [60, null]);
  near(hourly.cost, (2000 * 6 + 9 * 2000 * 0.3) / 1e6);
  deepEqual(choice(sonnet(logOf(every(90, 10), () => [1, 2]))), [null, null]);
});

Deno.test("only the shared start is stored when the rest is never read", () => {
  const row = sonnet(logOf(every(1, 10), (i) => [1, 2, `own${i}`]));
  deepEqual(choice(row), [5, 2000]);
  near(row.cost, (2000 * 3.75 + 9 * 2000 * 0.3 + 10 * 1000 * 3) / 1e6);
});

Deno.test("a prefix below the minimum, or shared at the same instant, is never read", () => {
  equal(sonnet(logOf(every(1, 10), (i) => [1, `own${i}`])).readTokens, 0);
  const burst = promptCache(logOf(every(0, 10), () => [1, 2]), { prices, models: ["gpt-5"] });
  deepEqual([burst.rows[0].readTokens, burst.denominators.unlimitedHitTokens], [0, 18_000]);
});

Deno.test("a block counts only after the same start, in whatever order the rows come", () => {
  const log = logOf([2, 0, 1], (i) => [[1, 2, 3], [1, 2], [9, 2, 3]][i]);
  deepEqual([...replay(log, { lifetime: Infinity, minTokens: 0 })], [0, 0, 2000]);
});

Deno.test("no breakpoint and lifetime is cheaper in a plain simulation", () => {
  const random = seededRandom(6);
  for (let run = 0; run < 20; run++) {
    let time = 0;
    const times = Array.from({ length: 40 }, () => time += 1 + Math.floor(random() * (run + 1)));
    const prompts = times.map(() =>
      Array.from(
        { length: 2 + Math.floor(random() * 5) },
        (_, depth) => Math.floor(random() * depth ** 2 / 2),
      )
    );
    const simulate = (depth, minutes, write) => {
      const used = new Map();
      return prompts.reduce((cost, blocks, i) => {
        const keys = blocks.slice(0, depth).map((_, k) => blocks.slice(0, k + 1).join());
        const alive = keys.filter((key) => times[i] - used.get(key) <= minutes).length;
        const read = alive < 2 ? 0 : alive;
        for (const key of keys) used.set(key, times[i]);
        return cost + read * 0.3 + (keys.length - read) * write + (blocks.length - keys.length) * 3;
      }, 0) / 1000;
    };
    const costs = [0, 2, 3, 4, 5, 6].flatMap((d) => [simulate(d, 5, 3.75), simulate(d, 60, 6)]);
    near(sonnet(logOf(times, (i) => prompts[i])).cost, Math.min(...costs), 0.002);
  }
});

Deno.test("prompts and messages find their shared start, and no text reaches the result", async () => {
  const rules = "Follow the secret rules. ".repeat(400);
  const lines = every(1, 5).map((i) =>
    JSON.stringify({
      timestamp: `2027-01-01 09:0${i}:00`,
      messages: [{ role: "system", content: rules }, {
        role: "user",
        content: `${i}`.repeat(4000),
      }],
    })
  );
  const rows = every(1, 5).map((i) => `${1_800_000_000 + 60 * i},${rules}${`${i}`.repeat(4000)}`);
  await using dir = await folder({
    "a.jsonl": lines.join("\n"),
    "b.csv": ["Timestamp,Prompt", ...rows].join("\r\n"),
  });
  for (const name of ["a.jsonl", "b.csv"]) {
    const result = promptCache(await readRequests(dir.path(name)), { prices });
    near(result.denominators.unlimitedHitTokens, 4 * 2500, 4 * 32);
    deepEqual([result.denominators.spanMs, result.denominators.estimated], [4 * MINUTE, 5]);
    ok(!JSON.stringify(result).includes("secret"));
  }
});

Deno.test("times in any usual form give the same gap, and unclear ones are refused", async () => {
  const log = (times, options) =>
    requestsFrom(times.map((timestamp) => ({ timestamp, prompt: "x" })), options);
  const gap = ({ requests }) => requests[1].time - requests[0].time;
  equal(gap(log(["2027-01-01T10:00:00+01:00", "2027-01-01T09:01:00Z"])), MINUTE);
  equal(gap(log([1.8e12, 1.8e12 + MINUTE])), MINUTE);
  equal(gap(log([0, 60], { timeUnit: "s" })), MINUTE);
  has(log([0, 60]).warnings[0], "read as milliseconds");
  await refuses(() => log([0, 1.5]), "invalid_cell", "row 2", "--time-unit");
  await refuses(() => log(["01/02/2027 10:00"]), "invalid_cell", "row 1", "2026-10-15T09:30:00Z");
  await refuses(() => log([1.8e9, 1.8e12]), "invalid_cell", "row 2", "one unit");
});

Deno.test("a wrong block size, a missing prompt and an unpriced model are refused", async () => {
  await refuses(
    () => requestsFrom([{ timestamp: 0, hash_ids: [1, 2, 3], input_length: 48 }]),
    "invalid_cell",
    "--block-tokens",
  );
  await refuses(
    () => requestsFrom([{ timestamp: 0, text: "hello" }]),
    "invalid_cell",
    "--column prompt=",
  );
  await refuses(
    () => promptCache(logOf([0], () => [1]), { prices, models: ["mine"] }),
    "unknown_cost",
    "no price",
  );
});

Deno.test("a log's own usage is read by its provider's rules", () => {
  const usage = { input_tokens: 200, cache_read_input_tokens: 800, output_tokens: 7 };
  const [request] = requestsFrom([{ timestamp: 0, prompt: "x", usage }]).requests;
  deepEqual([request.inputTokens, request.outputTokens], [1000, 7]);
});
