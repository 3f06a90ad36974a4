import { join } from "node:path";
import * as kit from "../../lib/mod.ts";
import { markdownTable } from "../measured_page.ts";
import { forgetCustody } from "./frozen.ts";
import { writeRequests, writeStudy, writeUnsplitCases, writeVerdicts } from "./inputs.ts";
import { medianTime, parity, seconds, timeCall, timeProcess } from "./timing.ts";

const SIZES = [720, 1e5, 1e6];

/** A feature through both interfaces. `before` runs ahead of each timing, and is not timed. */
interface Feature {
  args(): string[];
  call(): unknown;
  before?(): Promise<unknown>;
}

/** Every feature as a command and as a library call, reading included. */
export async function features(folder: string, only?: string): Promise<string> {
  const rows = new Map<string, string[]>();
  for (const size of SIZES) {
    for (
      const [name, { args, call, before }] of Object.entries(
        await featuresOn(join(folder, `${size}`), size),
      )
    ) {
      if (only && !only.split(",").includes(name)) continue;
      const timed = (measure: () => Promise<number>): Promise<number> =>
        medianTime(size < 1e6 ? 3 : 1, async () => (await before?.(), measure()));
      const command = await timed(async () => (await timeProcess(parity(...args()))).seconds);
      const library = await timed(() => timeCall(call));
      rows.set(name, [
        ...rows.get(name) ?? [`\`${name}\``],
        `${seconds(command)} / ${seconds(library)}`,
      ]);
      console.error(rows.get(name)!.join("  "));
    }
  }
  return markdownTable(["Seconds: command / library", "720 rows", "100,000", "A million"], [
    ...rows.values(),
  ]);
}

async function featuresOn(study: string, rows: number): Promise<Record<string, Feature>> {
  const trials = await writeStudy(study, { rows });
  const usage = await writeStudy(join(study, "usage"), { rows, hasUsage: true, design: [1, 1] });
  const many = await writeStudy(join(study, "many"), { rows, systems: 8, design: [1, 1] });
  const answered = await writeStudy(join(study, "answered"), { rows, text: 120, design: [1, 3] });
  const verdicts = await writeVerdicts(join(study, "verdicts.csv"), rows);
  const requests = await writeRequests(join(study, "requests.jsonl"), rows);
  const cases = await writeUnsplitCases(join(study, "unsplit.csv"), rows);
  const started = join(study, "started");
  const read = (path = trials): Promise<kit.Table> => kit.readTrials(path);
  const receipt = (): string =>
    join(
      study,
      "receipts",
      [...Deno.readDirSync(join(study, "receipts"))].find(({ name }) => name.endsWith(".json"))!
        .name,
    );
  const refreeze = async (): Promise<unknown> => (await forgetCustody(study), kit.freeze(study));
  return {
    compare: { args: () => ["compare", trials], call: async () => kit.compare(await read()) },
    "compare --require": {
      args: () => ["compare", trials, "--require", "not_worse"],
      call: async () => kit.compare(await read(), { require: "not_worse" }),
    },
    variance: {
      args: () => ["variance", trials],
      call: async () => kit.pairedVariance(await read()),
    },
    size: {
      args: () => ["size", trials],
      call: async () => kit.sizeHoldout({ variance: kit.pairedVariance(await read()) }),
    },
    cost: { args: () => ["cost", trials], call: async () => kit.acceptedTaskCost(await read()) },
    report: {
      args: () => ["report", trials, "--out", join(study, "report.html")],
      call: async () => kit.renderReport(await read()),
    },
    "report --evidence": {
      args: () => ["report", answered, "--evidence", "--out", join(study, "evidence.html")],
      call: async () => kit.renderReport(await read(answered), { evidence: true }),
    },
    convert: { args: () => ["convert", trials], call: async () => kit.toCsv(await read()) },
    "init --from": {
      before: () => Deno.remove(started, { recursive: true }).catch(() => {}),
      args: () => ["init", started, "--from", trials],
      call: async () => kit.initStudy(started, { from: await read() }),
    },
    split: {
      args: () => ["split", cases, "--dry-run"],
      call: () => kit.split(cases, { dryRun: true }),
    },
    rehearse: { args: () => ["rehearse", started], call: () => kit.rehearse(started) },
    freeze: {
      before: () => forgetCustody(study),
      args: () => ["freeze", study],
      call: () => kit.freeze(study),
    },
    gate: {
      before: refreeze,
      args: () => ["gate", study, trials],
      call: () => kit.gate(study, trials),
    },
    verify: { args: () => ["verify", receipt()], call: () => kit.verify(receipt()) },
    ledger: { args: () => ["ledger", study], call: () => kit.ledger(study) },
    monitor: {
      args: () => ["monitor", receipt(), usage],
      call: async () => kit.monitor(await kit.readReceipt(receipt()), await read(usage)),
    },
    "cost --prices": {
      args: () => ["cost", usage, "--prices"],
      call: async () =>
        kit.acceptedTaskCost(kit.priceTrials(await read(usage), await kit.loadPrices())),
    },
    rank: {
      args: () => ["rank", many],
      call: async () => kit.rank(await read(many), { incumbent: "incumbent" }),
    },
    route: {
      args: () => ["route", many, "--margin", "0.05"],
      call: async () => kit.route(await read(many), { incumbent: "incumbent", margin: [0.05] }),
    },
    "prompt-cache": {
      args: () => ["prompt-cache", requests, "--model", "gpt-5"],
      call: async () =>
        kit.promptCache(await kit.readRequests(requests), {
          prices: await kit.loadPrices(),
          models: ["gpt-5"],
        }),
    },
    verdicts: {
      args: () => ["verdicts", verdicts],
      call: async () => kit.analyseVerdicts(await kit.readVerdicts(verdicts)),
    },
  };
}
