import { ok } from "node:assert/strict";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ParityError } from "../lib/core/error.ts";
import { spell } from "../lib/core/notice.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export function near(actual, expected, tolerance = 1e-9, what = "value") {
  ok(
    typeof actual === "number" && Math.abs(actual - expected) <= tolerance,
    `${what} is ${actual}, expected ${expected} within ${tolerance}`,
  );
}

/** Asserts a ParityError with this code, or one of these, that tells a terminal each of the parts. */
export async function refuses(action, code, ...parts) {
  let error;
  try {
    await action();
  } catch (thrown) {
    error = thrown;
  }
  ok(error instanceof ParityError, `expected a ParityError, got ${error?.stack ?? "no error"}`);
  ok([code].flat().includes(error.code), `expected ${code}, got ${error.code}: ${error.message}`);
  for (const part of parts) has(spell(error, "terminal"), part);
}

/** Asserts that a text, a notice or a list of them has each part, as a terminal would word it. */
export function has(text, ...parts) {
  const flat = [text].flat().map((one) => spell(one, "terminal")).join("\n").replace(/\s+/g, " ");
  for (const part of parts) {
    ok(
      part instanceof RegExp ? part.test(flat) : flat.includes(part),
      `${part} is not in: ${flat}`,
    );
  }
}

/** A temporary folder with these files, for `await using`. */
export async function folder(files = {}) {
  const root = await Deno.realPath(await Deno.makeTempDir({ prefix: "parity-test-" }));
  const path = (...names) => join(root, ...names);
  const write = async (name, content) => {
    await Deno.mkdir(dirname(path(name)), { recursive: true });
    await Deno.writeFile(
      path(name),
      typeof content === "string" ? new TextEncoder().encode(content) : content,
    );
    return path(name);
  };
  for (const [name, content] of Object.entries(files)) await write(name, content);
  return {
    root,
    path,
    write,
    read: (name) => Deno.readTextFile(path(name)),
    [Symbol.asyncDispose]: () => Deno.remove(root, { recursive: true }),
  };
}

/** The command as a process that has not been started. */
export function parityProcess(args, { preload, ...options } = {}) {
  return new Deno.Command(Deno.execPath(), {
    args: [
      "run",
      "-A",
      "--quiet",
      ...preload ? ["--preload", preload] : [],
      "--config",
      join(ROOT, "deno.json"),
      join(ROOT, "scripts/parity.ts"),
      ...args,
    ],
    stdout: "piped",
    stderr: "piped",
    ...options,
    env: { NO_COLOR: "1", ...options.env },
  });
}

/** Runs the real command to its end. */
export async function parity(args, options = {}) {
  const { code, stdout, stderr } = await parityProcess(args, options).output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code, out, err, json: () => JSON.parse(out) };
}

/** One row per arm for each `[incumbent, candidate]` pair of scores; `more(i, system)` adds columns. */
export function pairedRows(pairs, more = () => ({})) {
  return pairs.flatMap((scores, i) =>
    ["incumbent", "candidate"].map((system, arm) => (
      { case_id: `c${i}`, system, score: scores[arm], ...more(i, system) }
    ))
  );
}

export const repeat = (times, value) => Array(times).fill(value);

export const reference = (name) =>
  JSON.parse(Deno.readTextFileSync(join(ROOT, "tests/reference", `${name}.json`)));

/** A path in the folder of public evaluation results that PARITY_REAL_DATA names. */
export function realData(...names) {
  const root = Deno.env.get("PARITY_REAL_DATA");
  ok(root, "Set PARITY_REAL_DATA to the folder of public evaluation results.");
  return join(root, ...names);
}

/** For tests on that folder, which are skipped where it is not at hand. */
export const withRealData = { ignore: !Deno.env.get("PARITY_REAL_DATA") };
