import { equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { permissionFlags } from "../../../scripts/install/permissions.cjs";
import { folder, has, ROOT } from "../../support.ts";
import { csv, providerServer, questions } from "../support.ts";

const WORKFLOW = parse(Deno.readTextFileSync(join(ROOT, "docs/github-actions.yml")));
const { steps } = WORKFLOW.jobs.parity;
const step = (name) => steps.find((one) => one.name === name);
const MARKER = step("Comment").env.MARKER;
const BOT = "github-actions[bot]";

/** Lists `pages.json` through the step's own filter, and records what is written. */
const GH = `#!/bin/bash
if [ "$2" = --paginate ]; then
  [ "$3" = repos/acme/app/issues/7/comments ] && jq -r "$5" "$RUNNER_TEMP/pages.json"
else
  echo "$4 $5" >> "$RUNNER_TEMP/writes"
  cp "\${7#body=@}" "$RUNNER_TEMP/posted"
fi
`;

/** A runner's workspace, with `gh` and `parity` on its path. */
async function workspace(paritySource, files = {}) {
  const dir = await folder({
    "bin/gh": GH,
    "bin/parity": `#!/bin/bash\n${paritySource}`,
    ...files,
  });
  for (const name of ["gh", "parity"]) await Deno.chmod(dir.path("bin", name), 0o755);
  const runStep = async (name) => {
    const env = {
      ...WORKFLOW.env,
      ...step(name).env,
      NUMBER: 7,
      GITHUB_REPOSITORY: "acme/app",
      GITHUB_STEP_SUMMARY: dir.path("summary"),
      RUNNER_TEMP: dir.root,
      PATH: `${dir.path("bin")}:${Deno.env.get("PATH")}`,
    };
    const { code, stderr } = await new Deno.Command("bash", {
      // What GitHub runs for `shell: bash`.
      args: ["--noprofile", "--norc", "-eo", "pipefail", "-c", step(name).run],
      cwd: dir.root,
      env: Object.fromEntries(Object.entries(env).map(([key, value]) => [key, `${value}`])),
    }).output();
    return { code, err: new TextDecoder().decode(stderr) };
  };
  return { ...dir, runStep };
}

const comment = (id, login, body) => ({ id, user: { login }, body });
const pages = (...lists) => ({ "pages.json": lists.map((list) => JSON.stringify(list)).join("") });
const OTHERS = [
  comment(1, "someone", `${MARKER}\nA copy`),
  comment(2, BOT, "Coverage is 90%"),
  comment(3, BOT, `Another workflow quotes ${MARKER}`),
];

Deno.test("the workflow's regression fails its step, and is posted as a new comment", async () => {
  await using job = await workspace("echo '**Worse** $(touch ran)'; exit 1", pages(OTHERS));
  equal((await job.runStep("Check for a regression")).code, 1);
  equal((await job.runStep("Comment")).code, 0);
  equal(await job.read("writes"), "POST repos/acme/app/issues/7/comments\n");
  equal(await job.read("posted"), `${MARKER}\n**Worse** $(touch ran)\n`);
  has(await job.read("summary"), "**Worse**");
  equal(WORKFLOW.defaults.run.shell, "bash");
  ok(steps.every((one) => !one["continue-on-error"]));
  for (const name of ["Comment", "Verify the receipt"]) has(step(name).if, "!cancelled()");
});

Deno.test("the workflow edits only its own comment, on any page of them", async () => {
  const own = comment(4, BOT, `${MARKER}\nWorse`);
  await using job = await workspace("echo Fine", pages(OTHERS, [own, comment(5, BOT, "Deployed")]));
  equal((await job.runStep("Check for a regression")).code, 0);
  await job.runStep("Comment");
  equal(await job.read("writes"), "PATCH repos/acme/app/issues/comments/4\n");
  equal(await job.read("posted"), `${MARKER}\nFine\n`);
});

Deno.test("a workflow that could not check says so in place of its last result", async () => {
  await using job = await workspace("exit 2", pages([comment(4, BOT, `${MARKER}\nFine`)]));
  equal((await job.runStep("Run the evaluation")).code, 2);
  await job.runStep("Comment");
  has(await job.read("posted"), "could not be run");
});

Deno.test("the workflow runs both sides under its own permissions, and pays once for what is unchanged", async () => {
  has(step("Install Parity Kit").run, "npm install -g");
  const granted = (command) => `${command}) flags="${permissionFlags([command]).join(" ")}";;`;
  const real = `case $1 in ${granted("run")} ${granted("compare")} esac\n` +
    `exec "${Deno.execPath()}" run --quiet --no-prompt $flags ` +
    `--config "${ROOT}/deno.json" "${ROOT}/scripts/parity.ts" "$@"`;
  for (const [prompt, calls, exit] of [["Be right.", 6, 0], ["Be brief.", 12, 1]]) {
    await using server = providerServer((request) => request.text.includes("brief") ? "no" : "yes");
    const side = (name, prompt) => ({
      [`${name}/eval/cases.csv`]: csv(questions(6)),
      [`${name}/eval/run.yaml`]: JSON.stringify({
        cases: "cases.csv",
        systems: { production: server.model("vllm/llama-test", { prompt, max_output_tokens: 99 }) },
        checks: { right: { type: "exact" } },
      }),
    });
    await using job = await workspace(real, {
      ...side("base", "Be right."),
      ...side("head", prompt),
    });
    const { code, err } = await job.runStep("Run the evaluation");
    equal(code, 0, err);
    equal(server.requests.length, calls);
    const check = await job.runStep("Check for a regression");
    equal(check.code, exit, check.err);
    has(await job.read("check.md"), "production (before)");
  }
});
