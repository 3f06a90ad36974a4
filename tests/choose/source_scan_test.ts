import { deepEqual, equal, ok } from "node:assert/strict";
import { modelMentions } from "../../lib/choose/prices/model_mentions.ts";
import { isPinned } from "../../lib/models/model_names.ts";
import { loadPrices, renderReport, scanPrices, scanSource } from "../../lib/mod.ts";
import { lacks } from "../runner/support.ts";
import { folder, has, near, parity, refuses } from "../support.ts";

const prices = await loadPrices({ priceDate: "2026-11-01" });
const hasPrice = (name) => prices.find(name) !== null;
const named = (text, syntax = "code") => modelMentions(text, syntax, hasPrice).map((m) => m.model);
const places = ({ rows }) => rows.flatMap((row) => row.places.map((p) => `${p.file}:${p.line}`));
const CALL = 'ask(model="gpt-4o")\n';

async function scanned(files, options = {}) {
  await using dir = await folder(files);
  return await scanSource(dir.root, { prices, ...options });
}

Deno.test("a model is found however code or settings give it", () => {
  for (
    const [text, syntax, ...models] of [
      ["pick(['gpt-5', \"claude-haiku-4-5\"])", "code", "gpt-5", "claude-haiku-4-5"],
      ['chat(model="o3")', "code", "o3"],
      ['init("openai:gpt-4.1")', "code", "openai:gpt-4.1"],
      ['id = "us.meta.llama3-8b-v1:0"', "code", "us.meta.llama3-8b-v1:0"],
      ['"together/meta-llama/Llama-3.3-70B"', "code", "together/meta-llama/Llama-3.3-70B"],
      ['"ft:gpt-4o-mini-2024-07-18:acme::9aB1"', "code", "ft:gpt-4o-mini-2024-07-18:acme::9aB1"],
      ['"https://a.test/v1/models/gemini-2.5-pro:generateContent"', "code", "gemini-2.5-pro"],
      ['system("bot --model gpt-5-mini -v")', "code", "gpt-5-mini"],
      ['LIST = """\ngpt-5\r\ngrok-4\n"""', "code", "gpt-5", "grok-4"],
      ['if "gpt-5" in models:', "code", "gpt-5"],
      ["const m = `gpt-99`;", "code_with_backticks", "gpt-99"],
      ["model: llama3.2:3b # local\r\nothers:\n  - gpt-5", "settings", "llama3.2:3b", "gpt-5"],
      ["MODEL=${MODEL:-gpt-5-nano}", "settings", "gpt-5-nano"],
      ["ENV CHAT_MODEL=gpt-5 PORT=1", "settings", "gpt-5"],
    ]
  ) deepEqual(named(text, syntax), models, text);
});

Deno.test("comments, sentences, labels, variables and parts of names are no models", () => {
  for (
    const text of [
      '# model = "gpt-4o"',
      'x = 1 // was "gpt-4o"',
      'print("gpt-4o is slow, so try gpt-5")',
      'label = "GPT-4o"; shortcut = "Command-A"',
      'import "llama-index"; run("claude-code")',
      'model = command; model = llama3; model = "User"; kind = "command"',
      'name.startswith("gpt-5") or "claude-3" in model',
      'f"gpt-4-{size}"; "gpt-4-" + size',
      'open("gpt-4o.json"); link("https://a.test/docs/gpt-4o")',
    ]
  ) deepEqual(named(text), [], text);
});

Deno.test("every maker's model in the price table is found as a model's setting", () => {
  const missed = prices.models.map(({ id }) => id)
    .filter((id) => hasPrice(id) && named(`model="${id}"`)[0] !== id);
  deepEqual(missed, []);
});

Deno.test("only a name of one fixed version is pinned", () => {
  for (
    const [expected, ...ids] of [
      [true, "gpt-4o-2024-08-06", "gpt-4-0125-preview", "vertex/claude-opus-4@20250514"],
      [true, "amazon.nova-pro-v1:0", "gemini-2.0-flash-001", "ft:gpt-4o:acme::9aB1"],
      [false, "gpt-4o", "claude-sonnet-4-5", "gemini-3-pro-preview", "llama3:latest"],
      [null, "Qwen/Qwen3-32B", "text-embedding-3-small"],
    ]
  ) for (const id of ids) equal(isPinned(id), expected, id);
});

Deno.test("each model has its places, and the quick scan's own cost and cheaper models", async () => {
  const volume = { inputTokens: 2000, outputTokens: 100 };
  const { rows } = await scanned({
    "a_test.py": 'ask("gpt-5")\nask("gpt-99")\nask("gpt-99")\nask("gpt-99")',
    "src/bot.py": '\n\nask("gpt-5", "gpt-5")\r\nembed("text-embedding-3-small")',
  }, volume);
  deepEqual(rows.map(({ model, reason }) => [model, reason]), [
    ["gpt-5", null],
    ["text-embedding-3-small", "not_chat"],
    ["gpt-99", "no_price"],
  ]);
  deepEqual(rows[0].places, [
    { file: "src/bot.py", line: 3, isTest: false },
    { file: "a_test.py", line: 1, isTest: true },
  ]);
  near(rows[0].cost, 2 * 1.25 + 0.1 * 10);
  const quick = scanPrices({ prices, model: "gpt-5", ...volume }).rows;
  equal(rows[0].cheaperModels, quick.length);
  deepEqual(rows[0].cheaper, quick.find(({ provider }) => provider === "openai"));
  equal(rows[0].cheaper.quality, "unverified");
  for (const row of rows.slice(1)) {
    deepEqual([row.cost, row.cheaperModels, row.cheaper], [null, null, null]);
  }
});

Deno.test("a model on the user's own host has no price, and so nothing cheaper", async () => {
  const { rows } = await scanned({ "a.py": 'ask("ollama/gpt-oss-120b", "ollama:gpt-oss-120b")' });
  deepEqual(
    rows.map(({ reason, cheaper }) => [reason, cheaper]),
    Array(2).fill(["no_price", null]),
  );
});

Deno.test("a name of the user's own is found once it has a price", async () => {
  await using dir = await folder({ "app.yaml": "model: triage-v2" });
  equal((await scanSource(dir.root, { prices })).rows.length, 0);
  const own = await loadPrices({ perCall: { "triage-v2": 0.01 } });
  near((await scanSource(dir.root, { prices: own })).rows[0].cost, 10);
});

Deno.test("ignored, vendored, generated, binary and linked files are skipped", async () => {
  const skipped = ["out/a.py", "app/local.py", "app/x.gen", "node_modules/a/a.js", "vendor/a.go"];
  const notSource = ["package-lock.json", "uv.lock", "a.min.js", "README.md", "runs.jsonl"];
  await using dir = await folder({
    ...Object.fromEntries([...skipped, ...notSource].map((name) => [name, CALL])),
    ".git/config": CALL,
    ".gitignore": "/out/\n*.gen\n",
    "app/.gitignore": "local.py\n!keep.gen\n",
    "app/keep.gen": CALL,
    "app/out/a.py": CALL,
    "app/blob": `\0${CALL}`,
    ".github/ci.yml": "model: gpt-4o",
    "agent.md": '---\nmodel: gpt-4o\n---\nmodel: "gpt-5"',
  });
  await Deno.symlink(dir.root, dir.path("app/loop"));
  const scan = async (path) => places(await scanSource(dir.path(path), { prices }));
  deepEqual(await scan("."), [
    ".github/ci.yml:1",
    "agent.md:2",
    "app/keep.gen:1",
    "app/out/a.py:1",
  ]);
  deepEqual(await scan("app"), ["keep.gen:1", "out/a.py:1"]);
  deepEqual(await scan("out"), ["a.py:1"]);
});

Deno.test("a notebook's code is searched, and its outputs are not", async () => {
  const cells = [{ outputs: [{ text: ["model='gpt-5'"] }], source: ['# "gpt-5"\n', CALL] }];
  const text = JSON.stringify({ cells }, null, 1);
  const line = text.split("\n").findIndex((one) => one.includes("gpt-4o")) + 1;
  deepEqual(places(await scanned({ "a.ipynb": text })), [`a.ipynb:${line}`]);
});

Deno.test("a file that is too large to search is named", async () => {
  const result = await scanned({ "big.json": CALL.repeat(60_000), program: new Uint8Array(2e6) });
  deepEqual([result.rows, result.denominators.tooLarge], [[], 1]);
  deepEqual(result.notices.map(({ code, values }) => [code, values.paths]), [
    ["source_too_large", ["big.json"]],
  ]);
});

Deno.test("no output holds a secret from a line that names a model", async () => {
  const key = `sk-${"madeup-".repeat(4)}`;
  await using dir = await folder({
    "app/a.py": [
      `ask(model="gpt-4o", api_key="${key}", note="opensesame")`,
      `ask("gpt-5:${key}x", "${key}x/gpt-5", "gpt-5:9f8e7d6c5b4a39281706")`,
      'db_password = "gpt-4-opensesame"',
      'get("https://me:opensesame@a.test/models/gemini-2.5-pro:generateContent?key=opensesame")',
    ].join("\n"),
  });
  for (const flags of [["--json"], ["--details", "--out", "page.html"]]) {
    const { out, err } = await parity(["prices", "--source", "app", ...flags], { cwd: dir.root });
    has(out, "gpt-4o", "gemini-2.5-pro", "unverified");
    lacks(out + err, "madeup", "opensesame", "9f8e7d");
  }
  lacks(await dir.read("page.html"), "madeup", "opensesame", "9f8e7d");
});

Deno.test("a file's name stays text in a report", async () => {
  const page = renderReport([await scanned({ "<b>x.py": CALL })]);
  has(page, "&lt;b&gt;x.py:1");
  ok(!page.includes("<b>x.py"));
});

Deno.test("a wrong folder or option is refused", async () => {
  await using dir = await folder({ "a.py": CALL });
  await refuses(() => scanSource(dir.path("nowhere"), { prices }), "file_error");
  await refuses(() => scanSource(dir.path("a.py"), { prices }), "file_error");
  await refuses(() => scanSource(dir.root, {}), "wrong_argument");
  await refuses(() => scanSource(dir.root, { prices, model: "gpt-5" }), "unknown_option");
  await refuses(() => scanSource(dir.root, { prices, calls: 0 }), "invalid_option");
  equal((await parity(["prices", "--source", dir.root, "--model", "gpt-5"])).code, 2);
});
