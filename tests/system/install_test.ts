import { equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { newKey, sign } from "../../lib/mod.ts";
import { study } from "../gate/study.ts";
import { folder, has, parity, ROOT } from "../support.ts";
import { executed, privateKernel, run } from "./processes.ts";

const deno = Deno.execPath();
const DEVELOPMENT = join(ROOT, "data/support-triage/development.csv");
const REPORT = ["report", DEVELOPMENT, "--incumbent", "large"];

Deno.test("the packed tarball runs the main job, and a study's notebook, outside the checkout", async () => {
  await using dir = await folder({ "app/package.json": "{}" });
  await run(deno, ["pack", "--allow-dirty", "--output", dir.path("kit.tgz")]);
  const cwd = dir.path("app");
  await run("npm", ["install", "--no-audit", "--no-fund", dir.path("kit.tgz")], { cwd });
  const command = [
    "run",
    "--allow-read",
    "--allow-write",
    "node_modules/@parity-kit/parity/scripts/parity.js",
  ];
  has(await run(deno, [...command, ...REPORT], { cwd }), "not yet shown to be as good");
  has(await dir.read("app/parity-report.html"), "data-explorer");
  await run(deno, [...command, "init", "study"], { cwd });
  has(
    JSON.stringify(await executed(dir.path("app/study/study.ipynb"), await privateKernel(dir))),
    "text/html",
  );
});

Deno.test("the README's install command works on a clone, and a notebook elsewhere imports it", async () => {
  await using dir = await folder();
  await run("git", ["clone", "--quiet", pathToFileURL(ROOT).href, dir.path("clone")]);
  const [line] = (await dir.read("clone/README.md")).match(/^deno install -g .*$/m);
  ok(!/ -A\b|--allow-all/.test(line));
  await run(deno, line.split(" ").slice(1), {
    cwd: dir.path("clone"),
    env: { DENO_INSTALL_ROOT: dir.path("tools") },
  });
  const installed = (...args) => run(dir.path("tools/bin/parity"), args, { cwd: dir.root });
  has(await installed(...REPORT), "not yet shown to be as good");
  await installed("init", "study");
  await installed("freeze", "study");
  const { receipt } = JSON.parse(await installed("gate", "study", "study/holdout.csv", "--json"));
  has(await installed("verify", receipt), "Verified");
  has(
    JSON.stringify(await executed(dir.path("study/study.ipynb"), await privateKernel(dir))),
    "text/html",
  );
});

Deno.test("a checkout that changes line endings keeps a study's hashes", async () => {
  await using dir = await folder();
  const git = (...args) =>
    run("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: dir.root,
    });
  for (const command of ["init", "freeze"]) await parity([command, dir.path("origin/study")]);
  await dir.write("origin/control.txt", "a\nb\n");
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Freeze"]]) {
    await git("-C", "origin", ...args);
  }
  await git("clone", "-c", "core.autocrlf=true", "origin", "copy");
  equal(await dir.read("copy/control.txt"), "a\r\nb\r\n");
  equal(
    (await parity(["gate", dir.path("copy/study"), dir.path("copy/study/holdout.csv")])).code,
    0,
  );
});

Deno.test("OpenSSL checks the kit's signatures, and the kit takes OpenSSL's keys", async () => {
  await using keys = await folder();
  const openssl = (...args) => run("openssl", args, { cwd: keys.root });
  await openssl("genpkey", "-algorithm", "ed25519", "-out", "owner.pem");
  await openssl("pkey", "-in", "owner.pem", "-pubout", "-out", "owner.pub");
  const signoff = {
    decision_owner: { name: "Owner", public_key: await keys.read("owner.pub") },
    independent_reviewer: { name: "Reviewer", public_key: await newKey(keys.path("reviewer.pem")) },
  };
  await using made = await study({ contract: { signoff } });
  await made.freeze();
  const { receipt } = await made.gate();
  const { signature } = await sign(receipt, { key: keys.path("owner.pem") });
  has(
    await openssl(
      "pkeyutl",
      "-verify",
      "-pubin",
      "-inkey",
      "owner.pub",
      "-rawin",
      "-in",
      receipt,
      "-sigfile",
      signature,
    ),
    "Verified Successfully",
  );
});
