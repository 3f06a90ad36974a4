import { deepEqual, equal, ok, rejects } from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { lacks, project, providerServer, questions } from "../runner/support.ts";
import { folder, has, ROOT } from "../support.ts";
import { executed, privateJupyter, run } from "./processes.ts";

const DEVELOPMENT = join(ROOT, "data/support-triage/development.csv");
const REPORT = ["report", DEVELOPMENT, "--incumbent", "large"];
const VERDICT = "not yet shown to be as good";
const which = async (name) => (await run("sh", ["-c", `command -v ${name}`])).trim();

/** A machine whose PATH has Node, the shell that npm needs, these programs, and no Deno. */
async function nodeMachine(...programs) {
  const dir = await folder({ "work/.keep": "", "tmp/.keep": "" });
  await Deno.mkdir(dir.path("bin"));
  for (const name of ["node", "npm", "npx", "sh", ...programs]) {
    await Deno.symlink(await which(name), dir.path("bin", name));
  }
  const env = {
    PATH: [dir.path("bin"), dir.path("global/bin")].join(delimiter),
    DENO_DIR: dir.path("deno"),
    TMPDIR: dir.path("tmp"),
    NO_COLOR: "1",
    npm_config_prefix: dir.path("global"),
    npm_config_audit: "false",
  };
  const options = (more) => ({ cwd: dir.path("work"), ...more, env: { ...env, ...more?.env } });
  return {
    ...dir,
    env,
    sh: (line, more) => run(dir.path("bin/sh"), ["-c", line], options(more)),
    parity: (args, more) => run(dir.path("global/bin/parity"), args, options(more)),
    start: (args, more, program = dir.path("global/bin/parity")) =>
      new Deno.Command(program, { args, stdout: "piped", stderr: "piped", ...options(more) })
        .spawn(),
  };
}

async function ended(child) {
  const { code, signal, stdout, stderr } = await child.output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code, signal, out, err };
}

/** Reads a stream until its text has the pattern, and leaves the rest to be read. */
async function until(stream, pattern) {
  let text = "";
  for await (const bytes of stream.values({ preventCancel: true })) {
    if (pattern.test(text += new TextDecoder().decode(bytes))) return text.match(pattern)[0];
  }
  ok(false, `${pattern} is not in: ${text}`);
}

/** A run whose one call at a time stays under way until it is released. */
async function stalledRun() {
  const called = Promise.withResolvers();
  const held = Promise.withResolvers();
  const server = providerServer(() => (called.resolve(), held.promise));
  const place = await project(
    { systems: { model: server.model("vllm/test") }, concurrency: 1 },
    questions(3),
  );
  return {
    file: place.file,
    called: called.promise,
    release: () => held.resolve("yes"),
    async [Symbol.asyncDispose]() {
      held.resolve("yes");
      await server[Symbol.asyncDispose]();
      await place[Symbol.asyncDispose]();
    },
  };
}

Deno.test("the README installs the command with only Node", async (t) => {
  await using machine = await nodeMachine();
  const { parity, sh, start } = machine;
  const clone = machine.path("clone");
  await run("git", ["clone", "--quiet", pathToFileURL(ROOT).href, clone]);
  const [, lines] = (await machine.read("clone/README.md")).match(
    /## Install.*?```text\n(.*?)```/s,
  );
  await sh(`set -e\n${lines}`, { cwd: clone });
  const tarball = machine.path("kit.tgz");
  const packed = join(clone, lines.match(/\S+\.tgz/)[0]);
  await Deno.remove(packed);
  await run(Deno.execPath(), ["task", "package"], { cwd: clone });
  await Deno.rename(packed, tarball);
  await Deno.remove(clone, { recursive: true });
  const installed = "global/lib/node_modules/@parity-kit/cli";

  await t.step("a first run that cannot download says so, and is no answer", async () => {
    await using registry = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => new Response(null, { status: 404 }),
    );
    const env = {
      DENO_DIR: machine.path("empty"),
      NPM_CONFIG_REGISTRY: `http://127.0.0.1:${registry.addr.port}`,
    };
    const { code, err } = await ended(start(REPORT, { env }));
    equal(code, 2);
    has(err, "cannot load its libraries");
  });

  await t.step("it runs from results to a verified receipt", async () => {
    has(await parity(REPORT), VERDICT);
    has(await machine.read("work/parity-report.html"), "data-explorer");
    await parity(["init", "study"]);
    await parity(["freeze", "study"]);
    const { receipt } = JSON.parse(await parity(["gate", "study", "study/holdout.csv", "--json"]));
    has(await parity(["verify", receipt]), "Verified");
    has(await parity(["prices", "--model", "gpt-5"]), "quality unverified");
  });

  await t.step("npx runs the tarball of deno task package", async () => {
    const env = { npm_config_prefix: machine.path("none"), PATH: machine.path("bin") };
    has(await sh(`npx -y file:${tarball} ${REPORT.join(" ")}`, { env }), VERDICT);
  });

  await t.step("exit codes and pipes pass through", async () => {
    const compare = ["compare", DEVELOPMENT, "--incumbent", "large"];
    equal((await ended(start([...compare, "--require", "non_inferior"]))).code, 1);
    equal((await ended(start(["compare", "nowhere.csv"]))).code, 2);
    const piped = `parity convert ${DEVELOPMENT} | parity compare --incumbent large`;
    has(await sh(`${piped} /dev/stdin`), VERDICT);
    has(await sh(`${piped} /dev/fd/9 9<&0 0</dev/null`), VERDICT);

    const reader = start(["convert", DEVELOPMENT], { stderr: "null" });
    await reader.stdout.cancel();
    equal((await reader.status).code, 0);
  });

  await t.step("run calls models, commands and functions with packages of their own", async () => {
    await using server = providerServer();
    const systems = {
      app: { function: "app.ts" },
      shell: { command: ["node", "-p", `'"yes"'`] },
      model: server.model("openai/test", { api_key_env: "OWN_KEY" }),
    };
    await using place = await project({ systems }, questions(2), {
      "package.json": "{}",
      "app.ts": 'import isNumber from "npm:is-number@7.0.0";\nimport os from "node:os";\n' +
        'export default () => isNumber(os.totalmem()) ? "yes" : "no";',
    });
    const lock = await machine.read(`${installed}/deno.lock`);
    const out = await parity(["run", "run.yaml", "--json"], {
      cwd: place.root,
      env: { OWN_KEY: "synthetic" },
    });
    deepEqual(
      JSON.parse(out).rows.map((row) => [row.scored, row.meanScore]),
      Array(3).fill([2, 1]),
    );
    equal(await machine.read(`${installed}/deno.lock`), lock);
    lacks(readdirSync(machine.path("tmp")).join(), "parity-");
  });

  await t.step("an interrupt reaches a run once, from a program or a terminal", async () => {
    for (const hasTerminal of [false, true]) {
      await using job = await stalledRun();
      const child = hasTerminal
        ? start(["-qec", `exec parity run ${job.file}`, "/dev/null"], {
          stdin: "piped",
          env: { SHELL: machine.path("bin/sh") },
        }, await which("script"))
        : start(["run", job.file], { stdin: "piped" });
      await job.called;
      const keys = child.stdin.getWriter();
      if (hasTerminal) await keys.write(Uint8Array.of(3));
      else child.kill("SIGINT");
      await until(hasTerminal ? child.stdout : child.stderr, /Waiting for the calls/);
      job.release();
      const { code, out } = await ended(child);
      await keys.close();
      equal(code, 2);
      has(out, "Stopped after 1 of 3 trials");
    }
  });

  await t.step("a signal that ends the server ends the command in the same way", async () => {
    for (const host of [[], ["--host=localhost"]]) {
      const child = start(["serve", ".", "--port", "0", ...host]);
      const url = await until(child.stdout, /http:\S+(?=\n)/);
      has(await (await fetch(url)).text(), "small against large");
      child.kill("SIGTERM");
      equal((await ended(child)).signal, "SIGTERM");
      await rejects(() => fetch(url));
    }
  });

  await t.step("lab opens the lessons beside a package.json, on the package's Deno", async () => {
    await machine.write("work/learn/package.json", "{}");
    const env = {
      ...privateJupyter(machine),
      PATH: [machine.env.PATH, Deno.env.get("PATH")].join(delimiter),
    };
    const flags = "--no-browser --allow-root --ip=127.0.0.1 --port=0 --IdentityProvider.token=test";
    const lab = start(["lab", "learn", "--lessons", "--", ...flags.split(" ")], { env });
    let kernel;
    try {
      const url = await until(lab.stderr, /http:\/\/127\.0\.0\.1:[1-9]\d*\//);
      // Jupyter prints its address just before it listens.
      for (let tries = 0; !kernel && tries < 100; tries++) {
        await delay(100);
        const reply = await fetch(`${url}api/kernelspecs?token=test`).catch(() => undefined);
        kernel = (await reply?.json())?.kernelspecs.deno;
      }
    } finally {
      lab.kill("SIGTERM");
      equal((await ended(lab)).code, 0);
    }
    has(kernel.spec.argv[0], machine.path(installed));
    await machine.write("jupyter/kernels/deno/kernel.json", JSON.stringify(kernel.spec));
    const cells = await executed(machine.path("work/learn/notebooks/01-compare.ipynb"), env);
    has(JSON.stringify(cells), VERDICT);
    ok(existsSync(machine.path("work/learn/out/reports")));
  });
});

Deno.test("npm installs the command from a git URL, with no script run", async () => {
  await using machine = await nodeMachine("git", "basename", "sed", "uname"); // git's own scripts use these;
  await machine.sh(`npm install -g --ignore-scripts git+${pathToFileURL(ROOT).href}`);
  has(await machine.parity(REPORT), VERDICT);
});
