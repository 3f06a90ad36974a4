import { deepEqual, equal, ok, rejects } from "node:assert/strict";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import {
  analyse,
  compare,
  initStudy,
  pairedCases,
  pairedVariance,
  readReceipt,
  show,
  sizeHoldout,
  startNotebook,
  toCsv,
  trialsFrom,
} from "../../lib/mod.ts";
import { folder, has, pairedRows, refuses, repeat, ROOT } from "../support.ts";

const PAIRS = [...repeat(30, [1, 1]), [1, 0], [0, 1]];
const csv = (more) => toCsv(pairedRows(PAIRS, more));
const compared = ({ trials, options }) => compare(trials, options);
const names = (path) => [...Deno.readDirSync(path)].map(({ name }) => name);

Deno.test("after a read that fails, a notebook draws and saves nothing", async () => {
  await using dir = await folder({ "a.csv": csv(), "odd.csv": csv(() => ({ status: "odd" })) });
  const trials = dir.path("a.csv");
  const mistakes = [
    [{ trials: dir.path("b.csv") }, {}, "file_error", "b.csv"],
    [{ trials }, { incumbent: "other" }, "unknown_name", "`incumbent`"],
    [{ trials }, { margn: 0.1 }, "unknown_option", 'Did you mean "margin"'],
    [{ trials }, { margin: 5 }, "invalid_option", "margin"],
    [{ trials }, { by: "request_type" }, "unknown_name", "request_type"],
    [{ trials: dir.path("odd.csv") }, {}, "invalid_cell", "`status: { odd: "],
    [{ trails: trials }, {}, "unknown_option", 'Did you mean "trials"'],
    [{ trials: 5 }, {}, "wrong_argument", "a path"],
    [{}, {}, "wrong_argument", "exactly one"],
  ];
  const notebook = startNotebook();
  for (const [files, options, code, part] of mistakes) {
    await notebook.read({ trials });
    has((await notebook.show(compared)).text, `From ${trials}`);
    const error = await notebook.read(files, options).catch((error) => error);
    deepEqual([error.code, error.stack], [code, error.message]);
    ok(error.message.includes(part) && !error.message.includes(" --"), error.message);
    has((await notebook.show(compared)).text, /^Skipped/);
    has((await notebook.saveReport(dir.root)).text, /^Skipped/);
  }
  deepEqual(names(dir.root).sort(), ["a.csv", "odd.csv"]);
});

Deno.test("a fault in the user's own code keeps its stack trace", async () => {
  await using dir = await folder({ "a.csv": csv() });
  const notebook = startNotebook();
  await notebook.read({ trials: dir.path("a.csv") });
  await rejects(notebook.show(({ trials }) => trials.nothing()), { stack: /\n +at / });
});

Deno.test("files of one name get a report each, and a second run replaces only its own", async () => {
  await using dir = await folder({ "a/trials.csv": csv(), "b/trials.csv": csv() });
  const notebook = startNotebook();
  for (const name of ["a", "b", "a"]) {
    await notebook.read({ trials: dir.path(name, "trials.csv") });
    await notebook.saveReport(dir.path("out"));
  }
  const reports = names(dir.path("out"));
  equal(reports.length, 2);
  const page = await dir.read(`out/${reports[0]}`);
  has(page, "<h1>candidate against incumbent, on trials.csv</h1>");
  ok(!page.includes(dir.root), "a shared page names no folder");
});

Deno.test("a system's name cannot move a report out of its folder, or put markup in an output", async () => {
  const name = "../../<img src=x>";
  await using dir = await folder({
    "<b>.csv": csv((_, system) => system === "candidate" && { system: name }),
  });
  const notebook = startNotebook();
  await notebook.read({ trials: dir.path("<b>.csv") });
  const outputs = [await notebook.show(compared), await notebook.saveReport(dir.path("out"))];
  has(names(dir.path("out")), /^b-img-src-x-vs-incumbent-\w+\.html$/);
  ok(outputs.every(({ html }) => !html.includes("<img src=x") && !html.includes("<b>.csv")));
});

Deno.test("private text is shown and saved only with evidence", async () => {
  await using dir = await folder({
    "a.csv": toCsv(pairedRows(PAIRS, () => ({ output: "SECRET" })), { evidence: true }),
  });
  const notebook = startNotebook();
  for (const evidence of [false, true]) {
    await notebook.read({ trials: dir.path("a.csv") }, { evidence });
    const table = await notebook.show(({ trials }) => trials);
    const cases = await notebook.show(({ trials, options }) => pairedCases(trials, options));
    await notebook.saveReport(dir.path("out"));
    const page = await dir.read(`out/${names(dir.path("out"))[0]}`);
    deepEqual(
      [table.html, cases.html, page].map((text) => text.includes("SECRET")),
      repeat(3, evidence),
    );
  }
});

Deno.test("an output names only the files that it used, and a cell without its file is skipped", async () => {
  const [verdicts, grader] = ["verdicts", "grader"].map((name) =>
    join(ROOT, `data/judges/${name}.csv`)
  );
  const notebook = startNotebook();
  await notebook.read({ verdicts, grader });
  ok((await notebook.show((data) => data.grader)).text.startsWith(`From ${grader}\n`));
  has((await notebook.show((data) => data.reviews)).text, /^Skipped.*no reviews/);
});

Deno.test("a study's notebook takes its settings from the contract, each time it is read", async () => {
  await using dir = await folder();
  await initStudy(dir.root, { from: trialsFrom(pairedRows(PAIRS)), margin: 0.07 });
  ok(!(await dir.read("study.ipynb")).includes("0.07"));
  const notebook = startNotebook();
  const margin = async () => {
    let found;
    await notebook.read({ study: dir.root });
    await notebook.show((data) => found = compared(data));
    return found.settings.margin;
  };
  equal(await margin(), 0.07);
  await dir.write("contract.yaml", (await dir.read("contract.yaml")).replace("0.07", "0.2"));
  equal(await margin(), 0.2);
  await refuses(() => notebook.read({ study: dir.root }, { margin: 0.3 }), "unknown_option");
});

Deno.test("show gives the answer of a list with its warnings, and of a list of receipts", async () => {
  const results = analyse(trialsFrom(pairedRows(PAIRS)));
  has(show([{ ...results[0], warnings: ["Mind this."] }]).html, "Mind this.");
  const path = join(ROOT, "tests/fixtures/receipts/method-2/promote-benefit.json");
  has(show([await readReceipt(path)]).text, "Promote");
});

Deno.test("the sliders are in points for a pass rate, and count families only where they group cases", () => {
  const labels = (size) => {
    const { document } = parseHTML(show(size).html);
    return ["margin", "sd", "confidence", "sentence"].map((part) =>
      document.querySelector(`[data-part=${part}]`).textContent.replace(/ give .*/, "")
    );
  };
  deepEqual(labels(sizeHoldout({ sd: 0.15, margin: 0.125, alpha: 0.025 })), [
    "12.5 points",
    "15.0 points",
    "97.5%",
    "cases",
  ]);
  deepEqual(labels(sizeHoldout({ sd: 15, margin: 5, range: [0, 100] })).slice(0, 2), ["5", "15.0"]);
  const graded = pairedRows(repeat(20, [0.5, 0.6]), (i) => ({ family: i >> 1 }));
  const [margin, , , noun] = labels(sizeHoldout({ variance: pairedVariance(trialsFrom(graded)) }));
  deepEqual([margin, noun], ["0.05", "families"]);
});
