#!/usr/bin/env node
// The `parity` that npm installs: Node starts the package's own Deno on the kit's source.
// It is CommonJS because Node starts that sooner.
//
// package.json has no scripts, since npm cannot install a package that has one globally from a git
// URL. It lists Deno as optional, since Deno would otherwise download itself in a checkout.
const { spawn } = require("node:child_process");
const { copyFileSync, mkdtempSync, rmSync } = require("node:fs");
const { join } = require("node:path");
const process = require("node:process");
const { loadsUsersCode, permissionFlags } = require("./permissions.cjs");

const ROOT = join(__dirname, "../..");
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** An argument that ends in an open file's name, as `<(…)` and `NAME=/dev/stdin` do. */
const OPEN_FILE = /(?<=^|=)\/(?:dev\/stdin|(?:dev|proc\/self)\/fd\/(\d+))$/;

/**
 * Hands Deno each pipe that an argument names. Node would close some of them, and Deno opens
 * /dev/stdin only with every permission, but a pipe under a higher number with none.
 *
 * @param {string[]} given
 * @returns {{ args: string[], stdio: number[] }}
 */
function withPipes(given) {
  const stdio = [0, 1, 2];
  const args = given.map((arg) =>
    arg.replace(OPEN_FILE, (_, descriptor = 0) => `/dev/fd/${stdio.push(Number(descriptor)) - 1}`)
  );
  return { args, stdio };
}

/**
 * Deno adds the packages that a user's code imports to the lock file, and the installed one may be
 * read-only.
 *
 * @returns {string}
 */
function scratchLockFile() {
  const folder = mkdtempSync(join(require("node:os").tmpdir(), "parity-lock-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  copyFileSync(join(ROOT, "deno.lock"), join(folder, "deno.lock"));
  return join(folder, "deno.lock");
}

/** @param {Error} error */
function refuse(error) {
  console.error(
    `error: Parity Kit's Deno cannot be started: ${error.message.split("\n")[0]}. It needs ` +
      "macOS, Windows or Linux with glibc, and an install without --omit=optional.",
  );
  process.exitCode = 2;
}

/** @param {string[]} given */
function launch(given) {
  const { args, stdio } = withPipes(given);
  const deno = spawn(require("deno/install_api.cjs").runInstall(), [
    "run",
    "--quiet",
    "--no-prompt",
    "--unstable-npm-lazy-caching", // or it would also download the tests' libraries
    `--config=${join(ROOT, "deno.json")}`,
    ...loadsUsersCode(args) ? [`--lock=${scratchLockFile()}`] : [],
    ...permissionFlags(args),
    join(__dirname, "entry.ts"),
    ...args,
  ], { stdio, env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" } });

  // A terminal sends Ctrl-C to Deno too, and a second one would drop calls that are paid for.
  const hasTerminal = [0, 1, 2].some(require("node:tty").isatty);
  for (const signal of SIGNALS) {
    process.on(signal, () => hasTerminal && signal === "SIGINT" || deno.kill(signal));
  }
  deno.on("error", refuse);
  deno.on("exit", (code, signal) => {
    // If Node outlives the signal, as it does SIGPIPE, the code is the one that a shell would give.
    process.exitCode = code ?? 128 + require("node:os").constants.signals[signal];
    if (!signal) return;
    process.on("exit", () => process.removeAllListeners(signal).kill(process.pid, signal));
  });
}

try {
  launch(process.argv.slice(2));
} catch (error) {
  refuse(error);
}
