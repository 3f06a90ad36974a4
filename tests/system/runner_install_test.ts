import { deepStrictEqual, equal } from "node:assert/strict";
import { join } from "node:path";
import { lacks, project, providerServer, questions } from "../runner/support.ts";
import { has, ROOT } from "../support.ts";
import { run } from "./processes.ts";

const deno = Deno.execPath();
const FILES = {
  "package.json": "{}",
  "app.ts": 'let calls: number = 0;\nexport default () => ++calls === 1 ? "yes" : "stale";',
  "app.js": "console.log('\"yes\"');",
};
const COMMAND = { command: [deno, "run", "--no-config", "--no-lock", "app.js"] };

Deno.test("the packed tarball runs functions in clean workers, commands and each provider", async () => {
  await using server = providerServer();
  const models = ["openai", "anthropic", "google", "vllm"]
    .map((name) => [name, server.model(`${name}/test`)]);
  const systems = { app: { function: "app.ts" }, shell: COMMAND, ...Object.fromEntries(models) };
  await using place = await project({ systems }, questions(3), FILES);
  const cwd = place.root;
  await run(deno, ["pack", "--allow-dirty", "--output", place.path("kit.tgz")]);
  await run("npm", ["install", "--no-audit", "--no-fund", place.path("kit.tgz")], { cwd });
  const out = await run(deno, [
    "run",
    ...["read", "write", "env", "net=127.0.0.1", "run"].map((name) => `--allow-${name}`),
    ...["node_modules/@parity-kit/parity/scripts/parity.js", "run", "run.yaml", "--json"],
  ], { cwd });
  deepStrictEqual(
    JSON.parse(out).rows.map(({ scored, meanScore }) => [scored, meanScore]),
    Array(6).fill([3, 1]),
  );
});

Deno.test("where Deno cannot ask, a missing permission is one line, and uses up no attempt", async () => {
  await using server = providerServer();
  await using place = await project({}, questions(1), {
    ...FILES,
    "caller.js": `export default async () => (await fetch("${server.url}")).text();`,
  });
  const readme = await Deno.readTextFile(join(ROOT, "README.md"));
  const installed = readme.match(/^deno install -g .*$/m)[0].match(/--allow-\S+/g);
  const bare = ["--allow-read", "--allow-write", "--allow-env"];
  for (
    const [granted, system, flag] of [
      [installed, { function: "app.ts" }, "--allow-env"],
      [bare, server.model("vllm/test"), "--allow-net"],
      [bare, COMMAND, "--allow-run"],
      [bare, { function: "caller.js" }, "--allow-net"],
    ]
  ) {
    await place.rewrite({ systems: { system } });
    const { code, stderr } = await new Deno.Command(deno, {
      args: ["run", "--quiet", ...granted, "scripts/parity.ts", "run", place.file],
      cwd: ROOT,
      stdin: "null",
    }).output();
    const err = new TextDecoder().decode(stderr).trim();
    deepStrictEqual([code, err.split("\n").length], [2, 1], err);
    has(err.split("Run this")[0], flag);
    lacks(err, "a fault in Parity Kit");
  }
  lacks(await place.read("out/run/journal.jsonl"), '"attempt"');
  equal(server.requests.length, 0);
});
