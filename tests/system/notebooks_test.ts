import { deepEqual, equal, ok } from "node:assert/strict";
import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import { sizeHoldout } from "../../lib/mod.ts";
import { notebookConfig } from "../../lib/study/init/notebook.ts";
import { NOTEBOOKS, undrawnCells } from "../../scripts/run_notebooks.ts";
import { folder, has, realData, ROOT, withRealData } from "../support.ts";
import { launchChromium } from "./browser.ts";
import { executed, privateJupyter, privateKernel, run } from "./processes.ts";

const readJson = (path) => JSON.parse(Deno.readTextFileSync(path));
const textOf = ({ outputs }) => outputs.map(({ data }) => data?.["text/plain"]).flat().join("");
const isSettings = ({ source }) => [source].flat().join("").startsWith("await notebook.read(");
const reading = (files, options) =>
  `await notebook.read(${JSON.stringify(files)}, ${JSON.stringify(options)});`;

/** Two systems on 80 cases, with no column but the three that are required. */
const PLAIN = "case_id,system,score\n" +
  Array.from({ length: 80 }, (_, i) => `q${i},old,${+(i % 8 > 0)}\nq${i},new,${+(i % 5 > 0)}\n`)
    .join("");

/** The cells of a project's notebook, with no outputs, and with this as the one that users change. */
function cellsWith(number, settings) {
  return readJson(NOTEBOOKS.find((path) => basename(path).startsWith(number))).cells
    .filter(({ cell_type }) => cell_type === "code")
    .map((cell) => isSettings(cell) ? settings : cell.source.join(""));
}

function notebookOf(sources) {
  const cells = sources.map((source, i) => (
    { cell_type: "code", id: `c${i}`, metadata: {}, execution_count: null, outputs: [], source }
  ));
  return JSON.stringify({ ...readJson(NOTEBOOKS[0]), cells });
}

/** Runs these cells by nbconvert, as one notebook outside the checkout. */
async function runCells(dir, sources) {
  await dir.write("deno.json", notebookConfig());
  const path = await dir.write("work/mine.ipynb", notebookOf(sources));
  return executed(path, await privateKernel(dir));
}

Deno.test("every notebook runs in Jupyter, and is committed with an output for each show", async () => {
  await using dir = await folder();
  const args = ["nbconvert", "--to=notebook", "--execute", `--output-dir=${dir.root}`];
  await run("jupyter", [...args, ...NOTEBOOKS], { env: await privateKernel(dir) });
  for (const path of NOTEBOOKS) {
    const cells = readJson(dir.path(basename(path))).cells.filter(({ outputs }) => outputs);
    deepEqual(undrawnCells(cells), [], path);
    deepEqual(cells.map(textOf).filter((text) => text.startsWith("Skipped")), [], path);
    deepEqual(undrawnCells(readJson(path).cells), [], `run deno task notebooks: ${path}`);
  }
});

Deno.test("nbconvert loses no output in 200 cells", async () => {
  await using dir = await folder();
  const [, ...cells] = await runCells(dir, [
    'import { aq, show, sizeHoldout } from "@parity-kit/parity";\n' +
    "const size = sizeHoldout({ sd: 0.15 });",
    ...Array.from({ length: 200 }, (_, i) => `show(${i % 4 ? "aq.from([{ n: 1 }])" : "size"});`),
  ]);
  deepEqual(cells.map(({ outputs }) => outputs.length), Array(200).fill(1));
});

/** Asserts that every cell that draws data names this file, and that none is skipped. */
function assertAllName(cells, file) {
  const drawn = cells.filter(({ source }) => source.join("").includes("notebook.show("));
  ok(drawn.length > 0);
  for (const cell of drawn) ok(textOf(cell).startsWith(`From ${file}\n`), textOf(cell));
}

Deno.test("the first four notebooks work on a file with only cases, systems and scores", async () => {
  await using dir = await folder({ "work/plain.csv": PLAIN });
  const settings = reading({ trials: "plain.csv" }, { incumbent: "old" });
  const cells = await runCells(
    dir,
    ["01", "02", "03", "04"].flatMap((n) => cellsWith(n, settings)),
  );
  assertAllName(cells, "plain.csv");
  const prose = cells.map(textOf).join("\n");
  deepEqual(prose.match(/.* --[a-z].*/g), null); // no flag of the command
});

Deno.test("the main notebook works on public results", withRealData, async () => {
  await using dir = await folder();
  const runs = [
    ["swebench-bash-only/trials.csv", { incumbent: "gpt-5", candidate: "gpt-5-mini" }],
    ["routellm/mt_bench.csv", { incumbent: "gpt-4-1106-preview", range: [1, 10], margin: 0.5 }],
    ["lrm-token-economy/trials.csv", { incumbent: "claude-opus-4", candidate: "deepseek-r1" }],
  ].map(([file, options]) => ({ file: realData(file), options }));
  const sources = runs.map(({ file, options }) =>
    cellsWith("01", reading({ trials: file }, options))
  );
  const cells = await runCells(dir, sources.flat());
  for (const { file } of runs) assertAllName(cells.splice(0, sources[0].length), file);
  equal([...Deno.readDirSync(dir.path("out/reports"))].length, runs.length);
});

Deno.test("deno task lab opens a study elsewhere, and its notebooks work in JupyterLab", async (t) => {
  const ownKernel = '{ "argv": ["false"], "display_name": "Mine", "language": "typescript" }';
  const example = reading({ trials: "../development.csv" }, { incumbent: "large" });
  await using dir = await folder({
    "jupyter/kernels/deno/kernel.json": ownKernel,
    "my study/work/plain.csv": PLAIN,
    "my study/work/main.ipynb": notebookOf(cellsWith("01", example)),
  });
  await cp(join(ROOT, "data/support-triage"), dir.path("my study"), { recursive: true });
  await using lab = await startLab(dir, "my study");
  await using browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1300, height: 1000 } });
  page.setDefaultTimeout(60_000);
  const { command, runAll, setCell, shownNotebook } = labControls(page);
  const reports = () => [...Deno.readDirSync(dir.path("my study/out/reports"))].map((f) => f.name);

  await t.step("the study's notebook opens, and follows its contract", async () => {
    await page.goto(`${lab.url}?token=test`);
    await shownNotebook("study.ipynb");
    const contract = await dir.read("my study/contract.yaml");
    await dir.write("my study/contract.yaml", contract.replace(/margin: [\d.]+/, "margin: 0.125"));
    const outputs = (await runAll()).map(({ data }) => data["text/plain"]);
    has(outputs[1], "From development.csv", "12.5 points");
    has(outputs.at(-1), "From contract.yaml", "12.5 points");
    equal(await dir.read("jupyter/kernels/deno/kernel.json"), ownKernel);
  });

  await t.step("a slider and its list take their keys, and the notebook does not", async () => {
    await command("docmanager:save");
    await command("application:close-all");
    await command("docmanager:open", { path: "work/main.ipynb" });
    await shownNotebook("main.ipynb");
    await runAll();
    const types = () => page.evaluate(`${MODEL}.toJSON().cells.map((c) => c.cell_type)`);
    const before = await types();
    await page.click("[data-explorer] input[name=power]");
    await page.keyboard.press("End");
    await page.keyboard.press("ArrowLeft");
    equal(await page.textContent("[data-part=power]"), "98%");
    await page.focus("[data-explorer] select");
    for (const key of ["ArrowDown", "ArrowUp", "e"]) await page.keyboard.press(key);
    has(await page.textContent("[data-part=sentence]"), "edge");
    for (const key of ["m", "d", "d"]) await page.keyboard.press(key);
    deepEqual(await types(), before);
    equal(await page.locator("[data-hint]").count(), 0);
    await page.keyboard.press("Control+s");
    await page.waitForFunction(`!${MODEL}.dirty`);
  });

  await t.step("in the dark theme, figures and tables are dark", async () => {
    await command("apputils:change-theme", { theme: "JupyterLab Dark" });
    await page.waitForSelector("body[data-jp-theme-light=false]", { state: "attached" });
    await page.waitForSelector("#jupyterlab-splash", { state: "detached" });
    for (const part of ["figure img", ".answer", ".scroll", ".explorer"]) {
      const share = await whiteShare(page, page.locator(`.pk ${part} >> visible=true`).first());
      ok(share < 0.1, `${part} is ${share} white`);
    }
  });

  await t.step("a cell that does not parse leaves nothing stale", async () => {
    await Deno.remove(dir.path("my study/out/reports", reports()[0]));
    await setCell(1, 'await notebook.read({ trials: "plain.csv });');
    const texts = (await runAll()).map(({ data }) => data["text/plain"]);
    equal(new Set(texts).size, 1);
    has(texts, /^Skipped.*missing quote/);
    deepEqual(reports(), []);
  });

  await t.step("a file or a name that is wrong gives one error, and nothing stale", async () => {
    const mistakes = [
      [reading({ trials: "nowhere.csv" }, {}), /^nowhere\.csv: there is no such file/],
      [reading({ trials: "plain.csv" }, { incumbent: "large" }), /^`incumbent` is "large"/],
    ];
    for (const [settings, message] of mistakes) {
      await setCell(1, settings);
      const [error, ...rest] = await runAll();
      equal(error.traceback.length, 1);
      has(error.traceback, message);
      ok(rest.length > 0 && rest.every(({ data }) => data["text/plain"].startsWith("Skipped")));
      deepEqual(reports(), []);
    }
  });

  await t.step("the user's file is drawn, titled and saved under its own name", async () => {
    await setCell(1, reading({ trials: "plain.csv" }, { incumbent: "old" }));
    const outputs = (await runAll()).map(({ data }) => data["text/plain"]);
    ok(outputs.slice(1, -1).every((text) => text.startsWith("From plain.csv\n")));
    has(reports(), /^plain-new-vs-old-\w+\.html$/);
    has(await dir.read(`my study/out/reports/${reports()[0]}`), "new against old, on plain.csv");
  });

  await t.step(
    "where saved outputs are not trusted, the hint says what brings them back",
    async () => {
      await command("docmanager:save");
      // One cell is run again among outputs that were made on another machine.
      const saved = readJson(dir.path("my study/work/main.ipynb"));
      await dir.write(
        "my study/work/shared.ipynb",
        JSON.stringify({ ...saved, cells: saved.cells.slice(0, -1) }),
      );
      await command("docmanager:open", { path: "work/shared.ipynb" });
      await shownNotebook("shared.ipynb");
      await command("notebook:run-cell");
      await command("docmanager:save");
      await page.goto(`${lab.url}lab/workspaces/second/tree/work/shared.ipynb`);
      await shownNotebook("shared.ipynb");
      const hint = page.locator(".pk:has(.explorer) >> text=Run → Run All Cells");
      await hint.waitFor();
      await runAll();
      await page.fill("[data-explorer][data-wired] input[name=sd]", "0.2");
      equal(
        await page.textContent("[data-part=families]"),
        `${sizeHoldout({ sd: 0.2, margin: 0.05 }).rows[0].families}`,
      );
      equal(await hint.count(), 0);
    },
  );
});

Deno.test("deno task lab says in one line that Jupyter, or the folder, is missing", async () => {
  await using dir = await folder();
  const cases = [
    [[], { PATH: dir.root }, /^JupyterLab is not installed.*pip install jupyterlab[^\n]*\n$/],
    [[dir.path("nowhere")], {}, /^[^\n]*nowhere: there is no such file or folder[^\n]*\n$/],
  ];
  for (const [args, env, message] of cases) {
    const { code, stderr } = await new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", "scripts/lab.ts", ...args],
      cwd: ROOT,
      env,
    }).output();
    equal(code, 2);
    ok(message.test(new TextDecoder().decode(stderr)));
  }
});

/** Types `deno task lab PLACE` in a folder, and waits until the server listens. */
async function startLab(dir, place) {
  await dir.write(
    "jupyter/lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings",
    '{ "windowingMode": "none" }', // so that cells out of view are in the page
  );
  const server = new Deno.Command(Deno.execPath(), {
    args: [
      ...["task", "--config", join(ROOT, "deno.json"), "lab", place],
      "--no-browser",
      "--allow-root",
      "--ip=127.0.0.1",
      "--port=0",
      "--IdentityProvider.token=test",
      "--LabApp.expose_app_in_browser=True",
      "--LabApp.news_url=None",
      "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
      "--LabApp.extension_manager=readonly",
    ],
    cwd: dir.root,
    env: { ...privateJupyter(dir), INIT_CWD: dir.root },
    stdout: "null",
    stderr: "null",
  }).spawn();
  const { url } = await serverInfo(dir.path("jupyter/runtime"));
  return {
    url,
    async [Symbol.asyncDispose]() {
      await (await fetch(`${url}api/shutdown?token=test`, { method: "POST" })).body?.cancel();
      await server.status;
    },
  };
}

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

const PANEL = "window.jupyterapp?.shell.currentWidget";
const MODEL = `${PANEL}.model`;

/** What a user does by JupyterLab's menus. */
function labControls(page) {
  const command = (id, args = {}) =>
    page.evaluate(([id, args]) => jupyterapp.commands.execute(id, args).then(() => {}), [id, args]);
  return {
    command,
    shownNotebook: (name) =>
      page.waitForFunction(
        `${PANEL}?.title.label === "${name}" && ` +
          `${PANEL}.sessionContext.session?.kernel?.status === "idle"`,
      ),
    setCell: (index, source) =>
      page.evaluate(
        `${MODEL}.cells.get(${index}).sharedModel.setSource(${JSON.stringify(source)})`,
      ),
    /** Runs all cells, and returns their outputs. */
    async runAll() {
      await command("notebook:run-all-cells");
      await page.waitForFunction(
        `[...${MODEL}.cells].every((c) => c.executionState !== "running")`,
      );
      return page.evaluate(`${MODEL}.toJSON().cells.flatMap((cell) => cell.outputs ?? [])`);
    },
  };
}

/** The share of an element's pixels that are nearly white. */
async function whiteShare(page, element) {
  const picture = `data:image/png;base64,${(await element.screenshot()).toString("base64")}`;
  return page.evaluate(async (src) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const reds = data.filter((_, i) => i % 4 === 0);
    return reds.filter((red) => red > 240).length / reds.length;
  }, picture);
}

Deno.test("the notebook on stages and differences shows what they save on a user's own results", async () => {
  const withAnswers = PLAIN.replace("score\n", "score,output\n").replace(
    /,(\d)\n/g,
    ",$1,answer $1\n",
  );
  await using dir = await folder({ "work/mine.csv": withAnswers });
  const cells = await runCells(
    dir,
    cellsWith("10", reading({ trials: "mine.csv" }, { incumbent: "old" })),
  );
  assertAllName(cells, "mine.csv");
  // Of 80 cases, 10 are multiples of 8 and 16 of 5, and the 2 that are both get the same answer.
  has(
    textOf(cells.at(-1)).replace(/\s+/g, " "),
    "In 4 stages a gate can stop early",
    "answers differ on 28% of the cases",
  );
});
