import { deepEqual, equal, ok } from "node:assert/strict";
import { join } from "node:path";
import { undrawnCells } from "../../scripts/run_notebooks.ts";
import { folder, has, ROOT } from "../support.ts";
import { launchChromium } from "./browser.ts";
import { executed, privateKernel } from "./processes.ts";

const NOTEBOOKS = join(ROOT, "notebooks");
const isDrawn = ({ outputs }) => outputs.some(({ data }) => data?.["text/html"]);

Deno.test("every notebook runs in Jupyter, and is committed with an output for each show", async () => {
  await using dir = await folder();
  const env = await privateKernel(dir);
  for (
    const { name } of [...Deno.readDirSync(NOTEBOOKS)].filter(({ name }) => name.endsWith(".ipynb"))
  ) {
    ok((await executed(join(NOTEBOOKS, name), env)).some(isDrawn), name);
    deepEqual(undrawnCells(join(NOTEBOOKS, name)), []);
  }
});

Deno.test("deno task lab opens JupyterLab, where the sliders move", async () => {
  await using dir = await folder();
  const env = await privateKernel(dir);
  const args = [
    "run",
    "-A",
    "scripts/lab.ts",
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--IdentityProvider.token=test",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
  ];
  await using lab = new Deno.Command(Deno.execPath(), {
    args,
    cwd: ROOT,
    env,
    stdout: "null",
    stderr: "null",
  }).spawn();
  const { url } = await serverInfo(dir.path("jupyter/runtime"));
  try {
    await using browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1300, height: 1000 } });
    page.setDefaultTimeout(90_000);
    await page.goto(`${url}lab?token=test`);
    await page.click(".jp-LauncherCard[data-category=Notebook]:has-text('Deno') >> nth=0", {
      trial: true,
    });
    await page.click(".jp-LauncherCard[data-category=Console]:has-text('Deno') >> nth=0");
    await page.waitForSelector("text=Welcome to Deno");
    for (
      const code of [
        'import { show, sizeHoldout } from "@parity-kit/parity";',
        "show(sizeHoldout({ sd: 0.15, margin: 0.05 }))",
      ]
    ) {
      await page.fill(".jp-CodeConsole-input .cm-content", code);
      await page.keyboard.press("Shift+Enter");
      await page.waitForSelector(`.jp-CodeConsole-content >> text=${code.slice(0, 6)}`);
    }
    await page.waitForSelector("[data-explorer][data-wired]");
    equal(await page.textContent("[data-part=families]"), "113");
    await page.fill("[data-explorer] input[name=sd]", "0.2");
    equal(await page.textContent("[data-part=families]"), "148");
  } finally {
    await (await fetch(`${url}api/shutdown?token=test`, { method: "POST" })).body?.cancel();
    await lab.status;
  }
});

Deno.test("without Jupyter, deno task lab says in one line how to install it", async () => {
  await using dir = await folder();
  const { code, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "scripts/lab.ts"],
    cwd: ROOT,
    env: { PATH: dir.root },
  }).output();
  equal(code, 2);
  has(new TextDecoder().decode(stderr), /^JupyterLab is not installed.*pip install jupyterlab/);
});

/** Waits for the file in which a Jupyter server says where it listens. */
async function serverInfo(runtime) {
  for (let tries = 0; tries < 600; tries++) {
    const names = await Array.fromAsync(Deno.readDir(runtime)).catch(() => []);
    const file = names.find(({ name }) => /^jpserver-\d+\.json$/.test(name));
    const text = file && await Deno.readTextFile(join(runtime, file.name));
    if (text?.trim().endsWith("}")) return JSON.parse(text);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  ok(false, "JupyterLab did not start.");
}
